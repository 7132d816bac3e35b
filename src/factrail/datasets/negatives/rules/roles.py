"""Making two things in a statement change places."""

import random
import re
from collections.abc import Iterator
from itertools import pairwise

from factrail.datasets.negatives.edits import Replacement
from factrail.datasets.negatives.names import evidence_names, find_mentions
from factrail.datasets.negatives.rules.quantities import exchangeable_quantities
from factrail.datasets.negatives.source import TrueAnswer
from factrail.text.spans import Span
from factrail.text.words import content_terms, has_verb, lower_words

_PHRASE_END = r"(?=\s*[,.;]|$| (?:in|on|at|for|during|after|before|and|with|when|because)\b)"
_PAIRS = [
    re.compile(pattern + _PHRASE_END)
    for pattern in (
        r"\b(?:from|converts?|converted|turns?|transforms?) (?:the )?([a-z]{3,}) (?:to|into) (?:the )?([a-z]{3,})",
        r"(?:^|, )[Tt]he ([a-z]+[^\Ws]) (?:(?:is|was) [a-z]+ed by|[a-z]{3,}ed) the ([a-z]+[^\Ws])",
        r"(?:^|, )[Tt]he ([a-z]+s) (?:(?:are|were) [a-z]+ed by|[a-z]{3,}ed) the ([a-z]+s)",
        r"^(?:[Tt]he )?([A-Za-z]+) (?:is|are|was|were) (?:[a-z]+er|(?:more|less) [a-z]+) than (?:the )?([A-Za-z]+)",
        r"^([A-Za-z]+) (?:causes|leads to|(?:is|are) caused by|results in) ([a-z]+)",
    )
]
_DIRECTIONS = frozenset({"to", "than", "over", "against", "into"})
_MAX_WORDS_BETWEEN = 12


def roles(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    pairs = [*_names(source, statement), *_nouns(statement), *exchangeable_quantities(statement)]
    for (start, first_end), (second_start, end) in pairs:
        first, between, second = (
            statement[start:first_end],
            statement[first_end:second_start],
            statement[second_start:end],
        )
        if len(lower_words(between)) > _MAX_WORDS_BETWEEN or content_terms(first) & content_terms(second):
            continue
        if not start and first.istitle() and second.islower():
            first, second = first.lower(), second.capitalize()
        yield Replacement(start, end, second + between + first)


def _names(source: TrueAnswer, statement: str) -> Iterator[tuple[Span, Span]]:
    mentions = sorted(find_mentions(statement, list(evidence_names(source.evidence))))
    for first, second in pairwise(mentions):
        between = statement[first.end : second.start]
        is_related = has_verb(f"it {between}") or between.strip() in _DIRECTIONS
        is_alike = first.name.kind == second.name.kind and first.name.has_kind
        if is_alike and is_related and not _takes_an(statement, second.start):
            yield (first.start, first.end), (second.start, second.end)


def _nouns(statement: str) -> Iterator[tuple[Span, Span]]:
    for pattern in _PAIRS:
        for match in pattern.finditer(statement):
            is_alike = match[0].lower().count("the ") != 1 and match[1].endswith("s") == match[2].endswith("s")
            if is_alike and content_terms(match[1]) and content_terms(match[2]):
                yield match.span(1), match.span(2)


def _takes_an(statement: str, start: int) -> bool:
    """Whether "a" or "an" stands before `start`, and might no longer suit."""
    return statement.endswith((" a ", " an "), 0, start)
