"""The shipped profile: one calibration for short answers and long ones, fitted to rows that training never saw."""

import random

from factrail.checking.profile import Profile
from factrail.models.load import load_nli_model
from factrail.tuning.fitting import class_balance, fit_weights
from factrail.tuning.workbench import Workbench

from . import sources

STARTING_WEIGHTS = {"support": 0.5, "word_risk": -0.25}
_ROWS_A_CORE_SET, _ROWS_A_CHAT_SET = 100, 70


def held_out_rows():
    """The rows of each set."""
    counts = dict.fromkeys(sources.CORE_SETS, _ROWS_A_CORE_SET) | dict.fromkeys(sources.CHAT_SETS, _ROWS_A_CHAT_SET)
    rows = {name: sources.public(name, held_out=True) for name in counts}
    return {name: random.Random(0).sample(rows[name], min(count, len(rows[name]))) for name, count in counts.items()}


def fit(folder):
    """The profile for the adapter in `folder`. Every set and both labels count alike."""
    bench = Workbench(load_nli_model(folder), None, 0)
    answers, supported, importance = [], [], []
    for name, rows in held_out_rows().items():
        answers += bench.examine(f"Checking held-out {name}", rows)
        supported += [row.supported for row in rows]
        importance += class_balance([row.supported for row in rows])
    return Profile(fit_weights(answers, supported, importance, STARTING_WEIGHTS), notes={"rows": len(answers)})
