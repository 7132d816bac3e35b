"""Reading the output of `batch`, and the rates of its outcomes. Each row counts as an independent draw."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from factrail.checking.verdict import Status
from factrail.errors import InputError
from factrail.evaluation.metrics import Metric, rate
from factrail.evaluation.types import Item, Result
from factrail.files.opening import open_bytes
from factrail.guard.messages import last_question

RowStatus = Literal["passed", "failed", "no_claims", "empty", "error"]
ROW_STATUSES: tuple[RowStatus, ...] = get_args(RowStatus)


@dataclass(frozen=True, slots=True)
class Line:
    """One row's verdict, and what was kept of the row."""

    data: Mapping[str, Any]

    @property
    def outcome(self) -> RowStatus:
        """An answer that claims nothing is counted apart, whether or not its verdict passed."""
        if "status" not in self.data:
            return "error"
        if self.data["status"] == "no_claims":
            return "no_claims" if self.data.get("answer", "unknown").strip() else "empty"
        return "passed" if self.data["status"] == "supported" else "failed"

    @property
    def score(self) -> float:
        return float(self.data.get("score", 0.0))

    @property
    def question(self) -> str:
        """The question, or the last thing that the user said in a chat."""
        asked = self.data.get("question", "")
        return as_text(last_question(asked) if isinstance(asked, list) else asked)

    @property
    def columns(self) -> Mapping[str, Any]:
        """The user's other columns, after the row's file if there were several."""
        return {**({"file": self.data["file"]} if "file" in self.data else {}), **self.data.get("columns", {})}

    @property
    def failed_claims(self) -> list[Mapping[str, Any]]:
        """The worst first."""
        failed = [claim for claim in self.data.get("claims", []) if claim["status"] != "supported"]
        return sorted(failed, key=lambda claim: claim["score"])


def reasons(claim: Mapping[str, Any]) -> str:
    """Why a claim failed: its flagged words, or else its status."""
    return "; ".join(f"{flag['text']}: {flag['reason']}" for flag in claim["flags"]) or claim["status"]


def as_text(value: object) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def read_lines(path: Path) -> Iterator[Line]:
    """The lines of the file. One that `batch` did not write is an error."""
    with open_bytes(path) as stream:
        for number, raw in enumerate(stream, 1):
            if raw.strip():
                yield _parsed(raw, f"{path}, line {number}")


def _parsed(raw: bytes, place: str) -> Line:
    try:
        data = json.loads(raw)
    except (ValueError, RecursionError):
        data = None
    match data:
        case {"id": str() | int(), "status": str(status), "passed": bool()} if status in get_args(Status):
            return Line(data)
        case {"id": str() | int(), "error": str()} if "status" not in data:
            return Line(data)
    raise InputError(f"{place} is not a verdict. Name a file that `factrail batch` wrote with --output.")


# The metrics read only the outcome, so a log of millions of rows needs no more results than these.
_RESULTS = {
    outcome: Result(Item("", {}, {}), {"outcome": outcome}, float(outcome == "passed")) for outcome in ROW_STATUSES
}


def _share(outcome: RowStatus) -> Metric:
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


def as_results(outcomes: Iterable[RowStatus]) -> list[Result]:
    """What the runner's statistics take."""
    return [_RESULTS[outcome] for outcome in outcomes]
