"""Noticing the words that deny: "not", "never" and their like."""

import re

from factrail.evaluation.negatives.lexicon import listed
from factrail.text.words import lower_words

_CONTRACTED = re.compile(r"n ?['’] ?t\b")


def count_denials(text: str) -> int:
    return sum(word in listed("denials") for word in lower_words(text)) + len(_CONTRACTED.findall(text.lower()))


def is_denied(statement: str, place: int) -> bool:
    """Whether a denial earlier in the clause covers `place`."""
    return count_denials(re.split(r"[,;] | but ", statement[:place])[-1]) > 0
