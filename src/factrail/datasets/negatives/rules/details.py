"""Adding a detail that the evidence does not give."""

import random
import re
from collections.abc import Iterator

from factrail.datasets.negatives.edits import Replacement, cased_like
from factrail.datasets.negatives.lexicon import categories, count_reversals, table, verbs
from factrail.datasets.negatives.source import TrueAnswer
from factrail.text.lexicon import word_list
from factrail.text.words import content_terms, has_verb, is_verb, lower_words

_SLOT = re.compile(r"\{(\w+)\}")
_OPEN_END = re.compile(r"(?<=[\w%)\"”])\s*[.!]*$")
_ABBREVIATION = re.compile(r"\b(?:[A-Za-z]\.[A-Za-z]|Inc|Ltd|Co|Jr|Sr|St|etc)$")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_PAST = frozenset({"was", "were", "had", "did"})
_INSIDE_SHARE = 0.8
_YEARS = range(1961, 2020)


def detail(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    """Details inside the statement are harder to spot than those at its ends, so they mostly come first."""
    inside = [*_modifiers(source, statement), *_list_items(source, statement)]
    yield from inside if inside and rng.random() < _INSIDE_SHARE else _at_the_ends(source, statement, rng)


def _modifiers(source: TrueAnswer, statement: str) -> Iterator[Replacement]:
    for match in re.finditer(r"\b(?:[Aa]n?|[Tt]he) (?=([a-z]+)\b(?![-'’]))", statement):
        for nouns, modifiers in table("details")["modifiers"].items():
            if match[1] in nouns.split():
                fresh = (modifier for modifier in modifiers if content_terms(modifier).isdisjoint(source.places))
                yield from (Replacement(match.end(), match.end(), f"{modifier} ") for modifier in fresh)


def _list_items(source: TrueAnswer, statement: str) -> Iterator[Replacement]:
    """One more item for a list of things that are all said to be so."""
    if count_reversals(statement) or " or " in statement:
        return
    for match in re.finditer(r", (?=(\w+)(?:,| and) )", statement):
        if re.match(r"(?:[\w ]+, ){0,4}[\w ]+,? and ", statement[match.end() :]):
            others = (other for other in categories().get(match[1].lower(), ()) if not source.mentions(other))
            yield from (Replacement(match.end(), match.end(), f"{cased_like(match[1], other)}, ") for other in others)


def _at_the_ends(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    end = _OPEN_END.search(statement)
    words = lower_words(statement)
    if not end or not content_terms(statement) - {"yes"} or words[-1] in word_list("prepositions") | {"and", "the"}:
        return
    place = end.start() + bool(_ABBREVIATION.search(statement, 0, end.start()) and end[0].startswith("."))
    stop = "." if place > end.start() else ""
    templates = table("details")["templates"]
    group = _group(source, statement)
    for template in [*rng.sample(templates["any"], 2), *(rng.sample(templates[group], 5) if group else ())]:
        if text := _filled(template, source, statement, rng):
            yield Replacement(place, place, text + stop)
    first = statement.split()[0]
    has_setting = _YEAR.search(statement) or not {"in", "on", "during", "after"}.isdisjoint(words)
    if group == "past" and not has_setting and first.lower() in ("the", "he", "she", "they", "it") and first.istitle():
        for template in rng.sample(templates["opening"], 3):
            if text := _filled(template, source, statement, rng):
                yield Replacement(0, 1, text + first[0].lower())


def _group(source: TrueAnswer, statement: str) -> str | None:
    """Which templates suit the statement, besides those that suit any."""
    if not has_verb(statement):
        is_noun_phrase = source.is_fragment and not re.search(r"\d|\b(?:in|from|by|to|be)\b|ly\b", statement)
        return "phrase" if is_noun_phrase and statement[1:].islower() else None
    words = lower_words(statement)
    verb = next((word for word in words if word in word_list("auxiliaries") | word_list("verbs")), None)
    if verb is None:
        return "past" if any(map(is_verb, words[1:4])) else None
    if verb in _PAST or (verb in verbs() and verb == verbs()[verb].past):
        return "past"
    is_general = verb in ("are", "can") and statement[1:].islower()
    return "present" if is_general else None


def _filled(template: str, source: TrueAnswer, statement: str, rng: random.Random) -> str | None:
    """The template with its slots filled, unless the evidence has one of the fillers."""
    slots = table("details")["slots"]
    # Nobody reports on an event before it happens.
    latest = max(map(int, _YEAR.findall(statement)), default=0)
    years = [str(year) for year in _YEARS if year > latest] or [str(latest + 1)]
    fillers = {slot: rng.choice(years if slot == "year" else slots[slot]) for slot in _SLOT.findall(template)}
    if any(source.mentions(filler) for filler in fillers.values()):
        return None
    text = re.sub(r"\ba (?=[aeio])", "an ", template.format_map(fillers))
    return text.lower() if source.answer.islower() and not source.is_fragment else text
