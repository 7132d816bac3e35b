"""What was found of one segment, as the features that its score is made from."""

import math
from dataclasses import dataclass

from factrail.checking.notes import Mismatch
from factrail.checking.readings import Reading
from factrail.checking.retrieval import Match
from factrail.checking.segments import Segment
from factrail.checking.verdict import Failure
from factrail.models.protocols import Prediction

# Entailment models call unrelated sentences contradictions.
_RELATED = 0.35
# To dismiss a number with no source, as in "confidence: 0.9", or anything without evidence, the model must be surer.
_DOUBT, _DOUBT_WITHOUT_SOURCE = 0.5, 0.1
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True, slots=True)
class Finding:
    """The model's prediction for the segment at `place` in a reading."""

    reading: Reading
    place: int
    prediction: Prediction

    @property
    def segment(self) -> Segment:
        return self.reading.segments[self.place]

    @property
    def match(self) -> Match:
        return self.reading.matches[self.place]

    @property
    def mismatches(self) -> tuple[Mismatch, ...]:
        return self.reading.notes[self.place].mismatches

    @property
    def is_claim(self) -> bool:
        """A segment is left out of the verdict only if the model finds no claim in it, and nothing wrong either."""
        doubt = max(self.prediction.claim, 1 - self.prediction.entailment)
        return doubt >= (_DOUBT_WITHOUT_SOURCE if self.must_fail else _DOUBT)

    @property
    def has_wrong_quantity(self) -> bool:
        """Whether it has a value with neither a source nor a derivation."""
        return any(mismatch.certain for mismatch in self.mismatches)

    @property
    def must_fail(self) -> bool:
        """Whether it fails whatever the model says. Empty evidence supports nothing."""
        return self.has_wrong_quantity or not self.match.cited

    @property
    def failure(self) -> Failure:
        """What to call the claim if its score falls short."""
        conflicts = self.has_wrong_quantity and any(mismatch.conflict for mismatch in self.mismatches)
        is_against = conflicts or self.prediction.contradiction > self.prediction.neutral
        return "contradicted" if is_against and self.match.topic_similarity >= _RELATED else "unsupported"

    def features(self) -> dict[str, float]:
        """What a profile weighs. Stored profiles use these names, so a feature never changes its meaning."""
        support, risks = _log_odds(self.prediction.entailment), [token.risk for token in self.prediction.token_risks]
        return {
            "bias": 1.0,
            "support": support,
            "word_risk": _log_odds(max(risks)) if risks else -support,
            "absent_words": math.log1p(self.match.absent_words),
            "coverage": self.match.coverage,
            "similarity": self.match.similarity,
            "doubtful_quantity": float(bool(self.mismatches) and not self.has_wrong_quantity),
            # An answer scores as its worst claim, so a long one has more chances to be blocked by mistake.
            "answer_length": math.log(len(self.reading.segments) + 4 * self.reading.follows),
        }


def _log_odds(probability: float) -> float:
    return math.log(max(probability, _LEAST_PROBABILITY) / max(1 - probability, _LEAST_PROBABILITY))
