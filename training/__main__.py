"""Train the shipped adapter and fit its profile. A run that is stopped goes on when it is repeated.

FACTRAIL_DATA=... python -m training WORK

WORK/stage-N is the adapter after each stage. The last one gets the profile, and is the one to ship.
"""

import argparse
import pickle
import subprocess
from pathlib import Path

from factrail.checking.profile import IN_ADAPTER_FOLDER
from factrail.models.adapter import MANIFEST_FILE, TENSORS_FILE, is_adapter, read_adapter, write_adapter
from factrail.models.load import load_nli_model
from factrail.models.presets import PRESETS
from factrail.tuning.lora import train_adapter
from factrail.tuning.workbench import Workbench

from . import calibration, mixture
from .stages import STAGES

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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    folder = first_adapter(work / "stage-0")
    for number, stage in enumerate(STAGES):
        start, folder = read_adapter(folder), work / f"stage-{number + 1}"
        if not is_adapter(folder):
            examples, checkpoint = examples_of(number, work), folder.with_suffix(".checkpoint")
            write_adapter(train_adapter(examples, BASE, stage.recipe, start_from=start, checkpoint=checkpoint), folder)
    calibration.fit(folder).save(folder / IN_ADAPTER_FOLDER)


if __name__ == "__main__":
    main()
