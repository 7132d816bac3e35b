"""Telling from the words around two quantities whether they are quantities of the same thing."""

import re
from dataclasses import dataclass
from functools import cached_property

from factrail.text.quantities import Date, Quantity
from factrail.text.quantities.lexicon import CONTEXT, word_after
from factrail.text.words import content_terms

NEIGHBOURHOOD = 60
_SMALL_COUNT = 12
# A bound this many times larger or smaller than a value is seldom about that value.
_FAR = 4
# Two shared words, or the same noun, make two quantities look like the same thing.
SAME_THING = 2
_SENTENCE_END = re.compile(r"[.!?][\"”]?\s+(?![a-z0-9])|\n")
_ALWAYS = re.compile(r"(?:seven|7)[- ]days?\b|(?:24|twenty-four)[- ]hours? (?:a|per) day", re.I)


@dataclass(frozen=True)
class Mention:
    """A quantity among the words around it, which tell what it is a quantity of."""

    quantity: Quantity
    text: str

    @cached_property
    def before(self) -> str:
        return _SENTENCE_END.split(self.text[max(0, self.quantity.start - NEIGHBOURHOOD) : self.quantity.start])[-1]

    @cached_property
    def neighbours(self) -> set[str]:
        after = _SENTENCE_END.split(self.text[self.quantity.end : self.quantity.end + NEIGHBOURHOOD])[0]
        return {term for term in content_terms(f"{self.before} {after}") if not term[0].isdigit()}

    @cached_property
    def lead(self) -> set[str]:
        """The words since the last number, which tell apart two quantities of one sentence."""
        return content_terms(re.split(r"\d", self.before)[-1])

    @cached_property
    def noun(self) -> set[str]:
        return content_terms(word_after(self.text, self.quantity.end))

    @property
    def parts(self) -> list["Mention"]:
        return [Mention(part, self.text) for part in self.quantity.parts]

    @property
    def is_top_of_scale(self) -> bool:
        return self.before.endswith(("out of ", "/")) and self.quantity.value in (5, 10, 100)

    def likeness(self, other: "Mention") -> int:
        is_terse = min(len(self.neighbours), len(other.neighbours)) <= 2
        return len(self.neighbours & other.neighbours) * (1 + is_terse) + len(self.noun & other.noun)

    def follows(self, words: str) -> bool:
        return not CONTEXT[words].isdisjoint(re.findall(r"[a-z]+", self.before.lower()))


def rival_of(claimed: Mention, stated: list[Mention]) -> Mention | None:
    """The stated quantity that looks like the same thing, whatever its value."""
    alike = [other for other in stated if _could_be_same_thing(claimed, other)]

    def standing(other: Mention) -> tuple[int, int]:
        return claimed.likeness(other) - is_far(claimed.quantity, other.quantity), len(claimed.lead & other.lead)

    rival = max(alike, key=standing, default=None)
    if len(alike) == 1 and not claimed.neighbours:  # A short answer: "1988".
        return rival
    # A unit says much of what a quantity is. A plain number has only its neighbours.
    needed = SAME_THING if claimed.quantity.kind in ("number", "ordinal", "date") else 1
    return rival if rival and claimed.likeness(rival) >= needed else None


def _could_be_same_thing(claimed: Mention, stated: Mention) -> bool:
    kinds = {mention.quantity.kind.removesuffix("/duration") for mention in (claimed, stated)}
    if len(kinds) > 1 or claimed.is_top_of_scale:
        return False
    if claimed.quantity.kind != "number" or claimed.noun & stated.noun:
        return True
    # "80 countries" is not "110 readers", and "three reviews" is not a rating of 3.5.
    counts_things = word_after(claimed.text, claimed.quantity.end).endswith("s") and claimed.noun
    is_word = claimed.quantity.spelling.isalpha()
    return not (counts_things and stated.noun) and not (is_word and stated.quantity.amounts[0].step < 1)


def is_far(claimed: Quantity, stated: Quantity) -> bool:
    ours, theirs = claimed.value, stated.value
    if isinstance(ours, Date) or isinstance(theirs, Date):
        return False
    return max(abs(ours), abs(theirs)) > _FAR * min(abs(ours), abs(theirs))


def is_manner_of_speaking(claimed: Mention) -> bool:
    """Small counts, positions, "half", "out of 5" and "seven days a week" sum up what evidence says in other words."""
    quantity = claimed.quantity
    if not quantity.amounts or quantity.kind == "date":
        return False
    number = quantity.amounts[0].number
    is_small = quantity.kind in ("number", "ordinal", "times") and number <= _SMALL_COUNT and number % 1 == 0
    is_ratio = quantity.kind == "percent" and bool(quantity.parts)
    is_worded = quantity.spelling.lower().startswith(("a ", "an ", "half", "one ", "one-", "once"))
    is_always = "/" in quantity.kind and _ALWAYS.match(quantity.spelling) is not None
    return is_small or is_ratio or is_worded or is_always or claimed.is_top_of_scale
