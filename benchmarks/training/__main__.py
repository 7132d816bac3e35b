"""Train the shipped adapter and fit its profile. A run that is stopped goes on when it is repeated.

cd benchmarks && FACTRAIL_DATA=... python -m training WORK

WORK/grounding is then the adapter to ship, and WORK/no-probes the same before its second stage.
With --leave-out-subcases, the result is WORK/some-probes, whose second stage lacks a third of the subcases.
"""

import argparse
import json
import os
from dataclasses import asdict
from pathlib import Path

from factrail.checking.profile import IN_ADAPTER_FOLDER, Profile
from factrail.evaluation.syntax import list_subcases
from factrail.files.row_output import write_rows
from factrail.models.adapter import is_adapter, read_adapter, write_adapter
from factrail.models.load import load_entailer
from factrail.models.presets import PRESETS
from factrail.models.protocols import Pair
from factrail.tuning.examples import Example
from factrail.tuning.fitting import class_balance, fit_weights
from factrail.tuning.lora import Recipe, train_adapter
from factrail.tuning.workbench import Workbench

from . import mixture, sources

BASE = PRESETS["base"].hub_name
SEED = 0
GROUNDING = Recipe(learning_rate=6e-4, seed=SEED)
SYNTAX = Recipe(learning_rate=3e-4, token_head_learning_rate=1e-3, batch_size=32, seed=SEED)
STARTING_WEIGHTS = {"support": 0.5, "word_risk": -0.25}
LEFT_OUT_SUBCASES = sorted(list_subcases())[::3]


def kept(path, make):
    """The examples in `path`, which are made first if it does not exist."""
    if not path.exists():
        write_rows(path, map(asdict, make()))
    with path.open(encoding="utf-8") as lines:
        return [Example(**row | {"pair": Pair(*row["pair"])}) for row in map(json.loads, lines)]


def stage(folder, make_examples, recipe, start_from=None):
    if not is_adapter(folder):
        checkpoint = folder.with_suffix(".checkpoint")
        write_adapter(
            train_adapter(make_examples(), BASE, recipe, start_from=start_from, checkpoint=checkpoint), folder
        )
    return read_adapter(folder)


def fit_profile(folder, data):
    """Fit the scoring weights to the held-out rows, with every set and both labels counting alike."""
    bench = Workbench(load_entailer(folder), None, SEED)
    answers, supported, importance = [], [], []
    for name in sources.CORE_SETS:
        rows = sources.grounding(data, name)[1]
        answers += bench.map(f"Checking held-out {name}", bench.examine, rows)
        supported += [row.supported for row in rows]
        importance += class_balance([row.supported for row in rows])
    weights = fit_weights(answers, supported, importance, STARTING_WEIGHTS)
    Profile(weights, notes={"rows": len(answers)}).save(folder / IN_ADAPTER_FOLDER)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--leave-out-subcases", action="store_true")
    arguments = parser.parse_args()
    data, work = Path(os.environ["FACTRAIL_DATA"]), arguments.work
    bench = Workbench(load_entailer(BASE), None, SEED)
    grounding = kept(work / "examples.jsonl", lambda: mixture.grounding_examples(data, bench))
    first = stage(work / "no-probes", lambda: grounding, GROUNDING)
    if arguments.leave_out_subcases:
        subcases = [subcase for subcase in list_subcases() if subcase not in LEFT_OUT_SUBCASES]
        stage(work / "some-probes", lambda: mixture.syntax_examples(grounding, subcases, bench), SYNTAX, first)
        print("Left out:", *LEFT_OUT_SUBCASES)
    else:
        stage(work / "grounding", lambda: mixture.syntax_examples(grounding, None, bench), SYNTAX, first)
        fit_profile(work / "grounding", data)


if __name__ == "__main__":
    main()
