"""An audit's metrics. Each row is taken to be an independent draw from the bot's traffic."""

from collections.abc import Iterable

from factrail.evaluation.audit.verdicts import OUTCOMES, Outcome
from factrail.evaluation.metrics import Metric, rate
from factrail.evaluation.records import Item, Result

# The metrics read only the outcome, so a log of millions of rows needs no more results than these.
_RESULTS = {outcome: Result(Item("", {}, {}), {"outcome": outcome}, float(outcome == "passed")) for outcome in OUTCOMES}


def _share(outcome: Outcome) -> Metric:
    return rate(lambda result: result.output["outcome"] == outcome)


METRICS = {
    "pass_rate": _share("passed"),
    "fail_rate": _share("failed"),
    "no_claims_rate": _share("no_claims"),
    "empty_rate": _share("empty"),
    "error_rate": _share("error"),
    "pass_rate_with_claims": rate(
        lambda result: None if result.output["outcome"] in ("no_claims", "empty") else result.credit
    ),
}
LOWER_IS_BETTER = frozenset({"fail_rate", "no_claims_rate", "empty_rate", "error_rate"})


def as_results(outcomes: Iterable[Outcome]) -> list[Result]:
    """What the runner's statistics take."""
    return [_RESULTS[outcome] for outcome in outcomes]
