"""The shipped profile: one calibration for short answers and long ones, fitted to rows that training never saw."""

import random

from factrail.checking.profile import Profile, features_for
from factrail.models.load import load_nli_model
from factrail.tuning.fitting import class_balance, fit_weights
from factrail.tuning.workbench import Workbench

from . import sources
from .mixture import FOREIGN_SETS

STARTING_WEIGHTS = {"support": 0.5, "word_risk": -0.25}
_ROWS_A_CORE_SET, _ROWS_A_CHAT_SET = 100, 70
_SHARE_OF_ROWS = {"large": 0.4, "multilingual": 0.2}


def held_out_rows(share=1.0):
    """The rows of each English set."""
    counts = dict.fromkeys(sources.CORE_SETS, _ROWS_A_CORE_SET) | dict.fromkeys(sources.CHAT_SETS, _ROWS_A_CHAT_SET)
    rows = {name: sources.public(name, held_out=True) for name in counts}
    return {
        name: random.Random(0).sample(rows[name], min(round(share * count), len(rows[name])))
        for name, count in counts.items()
    }


def fit(folder, preset):
    """The profile for the adapter in `folder`. Every set and both labels count alike."""
    bench = Workbench(load_nli_model(folder), None, 0)
    sets = held_out_rows(_SHARE_OF_ROWS.get(preset, 1.0))
    if bench.model.is_multilingual:
        english = [row for rows in sets.values() for row in rows]
        sets = {"English": english, **{name: sources.public(name, held_out=True) for name in FOREIGN_SETS}}
    answers, supported, importance = [], [], []
    for name, rows in sets.items():
        answers += bench.examine(f"Checking held-out {name}", rows)
        supported += [row.supported for row in rows]
        importance += class_balance([row.supported for row in rows])
    weights = fit_weights(answers, supported, importance, STARTING_WEIGHTS, features_for(bench.model))
    return Profile(weights, notes={"rows": len(answers)})
