"""What a check returns."""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from factrail.checking.trimming import without
from factrail.errors import InputError

Failure = Literal["contradicted", "unsupported"]
ClaimStatus = Literal["supported", "contradicted", "unsupported"]
Status = Literal["supported", "contradicted", "unsupported", "no_claims"]

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True, slots=True)
class Citation:
    """A stretch of the evidence. One in a record that was passed as an object has a `path` and no offsets."""

    passage: int
    source: str | None
    start: int | None
    end: int | None
    text: str
    path: str | None = None
    """A JSON Pointer into the passage, if that is a record."""
    page: int | None = None
    """The page on which it starts, from 1, if the passage is a PDF that `read_document` read."""


@dataclass(frozen=True, slots=True)
class Flag:
    """Words of the answer that the evidence does not bear out, and why."""

    start: int
    end: int
    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class Doubt:
    """What a claim's status and flags are at any threshold that it fails."""

    status: Failure
    flags: tuple[Flag, ...]


@dataclass(frozen=True, slots=True)
class Review:
    """An LLM's ruling on a claim that the checker was unsure of. `error` means that there was no readable ruling."""

    result: Literal["supported", "rejected", "error"]
    checker_score: float


class ClaimJson(TypedDict):
    """The judgement of one claim. Offsets count Unicode code points in the answer."""

    text: str
    start: int
    end: int
    status: ClaimStatus
    score: float
    citations: list[Citation]
    flags: list[Flag]
    if_failed: Doubt
    review: NotRequired[Review]


class VerdictJson(TypedDict):
    """What `Verdict.to_dict` gives."""

    status: Status
    passed: bool
    score: float
    threshold: float
    model: str
    warnings: list[str]
    claims: list[ClaimJson]


@dataclass(frozen=True, slots=True)
class ClaimVerdict:
    """The judgement of one claim: `answer[start:end] == text`."""

    text: str
    start: int
    end: int
    score: float
    threshold: float
    citations: tuple[Citation, ...]
    if_failed: Doubt
    review: Review | None = None
    """If a guard had the claim reviewed, this decided it, and its score is 1 or 0."""

    @property
    def passed(self) -> bool:
        """Whether the score reaches the threshold."""
        return self.score >= self.threshold

    @property
    def status(self) -> ClaimStatus:
        """`supported`, `contradicted`, or `unsupported` when the evidence does not say."""
        return "supported" if self.passed else self.if_failed.status

    @property
    def flags(self) -> tuple[Flag, ...]:
        """The wrong words of a claim that failed."""
        return () if self.passed else self.if_failed.flags

    def to_dict(self) -> dict[str, Any]:
        """The claim as JSON data."""
        return as_json(self, ClaimJson)


@dataclass(frozen=True, slots=True)
class Verdict:
    """The judgement of an answer. It is true when the answer passed."""

    answer: str
    claims: tuple[ClaimVerdict, ...]
    threshold: float
    model: str
    warnings: tuple[str, ...] = ()
    require_claims: bool = False

    @property
    def score(self) -> float:
        """The lowest claim's score, so that no number of true sentences hides a false one."""
        return min((claim.score for claim in self.claims), default=0.0 if self.require_claims else 1.0)

    @property
    def passed(self) -> bool:
        """Whether the score reaches the threshold."""
        return self.score >= self.threshold

    @property
    def status(self) -> Status:
        """The worst of the claims' statuses, or `no_claims`."""
        statuses = {claim.status for claim in self.claims}
        worst_first: tuple[Status, ...] = ("contradicted", "unsupported", "supported")
        return next((status for status in worst_first if status in statuses), "no_claims")

    def __bool__(self) -> bool:
        return self.passed

    def at_threshold(self, threshold: float) -> "Verdict":
        """The same check decided at another threshold, without the model."""
        threshold = valid_threshold(threshold)
        claims = tuple(replace(claim, threshold=threshold) for claim in self.claims)
        return replace(self, claims=claims, threshold=threshold)

    def without_failed_claims(self) -> str:
        """The answer with its failed claims cut out, along with the bullets and lines that they leave empty.

        JSON stays JSON, with null in the place of each failed value.
        """
        failed = [(claim.start, claim.end) for claim in self.claims if not claim.passed]
        passed = [(claim.start, claim.end) for claim in self.claims if claim.passed]
        return without(self.answer, failed, passed) if failed else self.answer

    def to_dict(self) -> dict[str, Any]:
        """The verdict as JSON data, as `--json` and `batch` write it."""
        return as_json(self, VerdictJson)


def valid_threshold(threshold: float) -> float:
    """`threshold`, if it can be one. At 0 even a claim with no evidence would pass."""
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 < threshold <= 1:
        raise InputError(f"The threshold must be a number above 0 and at most 1, not {threshold!r}.")
    return float(threshold)


def as_json(source: object, shape: Any) -> dict[str, Any]:
    """The attributes of `source` that the TypedDict `shape` names. The OpenAPI document shows that shape."""
    values = {key: getattr(source, key) for key in shape.__annotations__}
    return {key: _plain(value) for key, value in values.items() if value is not None or key in shape.__required_keys__}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, ClaimVerdict):
        return value.to_dict()
    if not is_dataclass(value):
        return value
    # A field that may be left out of the constructor is left out here too, while it is None.
    own = ((field, getattr(value, field.name)) for field in fields(value))
    return {field.name: _plain(item) for field, item in own if not (item is None and field.default is None)}
