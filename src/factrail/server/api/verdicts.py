"""The shape of `Outcome.to_dict()`, for the OpenAPI document."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from factrail.checking.verdict import ClaimStatus, Failure, Flag, Review, Status
from factrail.guard.outcome import Action, Decider, Repair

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
    page: NotRequired[int]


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
    review: NotRequired[Review]


class Output(TypedDict):
    """The text to show, and what was finally done with the answer."""

    text: str
    action: Action
    decided_by: Decider
    repairs: list[Repair]


class Reply(TypedDict):
    """The judgement of an answer. Its score is its lowest claim's, and `passed` is `score >= threshold`."""

    status: Status
    passed: bool
    score: Score
    threshold: Threshold
    model: str
    warnings: list[str]
    claims: list[Claim]
    output: Output
    message: NotRequired[int]


class Verdict(Reply):
    """The judgement of an answer. If every reply of a chat was checked, it is that of the lowest-scoring one."""

    replies: NotRequired[list[Reply]]
