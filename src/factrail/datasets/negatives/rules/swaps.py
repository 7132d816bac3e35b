"""Putting for a name or a value another one: from the same evidence (a swap), or from outside it (a substitution)."""

import random
import re
from collections.abc import Iterator

from factrail.datasets.negatives.edits import Replacement, cased_like, replacing
from factrail.datasets.negatives.lexicon import categories, listed, table, verbs
from factrail.datasets.negatives.names import Mention, Name, evidence_names, find_mentions, record_values
from factrail.datasets.negatives.rules.quantities import swapped_quantities
from factrail.datasets.negatives.rules.words import category_members
from factrail.datasets.negatives.source import TrueAnswer
from factrail.text.words import content_terms, is_verb, term_weight

_MODIFIED = re.compile(
    r"(?:^|\b(?:the|an?|of|in|by|with|its|their) )(?=(?P<modifier>[a-z]{4,}) (?P<head>[a-z]{4,})\b(?!-))", re.IGNORECASE
)
_NOUN_PHRASE = re.compile(
    r"\b(?:the|an?|of|as|called) ((?:[a-z]{3,} )?[a-z]{4,})(?=[,.;] | (?:is|are|was|were|which) )"
)
_LAST_NOUNS = [
    re.compile(pattern + r"(?=\s*(?:[.;]|$)| (?:is|are|was|were|in|from) )")
    for pattern in (
        r"\b[Tt]he ([a-z]{3,}[^\Ws\d])",
        r"\b(?:[Tt]he|of|by|for|with|from|in|on|and) ([a-z]{3,}[^\Wsuic]s)",
    )
]
_WHOLE_FRAGMENT = re.compile(r"(?:(?:the|an?) )?(?P<words>[^\W\d][^\d,;]*?)\W*", re.IGNORECASE)
_ASKS_FOR_A_THING = re.compile(r"\b(?:what|which|who|whom|where|name)\b", re.IGNORECASE)


def swap(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    if source.is_fragment and not source.question:
        return  # Alone, any value from the evidence is as true as any other.
    names = [*record_values(source), *evidence_names(source.evidence)]
    for mention in find_mentions(statement, names):
        if mention.name.has_kind and mention.name.text.lower() not in categories():
            yield from _renamed(source, statement, mention, [name for name in names if name.kind == mention.name.kind])
    yield from category_members(source, statement, in_evidence=True)
    yield from swapped_quantities(source, statement)
    yield from _modifiers(source, statement)


def substitution(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    yield from category_members(source, statement, in_evidence=False)
    slots = table("details")["slots"]
    strangers = {"person": [" ".join(name.split()[-2:]) for name in slots["person"]], "place": slots["city"]}
    asks_who = source.is_fragment and re.match(r"who\b", source.question, re.IGNORECASE)
    for mention in find_mentions(statement, list(evidence_names(source.evidence))):
        kind = mention.name.kind or ("person" if asks_who else "")
        others = [Name(text, "") for text in strangers.get(kind, ()) if not source.mentions(text)]
        yield from _renamed(source, statement, mention, rng.sample(others, min(len(others), 3)))


def other_reply(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    """For a reply of a few words, another name or noun phrase of the evidence."""
    whole = _WHOLE_FRAGMENT.fullmatch(statement)
    if not (whole and source.is_fragment and _ASKS_FOR_A_THING.search(source.question)):
        return
    known = source.terms_in_use(statement)
    names = evidence_names(source.evidence)
    old = whole["words"]
    if kinds := [name.kind for name in names if name.text.lower() == old.lower()]:
        others = [name.text for name in names if name.kind == kinds[0] and _is_shaped_like(name.text, old)]
    elif old[0].isupper() and old in source.evidence and not old[1:].islower():
        others = [name.text for name in names if " " in name.text and not name.has_kind]
    elif old[1:].islower() and _is_distinctive(old.split()[-1].lower()):
        others = [
            phrase for phrase in _NOUN_PHRASE.findall(source.evidence) if all(map(_is_distinctive, phrase.split()))
        ]
    else:
        return
    has_a = statement.lower().startswith(("a ", "an "))
    for other in others:
        if known.isdisjoint(content_terms(other)) and not (has_a and other.endswith("s")):
            yield replacing(whole, other, "words")


def other_noun(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    """For a noun that ends its phrase, another of the evidence. A plural or a noun after "the" fits for any other."""
    if source.is_fragment and not source.question:
        return
    known = source.terms_in_use(statement)
    for pattern in _LAST_NOUNS:
        nouns = (noun for noun in pattern.findall(source.evidence) if _is_distinctive(noun))
        others = [noun for noun in nouns if known.isdisjoint(content_terms(noun))]
        for match in pattern.finditer(statement):
            if _is_distinctive(match[1]) and source.mentions(match[1]):
                yield from (replacing(match, other, 1) for other in others)


def _is_shaped_like(name: str, other: str) -> bool:
    return (" " in name, " of " in name) == (" " in other, " of " in other)


def _renamed(source: TrueAnswer, statement: str, mention: Mention, others: list[Name]) -> Iterator[Replacement]:
    old = statement[mention.start : mention.end]
    known = source.terms_in_use(statement)
    for other in others:
        terms = content_terms(other.text)
        # People who share a word are often one person. Other names may share their last word: "Elm Street".
        distinctive = terms if mention.name.kind == "person" else terms - content_terms(old.split()[-1])
        if distinctive and known.isdisjoint(distinctive):
            is_surname = mention.name.kind == "person" and " " not in old
            new = other.text.split()[-1] if is_surname else other.text
            yield Replacement(mention.start, mention.end, cased_like(old, new))


def _modifiers(source: TrueAnswer, statement: str) -> Iterator[Replacement]:
    """Turn "the cell membrane" into "the nuclear membrane", when the evidence speaks of both."""
    known = source.terms_in_use(statement)
    for match in _MODIFIED.finditer(statement):
        modifier, head = match["modifier"], match["head"]
        if not (head.islower() and _is_distinctive(modifier.lower()) and _is_distinctive(head)):
            continue
        others = re.findall(rf"\b(?:[Tt]he|[Aa]n?|of|in|by|with|its|their) ([a-z]{{4,}}) {head}\b", source.evidence)
        if modifier.lower() in others and (modifier.islower() or not match.start("modifier")):
            fresh = (other for other in others if _is_distinctive(other) and known.isdisjoint(content_terms(other)))
            yield from (replacing(match, other, "modifier") for other in fresh)


def _is_distinctive(word: str) -> bool:
    """Whether a word may be a noun or an adjective, and says enough to tell one thing from another."""
    terms = content_terms(word)
    is_other_part = is_verb(word) or word in verbs() or word.endswith(("ly", "ing")) or word in listed("empty_nouns")
    return bool(terms) and not is_other_part and all(term_weight(term) == 1 for term in terms)
