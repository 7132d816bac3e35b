"""What `ask` returns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from factrail.knowledge.facts import Fact

Origin = Literal["edit", "base", "llm"]


@dataclass(frozen=True, slots=True)
class Hop:
    """One step towards the answer."""

    question: str
    answer: str
    origin: Origin
    fact: Fact | None = None
    """The stored fact that it used. A hop from the LLM has none."""

    @classmethod
    def from_fact(cls, question: str, answer: str, fact: Fact) -> "Hop":
        """The hop that a stored fact gives."""
        return cls(question, answer, "edit" if fact.is_edit else "base", fact)


@dataclass(frozen=True, slots=True)
class Answer:
    """The end of a chain of hops. It is true when there is an answer."""

    question: str
    answer: str | None
    """None when the chain could not be completed."""
    hops: tuple[Hop, ...] = ()
    missing: str | None = None
    """The hop that could not be made, as a question."""
    others: tuple[str, ...] = ()
    """Further answers that the knowledge base gives by the same relations, as when a company owns several."""
    evidence: tuple[Fact, ...] = ()
    """The facts that the checker read: those of the hops, and the neighbours that they need."""
    score: float | None = None
    """The checker's score. None if there is no answer, or if it rests on what an LLM knows."""
    reason: str | None = None
    """Why there is no answer, as a sentence."""
    unsupported_kind: str | None = None
    """Set if there is no answer and the question is a `count`, `comparison`, `negation` or `summary`."""

    def __bool__(self) -> bool:
        return self.answer is not None

    def to_dict(self) -> dict[str, Any]:
        """The answer as JSON data, as `--json` prints it."""
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}
