"""Train the shipped adapters and fit their profiles. A run that is stopped goes on when it is repeated.

FACTRAIL_DATA=... python -m training WORK [--model fast]

For each preset, it prints the folder of the adapter to ship.
"""

import argparse
import random
from dataclasses import replace
from functools import partial
from pathlib import Path

from factrail.checking.profile import IN_ADAPTER_FOLDER
from factrail.models.adapter import is_adapter, read_adapter, write_adapter
from factrail.models.presets import PRESETS
from factrail.tuning.examples import Example, Target
from factrail.tuning.lora import train_adapter
from factrail.tuning.lora.base import find_base

from . import calibration, mixture
from .courses import COURSES, PERTURBED_FOR_EACH_LABELLED, REVISIONS, TEACHER, fits
from .perturbing import perturbed
from .preparing import kept, prepare
from .teaching import Teacher


def train(name, work):
    """The folder of the preset's adapter, which is first trained if it is not there."""
    if not is_adapter(folder := work / name):
        course = COURSES[name]
        if name == TEACHER:
            labelled, unlabelled = prepare(mixture.ENGLISH, work), []
        else:
            labelled, unlabelled = kept(work / "taught.pickle", partial(taught, work))
        foreign = prepare(mixture.OTHER_LANGUAGES, work) if course.other_languages else []
        fit(name, course.examples(labelled, unlabelled, foreign), course.recipe, folder)
    return folder


def taught(work):
    """The labelled examples and the perturbed ones, with the teacher's targets."""
    labelled = prepare(mixture.ENGLISH, work)
    inputs = perturbed([example.input for example in labelled], PERTURBED_FOR_EACH_LABELLED)
    unlabelled = [Example(item, (Target(),) * len(item.segments)) for item in inputs]
    teacher = Teacher(read_adapter(train(TEACHER, work)))
    return teacher.teach(labelled), teacher.teach(list(filter(partial(fits, find_base(TEACHER, None)), unlabelled)))


def revise(name, work):
    """The folder of the preset's revised adapter: the mean of its weights before and after a second course."""
    if not is_adapter(folder := work / f"{name}-revised"):
        revision, before = REVISIONS[name], read_adapter(train(name, work))
        if not is_adapter(further := work / f"{name}-further"):
            old = kept(work / f"{name}-rehearsal.pickle", partial(rehearsal, before, revision.rehearsed, work))
            fit(name, old + prepare(mixture.FOR_REVISION, work), revision.recipe, further, before)
        after = read_adapter(further)
        mean = {key: (tensor + before.tensors[key]) / 2 for key, tensor in after.tensors.items()}
        write_adapter(replace(after, tensors=mean), folder)
    return folder


def rehearsal(adapter, count, work):
    """Old examples, with the adapter's own judgements in their targets, so that it keeps what its teacher taught it."""
    return Teacher(adapter).teach(random.Random(0).sample(prepare(mixture.ENGLISH, work), count))


def fit(name, examples, recipe, folder, start_from=None):
    """Train an adapter for the preset on those of `examples` that its model can read, and write it to `folder`."""
    model, checkpoint = PRESETS[name].hub_name, folder.with_suffix(".checkpoint")
    examples = filter(partial(fits, find_base(model, None)), examples)
    write_adapter(train_adapter(examples, model, recipe, start_from=start_from, checkpoint=checkpoint), folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", choices=COURSES, action="append", help="The default is all of them.")
    options = parser.parse_args()
    for name in options.model or COURSES:
        folder = (revise if name in REVISIONS else train)(name, options.work)
        calibration.fit(folder, name).save(folder / IN_ADAPTER_FOLDER)
        print(folder)


if __name__ == "__main__":
    main()
