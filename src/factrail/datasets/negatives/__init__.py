"""Hard negatives: the smallest believable change to an answer that its evidence no longer supports."""

from factrail.datasets.negatives.rows import add_negatives
from factrail.datasets.negatives.writer import Negative, write_negative

__all__ = ["Negative", "add_negatives", "write_negative"]
