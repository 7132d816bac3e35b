"""Making the parts of the mixture, each once, with a process on each core."""

import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain

from factrail.execution.cpus import usable_cpus
from factrail.files.writing import atomic_path
from factrail.models.load import load_nli_model
from factrail.models.presets import PRESETS
from factrail.tuning.workbench import Workbench

from . import mixture

MAX_SEGMENTS = 8


def prepare(group, work):
    """The examples of one group of parts, end to end. They are kept in `work`."""
    names = [name for name in mixture.parts() if mixture.group_of(name) == group]
    with ProcessPoolExecutor(usable_cpus()) as pool:
        return list(chain.from_iterable(pool.map(partial(_part, work / "examples"), names)))


def kept(path, make):
    """What `make` gives, which is called only if an earlier run has not left that at `path`."""
    if not path.exists():
        made = make()
        with atomic_path(path) as draft:
            draft.write_bytes(pickle.dumps(made))
    return pickle.loads(path.read_bytes())


def _part(folder, name):
    preset = "multilingual" if mixture.group_of(name) == mixture.OTHER_LANGUAGES else "base"
    return kept(folder / f"{name}.pickle", lambda: mixture.parts()[name](_bench(preset), random.Random(name)))


@cache
def _bench(preset):
    """Its model only counts tokens, and chooses the embedder."""
    model = load_nli_model(PRESETS[preset].hub_name, threads=1)
    model.max_segments = MAX_SEGMENTS
    return Workbench(model, 1, 0)
