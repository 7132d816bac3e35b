"""Train a shipped adapter and fit its profile. A run that is stopped goes on when it is repeated.

FACTRAIL_DATA=... python -m training WORK [--model fast]

WORK/stage-N, or WORK/fast-N, is the adapter after each stage. The last one gets the profile, and is the one to ship.
"""

import argparse
import pickle
import subprocess
from dataclasses import replace
from pathlib import Path

from factrail.checking.profile import IN_ADAPTER_FOLDER
from factrail.models.adapter import MANIFEST_FILE, TENSORS_FILE, is_adapter, read_adapter, write_adapter
from factrail.models.load import load_nli_model
from factrail.models.presets import PRESETS
from factrail.tuning.lora import train_adapter
from factrail.tuning.workbench import Workbench

from . import calibration, mixture
from .stages import LESSONS, STAGES
from .teaching import taught

BASE = PRESETS["base"].hub_name
# Training starts from the adapter of release 0.1.0, which benchmarks/training makes at that commit.
FIRST_ADAPTER = "b331faa:src/factrail/models/grounding"
MAX_SEGMENTS = 8


def first_adapter(folder):
    if not is_adapter(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name in (TENSORS_FILE, MANIFEST_FILE):
            command = ["git", "-C", Path(__file__).parent, "show", f"{FIRST_ADAPTER}/{name}"]
            (folder / name).write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return folder


def examples_of(number, work):
    """A stage's examples, which are kept in `work`. The first adapter settles which window hides an error."""
    path = work / f"stage-{number + 1}.examples"
    if not path.exists():
        model = load_nli_model(work / "stage-0")
        model.max_segments = MAX_SEGMENTS
        path.write_bytes(pickle.dumps(mixture.stage_examples(number, STAGES[number], Workbench(model, None, 0))))
    return pickle.loads(path.read_bytes())


def train_default(work):
    folder = work / "stage-0"
    for number, stage in enumerate(STAGES):
        start, folder = folder, work / f"stage-{number + 1}"
        if not is_adapter(folder):
            _train(examples_of(number, work), BASE, stage.recipe, start, folder, stage.kept_share)
    return folder


def train_other(name, work):
    folder = None
    for number, lesson in enumerate(LESSONS[name], start=1):
        start, folder = folder, work / f"{name}-{number}"
        if not is_adapter(folder):
            examples = examples_of(lesson.stage - 1, work)
            examples = taught(examples, load_nli_model()) if lesson.is_taught else examples
            _train(examples, PRESETS[name].hub_name, lesson.recipe, start, folder)
    return folder


def _train(examples, base, recipe, start, folder, kept_share=1.0):
    start, checkpoint = start and read_adapter(start), folder.with_suffix(".checkpoint")
    trained = train_adapter(examples, base, recipe, start_from=start, checkpoint=checkpoint)
    write_adapter(trained if kept_share == 1 else averaged(start, trained, kept_share), folder)


def averaged(start, trained, share):
    """The adapter that lies `share` of the way from `start` to `trained`, which has the same shapes."""
    tensors = {
        name: share * tensor.astype(float) + (1 - share) * start.tensors[name]
        for name, tensor in trained.tensors.items()
    }
    return replace(trained, tensors=tensors, training={**trained.training, "kept_share": share})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", choices=["base", *LESSONS], default="base")
    options = parser.parse_args()
    first_adapter(options.work / "stage-0")
    folder = train_default(options.work) if options.model == "base" else train_other(options.model, options.work)
    calibration.fit(folder).save(folder / IN_ADAPTER_FOLDER)


if __name__ == "__main__":
    main()
