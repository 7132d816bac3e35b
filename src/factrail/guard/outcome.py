"""What a guard returns."""

from dataclasses import dataclass
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from factrail.checking.verdict import Verdict, VerdictJson, as_json

FALLBACK = "I could not confirm an answer from my sources."

OnFail = Literal["replace", "keep", "mark", "trim", "repair"]
Action = Literal["none", "replace", "keep", "mark", "trim", "repair"]
Decider = Literal["checker", "llm"]


@dataclass(frozen=True, slots=True)
class Repair:
    """Other `text` for the answer's characters from `start` to `end`."""

    start: int
    end: int
    text: str
    by: Literal["evidence", "llm"]


class OutputJson(TypedDict):
    """The text to show, and what was finally done with the answer."""

    text: str
    action: Action
    decided_by: Decider
    repairs: list[Repair]


class ReplyJson(VerdictJson):
    """The judgement of an answer. Its score is its lowest claim's, and `passed` is `score >= threshold`."""

    output: OutputJson
    message: NotRequired[int]


class OutcomeJson(ReplyJson):
    """The judgement of an answer. If every reply of a chat was checked, it is that of the lowest-scoring one."""

    replies: NotRequired[list[ReplyJson]]


@dataclass(frozen=True, slots=True)
class Outcome:
    """The verdict of an answer as it was written, and the `text` to show for it. It is true when the answer passed."""

    verdict: Verdict
    text: str
    action: Action
    """What was finally done: a repair that fails ends as `trim` or `replace`."""
    repairs: tuple[Repair, ...] = ()
    message: int | None = None
    """The answer's position among a chat's messages."""
    replies: tuple["Outcome", ...] = ()
    """If every reply of a chat was checked, their outcomes in order. This one is then the lowest-scoring of them."""

    @property
    def passed(self) -> bool:
        """Whether the answer passed as it was written."""
        return self.verdict.passed

    @property
    def decided_by(self) -> Decider:
        """`llm` if a reviewer ruled on some claims, and no other claim failed."""
        claims = self.verdict.claims
        rulings = [claim.review for claim in claims if claim.review and claim.review.result != "error"]
        deciding = [claim for claim in claims if not claim.passed]
        return "llm" if rulings and all(claim.review in rulings for claim in deciding) else "checker"

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self, *, redact: bool = False) -> dict[str, Any]:
        """The verdict as JSON data, with `output`. With `redact`, no claim that was withheld is quoted."""
        data = self.verdict.to_dict()
        for claim in data["claims"] if redact and self.action not in ("none", "keep", "mark") else ():
            if claim["status"] != "supported" or claim["text"] not in self.text:
                claim.update(text="", citations=[], flags=[], if_failed={**claim["if_failed"], "flags": []})
        data["output"] = as_json(self, OutputJson)
        if self.message is not None:
            data["message"] = self.message
        if self.replies:
            data["replies"] = [reply.to_dict(redact=redact) for reply in self.replies]
        return data
