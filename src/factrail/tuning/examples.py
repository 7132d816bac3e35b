"""What an adapter learns from."""

from dataclasses import dataclass

from factrail.models.protocols import ModelInput, Pair, TokenRisk


@dataclass(frozen=True, slots=True)
class Target:
    """What the model should say of one segment. None teaches nothing. A probability may be soft, as a teacher's is."""

    support: float | None = None
    """P(entailment), against the rest. A segment that claims nothing counts as supported."""
    contradiction: float | None = None
    """P(contradiction | not entailed)."""
    claim: float | None = None
    """That the segment claims anything."""
    risks: tuple[TokenRisk, ...] | None = None
    """The segment's unsupported characters, for the token head. All others are fine."""
    weight: float = 1.0

    def risk_at(self, start: int, end: int) -> float | None:
        """The token head's target for a token with these characters."""
        if self.risks is None:
            return None
        return max((each.risk for each in self.risks if each.start < end and start < each.end), default=0.0)


@dataclass(frozen=True, slots=True)
class Example:
    """A model's input, and a target for each of its segments."""

    input: ModelInput | Pair
    targets: tuple[Target, ...]
    hides_error: bool = False
    """Whether some segment is unsupported, though the label does not say which."""
