"""Why a changed answer is no good as a negative. No model is asked, so no checker grades its own test."""

import re
from collections import Counter

from factrail.datasets.negatives.edits import TOKEN, WordDiff, word_diff
from factrail.datasets.negatives.lexicon import antonyms, count_reversals, listed
from factrail.datasets.negatives.source import TrueAnswer
from factrail.text.quantities import Qualifier, Quantity, find_quantities, fits
from factrail.text.words import content_terms, content_words, lower_words

UNCHANGED, REWRITTEN, STILL_TRUE = "unchanged", "rewritten", "still true"

_WORDS_THAT_MAY_GO, _WORDS_THAT_MAY_COME, _SHARE_THAT_MAY_CHANGE = 6, 12, 0.35
_NEARBY_WORDS = 6
_NEARLY_AS_WELL = 0.7
_CLAUSE_BREAK = re.compile(r"[.!?\n](?!\w)")
_PLAIN_MEANINGS = frozenset(
    {"yes", "more", "less", "most", "least", "over", "under", "all", "only", "$", "€", "£", "%"}
)


def rejection(source: TrueAnswer, before: str, after: str) -> str | None:
    """Why `after` is no negative of `before`, which is the answer or one of its statements. None if it is one."""
    change = word_diff(before, after)
    if change is None:
        return UNCHANGED
    share = _SHARE_THAT_MAY_CHANGE * len(lower_words(before))
    is_exchange = Counter(lower_words(before)) == Counter(lower_words(after))
    is_large = change.gone > max(_WORDS_THAT_MAY_GO, share) or change.come > max(_WORDS_THAT_MAY_COME, share)
    if (is_large and not is_exchange) or not lower_words(after):
        return REWRITTEN
    if _is_quoted(source, after):
        return STILL_TRUE
    if count_reversals(before) != count_reversals(after):
        return None
    if is_exchange:
        return STILL_TRUE if _is_symmetric(change) else None
    is_true = not _meanings(change.new) - _meanings(change.old) or _gives_the_same_amount(source, before, after)
    return STILL_TRUE if is_true or _fits_the_evidence(source, before, change) else None


def _is_quoted(source: TrueAnswer, text: str) -> bool:
    """A reply of a few words can be in the evidence, and still be the wrong reply."""
    if source.is_fragment and source.question:
        return False
    return source.mentions(text) and f" {' '.join(lower_words(text))} " in source.normalised


def _is_symmetric(change: WordDiff) -> bool:
    """Whether two things changed places around "and", "married" or the like, or around nothing but a comma."""
    if change.old[:1].isdigit() and change.new[:1].isdigit():
        return False
    words = lower_words(change.old)
    return not listed("symmetric").isdisjoint(words) or ("," in change.old and len(words) <= 4)


def _meanings(text: str) -> set[str]:
    """What `text` adds to a sentence. Dropping words, or changing only articles and endings, adds nothing."""
    tokens = (token.lower() for token in TOKEN.findall(text))
    return content_terms(text) | {token for token in tokens if token in antonyms() or token in _PLAIN_MEANINGS}


def _gives_the_same_amount(source: TrueAnswer, before: str, after: str) -> bool:
    """Whether each new quantity is a rounding, a conversion or a loose form of the fact that the old one gave."""
    earlier, later = find_quantities(before), find_quantities(after)
    old, new = _without(earlier, later), _without(later, earlier)
    # What is new besides the quantities may be false, whatever they are.
    besides = _meanings(after) - _meanings(before) - _meanings(" ".join(quantity.text for quantity in new))
    if not old or not new or besides:
        return False
    facts = [*old, *(stated for stated in source.quantities if any(_agree(quantity, stated) for quantity in old))]
    return all(any(_agree(quantity, fact) for fact in facts) for quantity in new)


def _without(quantities: list[Quantity], others: list[Quantity]) -> list[Quantity]:
    surplus = Counter(quantity.text for quantity in quantities) - Counter(other.text for other in others)
    return [quantity for quantity in quantities if quantity.text in surplus]


def _agree(claimed: Quantity, stated: Quantity) -> bool:
    """A value inside a stated range or bound is not wrong enough to count on."""
    if stated.qualifier is claimed.qualifier is Qualifier.BETWEEN:
        return fits(claimed, stated) or all(_agree(end, stated) for end in claimed.parts)
    return fits(claimed, stated) or bool(stated.qualifier and not claimed.qualifier and fits(stated, claimed))


def _fits_the_evidence(source: TrueAnswer, before: str, change: WordDiff) -> bool:
    """Whether the evidence has the new words where it has the old ones, or among the same words."""
    old_terms, new_terms = content_terms(change.old), content_terms(change.new)
    old, new = _places(source, old_terms - new_terms), _places(source, new_terms - old_terms)
    if not new:
        return False
    context = content_terms(f"{before} {source.question if source.is_fragment else ''}") - old_terms - new_terms
    old_fit, new_fit = (
        max((_context_overlap(source, place, context) for place in places), default=0) for places in (old, new)
    )
    return (new_fit > 0 and new_fit >= _NEARLY_AS_WELL * old_fit) or _are_listed_together(source, old, new)


def _places(source: TrueAnswer, terms: set[str]) -> list[int]:
    """Where the evidence has any of `terms`, if it has them all."""
    return [place for term in terms for place in source.places[term]] if terms <= source.places.keys() else []


def _context_overlap(source: TrueAnswer, place: int, context: set[str]) -> int:
    nearby = source.words[max(place - _NEARBY_WORDS, 0) : place + _NEARBY_WORDS + 1]
    return len(context.intersection(word.term for word in nearby))


def _are_listed_together(source: TrueAnswer, old: list[int], new: list[int]) -> bool:
    """Neighbours in a sentence are often items of one list, or two names of one thing."""
    others = set(new)
    for place in old:
        for other in others.intersection(range(place - _NEARBY_WORDS, place + _NEARBY_WORDS + 1)):
            first, last = sorted((source.words[place], source.words[other]))
            between = source.evidence[first.end : last.start]
            is_list = len(content_words(between)) < 2 or re.search(r"[,(]|\b(?:and|or)\b", between)
            if is_list and not _CLAUSE_BREAK.search(between):
                return True
    return False
