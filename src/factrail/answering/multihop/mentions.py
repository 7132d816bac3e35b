"""The parts of a question that each name a relation, by their grammar: who [runs] the [parent company] of Acme?"""

from factrail.answering.multihop.question import ParsedQuestion
from factrail.answering.multihop.wording import BE, Word, listed_terms
from factrail.knowledge.triples import ARTICLES, RELATIVES
from factrail.text.lexicon import word_list

_JOINTS = frozenset({"and", "or"})


def mentions(reading: ParsedQuestion) -> list[list[Word]]:
    """Each role and each verb, but for those that only lead up to another, as in "holds the post of CEO"."""
    found = [*_before_name(reading), *_after_name(reading)]
    return [words for words in found if any(word.term not in listed_terms("light") for word in words)]


def _before_name(reading: ParsedQuestion) -> list[list[Word]]:
    found = []
    for phrase in reading.phrases[0]:
        last = phrase[-1]
        opening = _token(reading, phrase[0].place - 1)
        if last.is_role:
            found.append([*phrase])  # A copy, since a word may join it below.
        elif _token(reading, last.place + 1) in _JOINTS and found:
            found[-1].append(last)
        elif not last.is_kind and opening not in ARTICLES and _takes_object(reading, last, opening):
            found.append([last])
    return found


def _takes_object(reading: ParsedQuestion, word: Word, opening: str) -> bool:
    following = _token(reading, word.place + 1)
    if opening in BE and following in word_list("prepositions") - {"of"}:
        # "Responsible for the owner" is a relation, where "responsible for creating" only leads up to one.
        return not _token(reading, word.place + 2).endswith("ing")
    return bool(word.verb_side) or following in ARTICLES or (opening in RELATIVES and following != "of")


def _after_name(reading: ParsedQuestion) -> list[list[Word]]:
    """The roles, and then all the verbs as one: "specialises in", "was first introduced"."""
    roles = [phrase for phrase in reading.phrases[1] if phrase[0].is_role]
    verbs = [phrase[0] for phrase in reading.phrases[1] if is_verb_after(reading, phrase[0])]
    return [*roles, verbs]


def is_verb_after(reading: ParsedQuestion, word: Word) -> bool:
    """Whether a word that follows the name is a verb."""
    opens_noun = _token(reading, word.place - 1) in word_list("determiners") | word_list("prepositions")
    return not (opens_noun or word.is_role or word.is_kind or word.text.endswith(("ly", "ing")))


def _token(reading: ParsedQuestion, place: int) -> str:
    return "".join(reading.tokens(place, place + 1))
