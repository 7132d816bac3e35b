"""What a knowledge base holds and returns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from factrail.errors import InputError

State = Literal["current", "superseded", "retracted", "removed", "undone"]
Action = Literal["add", "edit", "retract", "undo"]
SourceEvent = Literal["removed", "updated", "renamed", "skipped", "added", "moved"]
Doubt = Literal["unsure", "several", "partial"]

MAX_LISTED = 100
ABSENT: tuple[State, ...] = ("removed", "undone")
"""The states of a fact that is not in its source. Any other fact is current unless a correction applies to it."""


class Statement(NamedTuple):
    """A fact that is yet to be stored."""

    text: str
    position: str = ""
    context: str = ""
    continues: bool = False
    topic: str = ""
    subject: str | None = None
    value: str | None = None


@dataclass(frozen=True, slots=True)
class Fact:
    """One stored sentence. Only a `current` one is searched, and supports anything."""

    id: int
    text: str
    state: State
    is_edit: bool
    source: str | None
    position: str
    """Where in its source, such as "line 12"."""
    context: str
    """The heading above it, or the record that it belongs to."""
    change: int
    """The change that added it."""
    topic: str = ""
    """The name that its opening pronoun stands for, if it has one."""
    subject: str | None = None
    value: str | None = None
    """With `subject`, set where the fact was given as a triple."""

    @property
    def place(self) -> str:
        """Where it came from, as a citation names it."""
        if self.source is None:
            return f"{'edit' if self.is_edit else 'added'} in change {self.change}" if self.change else "not stored yet"
        return f"{self.source}, {self.position}" if self.position else self.source

    @property
    def setting(self) -> str:
        """What the sentence cannot be understood without: its context and its topic."""
        return ": ".join(filter(None, dict.fromkeys([self.context, self.topic])))

    def to_dict(self) -> dict[str, Any]:
        """The fact as JSON data."""
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Hit:
    """A fact that a search found. Scores compare only within one search."""

    fact: Fact
    score: float

    def to_dict(self) -> dict[str, Any]:
        """The fact and its score as JSON data."""
        return {**self.fact.to_dict(), "score": self.score}


@dataclass(frozen=True, slots=True)
class Conflict:
    """Two current facts that seem to contradict each other, with the model's probability. `fact` is the newer."""

    fact: Fact
    other: Fact
    score: float

    def to_dict(self) -> dict[str, Any]:
        """The conflict as JSON data."""
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or a name that facts were added under."""

    name: str
    state: Literal["current", "missing", "retracted"]
    """A `missing` file is no longer at `path`, and its facts stay until its folder is added again."""
    fact_count: int
    """How many of its facts are current."""
    path: str | None
    """Where its file was last seen."""

    def to_dict(self) -> dict[str, Any]:
        """The source as JSON data."""
        return asdict(self)


@dataclass(frozen=True, slots=True)
class SourceChange:
    """What a change did to one source. A `skipped` file was retracted, and so stayed out."""

    name: str
    event: SourceEvent
    previous_name: str | None = None
    """Set if it had another name."""


@dataclass(frozen=True, slots=True)
class Change:
    """One write. `added` and `ended` list the first 100 facts that became current, and that ceased to be."""

    id: int | None
    """None if the history has no entry for it: in a dry run, or when no fact changed."""
    at: str | None
    action: Action
    added: tuple[Fact, ...] = ()
    ended: tuple[Fact, ...] = ()
    added_count: int = 0
    ended_count: int = 0
    undoes: int | None = None
    held: tuple[Fact, ...] = ()
    """The first 100 sentences that came in and are not current, because an earlier correction applies to them."""
    held_count: int = 0
    sources: tuple[SourceChange, ...] = ()
    """The first 100 sources that changed, those that were removed first."""
    source_count: int = 0
    still_current: tuple[Fact, ...] = ()
    """Facts that the change may have outdated, and left current. The history does not keep them."""
    conflicts: tuple[Conflict, ...] = ()
    """The current facts that the new ones seem to contradict. The history does not keep them."""
    uncompared_count: int = 0
    """How many of the facts that an addition brought in were not searched for conflicts."""

    def to_dict(self) -> dict[str, Any]:
        """The change as JSON data."""
        return asdict(self)


class AmbiguousEditError(InputError):
    """An edit could correct any of `candidates`, the likeliest first, so it changed nothing.

    The `reason` is that the model is `unsure`, that they are `several` different facts, or that the edit is
    `partial`: a fact also says something else, which would be lost.
    """

    def __init__(self, message: str, candidates: tuple[Fact, ...] = (), reason: Doubt = "several") -> None:
        super().__init__(message)
        self.candidates, self.reason = candidates, reason
