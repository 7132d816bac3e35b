"""Finding the fact that an edit corrects."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factrail.errors import InputError
from factrail.knowledge.corrections import plain_text
from factrail.knowledge.facts import AmbiguousEditError, Fact, Statement
from factrail.knowledge.grammar import SUBJECT_PRONOUN, is_denial, read_links
from factrail.knowledge.indexes import Indexes
from factrail.knowledge.links import ARTICLES, SUBJECT, VALUE, Link, fill, name_key, relation_terms, terms_of, turned
from factrail.knowledge.record import Record
from factrail.knowledge.rewordings import is_reworded
from factrail.knowledge.searching import search
from factrail.knowledge.statements import sentences_of
from factrail.models.shared import judge_briefly, shared_embedder
from factrail.text.lexicon import word_list
from factrail.text.words import lower_words

_NEAR_FACTS = 20
_CANDIDATES_SHOWN = 20
# Below this cosine, two relations are not worth the entailment model's time.
_LEAST_SIMILARITY = 0.6
_LIKELY = 0.5
_SIGN = re.compile(r"(?<!\w)-|-(?!\w)|[−+<>%$€£¥₹]")
_SAYS_MORE = "The fact to correct also says other things, which would be lost with it"

_Rival = tuple[Fact, str | None]
"""A fact, and the value that the edit would replace. None if that is only a part of what the fact says."""


@dataclass(frozen=True, slots=True)
class EditPlan:
    """What an edit would do. It has no statement if the base already holds it."""

    statements: list[Statement]
    targets: list[Fact]


def plan_edit(statement: Statement, targets: list[Fact] | None, record: Record, indexes: Indexes) -> EditPlan:
    """Find the targets, unless they are given. The new fact takes its place under their heading."""
    if len(list(sentences_of(statement))) > 1:
        raise InputError("An edit is one sentence. Make one edit for each.")
    near = [hit.fact for hit in search(record, indexes, statement.text, _NEAR_FACTS, by_meaning=False)]
    if targets is None:
        rivals = dict(_rivals(statement, record, indexes)) or dict(_denied_or_renumbered(statement.text, near))
        targets = sorted(rivals, key=lambda fact: fact.id)
        values, contexts = set(rivals.values()), {fact.context for fact in targets if fact.context}
        if len(values) > 1 or None in values or len(contexts) > 1:
            raise _ambiguity(targets)
    if not targets and any(plain_text(fact.text) == plain_text(statement.text) for fact in near):
        return EditPlan([], [])
    context = next((target.context for target in targets if target.context), "")
    topic = targets[0].topic if targets and SUBJECT_PRONOUN.match(statement.text) else ""
    return EditPlan([statement._replace(context=context, topic=topic)], targets)


def _rivals(statement: Statement, record: Record, indexes: Indexes) -> Iterator[_Rival]:
    """The facts that give the statement's subject and relation another value."""
    links, new = indexes.links(), next(read_links(statement), None)
    if new is None:
        return
    # "Acme is run by Ada" says of Acme what "Ada runs Acme" says of Ada.
    backwards = [
        (number, turned(link)._replace(is_part=link.is_part)) for number, link in links.pointing_to(new.subject)
    ]
    yield from _other_values(new, links.about(new.subject) + backwards, record)
    # "Ada runs Acme" corrects "Acme is run by Bob", but "Italy borders France" leaves "France borders Spain".
    held = [(number, link) for number, link in links.about(new.value) if _names_a_holder(link)]
    yield from _other_values(turned(new), held, record)


def _names_a_holder(link: Link) -> bool:
    """Whether a link says who does something to its subject, or who has a role in it."""
    return f" by {VALUE}" in link.relation or not link.relation.startswith(f"{SUBJECT} ")


def _other_values(new: Link, stored: list[tuple[int, Link]], record: Record) -> Iterator[_Rival]:
    """The facts behind those of the links that have the new one's relation, and not its value."""
    by_relation: dict[str, bool] = {}
    for number, old in stored:
        if _value_key(old.value) == _value_key(new.value) or not _could_be_rivals(new, old):
            continue
        if old.relation not in by_relation or not terms_of(old.relation):
            by_relation[old.relation] = _is_same_relation(new, old)
        if by_relation[old.relation]:
            yield from (
                (fact, None if old.is_part else _value_key(old.value)) for fact in record.current([number]).values()
            )


def _could_be_rivals(new: Link, old: Link) -> bool:
    """False where form alone tells two links apart: a place and a date, a count and a name, two years, two firms."""
    suffixes = [set(lower_words(link.subject)) & word_list("company_suffixes") for link in (new, old)]
    numbers = [set(filter(_has_digit, terms_of(link.relation))) for link in (new, old)]
    if any(all(pair) and pair[0] != pair[1] for pair in (suffixes, numbers)):
        return False
    leads = [["", *link.relation.partition(VALUE)[0].split()][-1] for link in (new, old)]
    has_preposition = [lead in word_list("prepositions") - {"by", "of"} for lead in leads]
    is_one_verb = terms_of(new.relation) == terms_of(old.relation) and all(
        link.relation.startswith(f"{SUBJECT} ") for link in (new, old)
    )
    if is_one_verb and has_preposition[0] != has_preposition[1]:
        return False  # To teach physics, and to teach at a school.
    if _is_figure(new.value) == _is_figure(old.value):
        return True
    # A number may replace a word such as "free", if the wording is the same. It never replaces a name.
    return _words(new.relation) == _words(old.relation) and any(
        link.value.islower() and not _is_figure(link.value) for link in (new, old)
    )


def _is_same_relation(new: Link, old: Link) -> bool:
    """Whether the new sentence, given the old value, would say what the old one says."""
    stated, restated = fill(old.relation, new.subject, old.value), fill(new.relation, new.subject, old.value)
    if not terms_of(new.relation):
        # "Is" and "has" are no one relation: someone who is a doctor may be tall too.
        return _words(stated) == _words(restated) and _contradicts(stated, fill(new.relation, new.subject, new.value))
    if _words(stated) == _words(restated) or is_reworded(old.relation, new.relation):
        return True
    first, second = shared_embedder().embed([stated, restated])
    if first @ second < _LEAST_SIMILARITY:
        return False
    return judge_briefly(stated, restated).entailment > _LIKELY and (
        judge_briefly(restated, stated).entailment > _LIKELY
        or _words(stated)[: len(_words(restated))] == _words(restated)
    )


def _denied_or_renumbered(new: str, facts: list[Fact]) -> Iterator[_Rival]:
    """The facts that differ from a sentence only by a denial, or in their numbers. Neither need be a simple link."""
    for fact in facts:
        ours, theirs = ({*relation_terms(text)} - word_list("negations") - {"longer"} for text in (new, fact.text))
        if is_denial(new) != is_denial(fact.text):
            is_near = ours <= theirs
        else:
            # A sentence whose first words differ is about something else, as "Gate 4" is not "Gate 5".
            is_near = (
                _words(new)[:3] == _words(fact.text)[:3] and ours != theirs and all(map(_has_digit, ours ^ theirs))
            )
            is_near = is_near and not any(read_links(Statement(new)))
        if is_near and _contradicts(fact.text, new):
            yield fact, None if ours < theirs else fact.text


def _contradicts(old: str, new: str) -> bool:
    return judge_briefly(old, new).contradiction > _LIKELY


def _value_key(value: str) -> str:
    """As a name's key, but -5, $5 and 5% are not 5."""
    return name_key(value) + "".join(_SIGN.findall(value))


def _words(text: str) -> list[str]:
    return [word for word in lower_words(text) if word not in ARTICLES]


def _is_figure(value: str) -> bool:
    """Whether a value is a quantity or a date. "Windows 11" is a name."""
    return _has_digit(value) and (not value[0].isupper() or bool(re.search(r"\b\d{4}$", value)))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _ambiguity(candidates: list[Fact]) -> AmbiguousEditError:
    lines = [f"  {fact.id}: {fact.text!r} ({fact.place})" for fact in candidates[:_CANDIDATES_SHOWN]]
    more = [f"  and {len(candidates) - len(lines):,} more"] * (len(candidates) > len(lines))
    advice = "Name the one to supersede with --replaces ID, or add the sentence with kb add --text."
    cause = f"{len(candidates):,} facts could be the one to correct" if len(candidates) > 1 else _SAYS_MORE
    heading = f"{cause}, so nothing was changed. {advice}"
    return AmbiguousEditError("\n".join([heading, *lines, *more]), tuple(candidates))
