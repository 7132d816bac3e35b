"""The shape of `Verdict.to_dict()`, for the OpenAPI document."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from factrail.checking.verdict import ClaimStatus, Failure, Flag, Status

Score = Annotated[float, Field(ge=0, le=1)]
Threshold = Annotated[float, Field(gt=0, le=1)]


class Citation(TypedDict):
    """A stretch of the evidence. One in a record has a JSON Pointer as its `path`, and null offsets."""

    passage: int
    source: str | None
    start: int | None
    end: int | None
    text: str
    path: NotRequired[str]


class Doubt(TypedDict):
    """What a claim's status and flags are at any threshold that it fails."""

    status: Failure
    flags: list[Flag]


class Claim(TypedDict):
    """The judgement of one claim. Offsets count Unicode code points in the answer."""

    text: str
    start: int
    end: int
    status: ClaimStatus
    score: Score
    citations: list[Citation]
    flags: list[Flag]
    if_failed: Doubt


class Verdict(TypedDict):
    """The judgement of an answer. Its score is its lowest claim's, and `passed` is `score >= threshold`."""

    status: Status
    passed: bool
    score: Score
    threshold: Threshold
    model: str
    warnings: list[str]
    claims: list[Claim]
