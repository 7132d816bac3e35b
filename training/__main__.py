"""Train the shipped adapters and fit their profiles. A run that is stopped goes on when it is repeated.

FACTRAIL_DATA=... python -m training WORK [--model fast]

WORK/base, and so on for each preset, is the adapter to ship.
"""

import argparse
import pickle
from functools import partial
from pathlib import Path

from factrail.checking.profile import IN_ADAPTER_FOLDER
from factrail.files.writing import atomic_path
from factrail.models.adapter import is_adapter, read_adapter, write_adapter
from factrail.models.presets import PRESETS
from factrail.tuning.examples import Example, Target
from factrail.tuning.lora import train_adapter
from factrail.tuning.lora.base import find_base

from . import calibration, mixture
from .courses import COURSES, PERTURBED_FOR_EACH_LABELLED, TEACHER, fits
from .perturbing import perturbed
from .preparing import prepare
from .teaching import Teacher


def train(name, work):
    """The folder of the preset's adapter, which is first trained if it is not there."""
    if not is_adapter(folder := work / name):
        course, model = COURSES[name], PRESETS[name].hub_name
        foreign = [part for part in mixture.parts() if part.startswith(mixture.OTHER_LANGUAGES)]
        labelled = prepare([part for part in mixture.parts() if part not in foreign], work)
        labelled, unlabelled = (labelled, []) if name == TEACHER else taught(labelled, work)
        examples = course.examples(labelled, unlabelled, prepare(foreign, work) if course.other_languages else [])
        examples = filter(partial(fits, find_base(model, None)), examples)
        write_adapter(train_adapter(examples, model, course.recipe, checkpoint=work / f"{name}.checkpoint"), folder)
    return folder


def taught(labelled, work):
    """The labelled examples and the perturbed ones, with the teacher's targets."""
    if not (path := work / "taught.pickle").exists():
        inputs = perturbed([example.input for example in labelled], PERTURBED_FOR_EACH_LABELLED)
        unlabelled = [Example(item, (Target(),) * len(item.segments)) for item in inputs]
        teacher = Teacher(read_adapter(train(TEACHER, work)))
        readable = filter(partial(fits, find_base(TEACHER, None)), unlabelled)
        with atomic_path(path) as draft:
            draft.write_bytes(pickle.dumps((teacher.teach(labelled), teacher.teach(list(readable)))))
    return pickle.loads(path.read_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", choices=COURSES, action="append", help="The default is all of them.")
    options = parser.parse_args()
    for name in options.model or COURSES:
        folder = train(name, options.work)
        calibration.fit(folder, name).save(folder / IN_ADAPTER_FOLDER)


if __name__ == "__main__":
    main()
