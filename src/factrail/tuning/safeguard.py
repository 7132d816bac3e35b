"""A check on a fitted profile: it must still block statements that are plainly invented."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from factrail import bundled
from factrail.checking.findings import Finding
from factrail.checking.profile import Profile
from factrail.tuning.fitting import answer_score
from factrail.tuning.labelled import LabelledRow
from factrail.tuning.workbench import Workbench

# The scores of other inventions spread beyond those of these few.
_MARGIN_IN_ODDS = 2.0
_LEAST_THRESHOLD = 0.01


def examine_inventions(rows: Sequence[LabelledRow], bench: Workbench) -> list[list[Finding]]:
    """The findings of each bundled invention, against the evidence of one of `rows`."""
    inventions = bundled.read_text(__package__, "inventions.txt").splitlines()
    spread = cycle(rows[:: max(1, len(rows) // len(inventions))])
    made = [replace(row, answer=text, question=None) for text, row in zip(inventions, spread, strict=False)]
    return bench.examine("Checking plain inventions", made)


def lowest_safe_threshold(profile: Profile, inventions: Sequence[Sequence[Finding]]) -> float:
    """Below this, inventions pass. The highest-scoring one is ignored, since some evidence may happen to say it."""
    score = sorted(answer_score(profile, findings) for findings in inventions)[-2]
    return max(_MARGIN_IN_ODDS * score / (1 + (_MARGIN_IN_ODDS - 1) * score), _LEAST_THRESHOLD)
