"""Negating a statement, or removing its negation."""

import random
import re
from collections.abc import Iterator

from factrail.datasets.negatives.edits import Replacement, cased_like, replacing
from factrail.datasets.negatives.lexicon import count_reversals, listed, verbs
from factrail.datasets.negatives.source import TrueAnswer
from factrail.text.lexicon import word_list
from factrail.text.words import is_verb, lower_words, spoken_words

_VERDICT = re.compile(r"(yes|no|true|false)\b(?:\W*$|\s*[,:;-]\s*)", re.IGNORECASE)
_OTHER_VERDICT = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
_NEGATED = re.compile(
    r"\b(?P<verb>is|are|was|were|has|have|had|will|would|should|must|can|could|do|does|did|ca|wo)"
    r"(?: ?not| never| ?n ?['’] ?t)\b(?: (?P<next>\w+))?",
    re.IGNORECASE,
)
_NONE = re.compile(r"\b(?:there (?:are|were)|has|have|had) (no )\w+[^\Wsui]s\b", re.IGNORECASE)
_TAKES_NOT = frozenset({"is", "are", "was", "were", "will", "would", "should", "must"})
_DO_FOR_HAVE = {"has": "does", "have": "do", "had": "did"}
_SUBJECTS = frozenset({"it", "he", "she", "they", "we", "you", "this"})


def negation(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    verdict = _VERDICT.match(statement)
    if not verdict:
        yield from _reversals(statement)
        return
    flipped = replacing(verdict, _OTHER_VERDICT[verdict[1].lower()], 1)
    rest = verdict.end()
    if source.question and len(lower_words(source.answer)) == 1:
        yield flipped
    # "No, it is safe" would contradict itself, so the verdict and its reason change together.
    for edit in _reversals(statement[rest:]):
        yield Replacement(0, rest + edit.end, flipped.new + statement[flipped.end : rest + edit.start] + edit.new)


def _reversals(statement: str) -> Iterator[Replacement]:
    negations = count_reversals(statement)
    if not negations:
        edit = _negate(statement)
    elif negations == 1 and listed("needs_negation").isdisjoint(lower_words(statement)):
        edit = _affirm(statement)
    else:
        edit = None
    if edit:
        yield edit


def _affirm(statement: str) -> Replacement | None:
    if none := _NONE.search(statement):
        return Replacement(*none.span(1), "several ")
    negated = _NEGATED.search(statement)
    if not negated or not listed("blocks_negation").isdisjoint(lower_words(statement[: negated.start()])):
        return None
    verb, following = negated["verb"].lower(), negated["next"] or ""
    if verb in ("do", "does", "did") and (forms := _forms(following)):
        form = forms[("do", "does", "did").index(verb)]
        if form != "-":
            return replacing(negated, form)
    end = negated.start("next") - 1 if following else negated.end()
    return Replacement(negated.start(), end, cased_like(negated["verb"], {"ca": "can", "wo": "will"}.get(verb, verb)))


def _forms(verb: str) -> tuple[str, str, str] | None:
    return ("have", "has", "had") if verb == "have" else verbs().get(verb)


def _negate(statement: str) -> Replacement | None:
    """Negate the first verb, if that is surely the main one."""
    matches = spoken_words(statement)
    words = [match[0] for match in matches]
    for place, word in enumerate(words[:-1]):
        if word.lower() in listed("blocks_negation") and not (place == 0 and word.lower() == "that"):
            return None
        if negated := _negated_verb(words, place):
            is_joined = statement[matches[place].end()] == " "
            is_awkward = words[place + 1].lower() in listed("resists_not")
            return replacing(matches[place], negated) if is_joined and not is_awkward else None
        is_noun = word.endswith("s") and word in verbs() and words[place + 1] in word_list("verbs")
        if place and not is_noun and word in word_list("auxiliaries") | word_list("verbs"):
            return None
    return None


def _negated_verb(words: list[str], place: int) -> str | None:
    """The word at `place` with a negation, if it is a finite verb."""
    word, following = words[place], words[place + 1]
    if not place:
        verb = verbs().get(word.lower())
        is_command = verb and word.lower() == verb.base and following in word_list("determiners")
        return f"do not {word.lower()}" if is_command else None
    before = words[place - 1]
    if before.lower() in (word_list("determiners") | word_list("prepositions") | {"and", "or"}) - {"this", "these"}:
        return None
    if word in _TAKES_NOT:
        return f"{word} not"
    if word == "can":
        return "cannot"
    if word in _DO_FOR_HAVE:
        is_perfect = following in listed("participles") or following.endswith("ed")
        if following in ("a", "an", "the") or following[0].isdigit():
            return f"{_DO_FOR_HAVE[word]} not have"
        return f"{word} not" if is_perfect else None
    return _with_do(word, before, words[place + 1 :])


def _with_do(word: str, before: str, after: list[str]) -> str | None:
    verb = verbs().get(word)
    # With another verb close behind, this one is a noun or a participle: "common causes include", "the tool used is".
    if not verb or after[0] in ("of", "by", "and", "or") or any(map(is_verb, after[:3])) or after[0] in verbs():
        return None
    is_subject = before.lower() in _SUBJECTS
    if word == verb.third_person and not before.endswith(("'s", "’s", "ly")):
        return f"does not {verb.base}"
    if word == verb.past and (is_subject or (before[0].isupper() and word_list("auxiliaries").isdisjoint(after))):
        return f"did not {verb.base}"
    if word == verb.base and (is_subject or re.search(r"[^su'’]s$", before)):
        return f"do not {verb.base}"
    return None
