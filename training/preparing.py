"""Making the parts of the mixture, each once, with a process on each core."""

import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

from factrail.execution.cpus import usable_cpus
from factrail.files.writing import atomic_path
from factrail.models.load import load_nli_model
from factrail.models.presets import PRESETS
from factrail.tuning.workbench import Workbench

from . import mixture

MAX_SEGMENTS = 8


def prepare(names, work):
    """The examples of the parts called `names`, end to end. They are kept in `work`."""
    with ProcessPoolExecutor(usable_cpus()) as pool:
        paths = list(pool.map(partial(_stored, work / "examples"), names))
    return [example for path in paths for example in pickle.loads(path.read_bytes())]


def _stored(folder, name):
    if not (path := folder / f"{name}.pickle").exists():
        bench = _bench("multilingual" if name.startswith(mixture.OTHER_LANGUAGES) else "base")
        with atomic_path(path) as draft:
            draft.write_bytes(pickle.dumps(mixture.parts()[name](bench, random.Random(name))))
    return path


@cache
def _bench(preset):
    """Its model only counts tokens, and chooses the embedder."""
    model = load_nli_model(PRESETS[preset].hub_name, threads=1)
    model.max_segments = MAX_SEGMENTS
    return Workbench(model, 1, 0)
