"""Relations that say the same in other words, such as "reports to" and "manager"."""

import re
from functools import cache, lru_cache

from factrail import bundled
from factrail.knowledge.triples import ARTICLES, SUBJECT, VALUE, fill
from factrail.text.lexicon import word_list

_ROLE = re.compile(r"(⟨\w+⟩)['’]s (.+?)(?= is |$)")


@lru_cache(maxsize=4096)
def paraphrases(relation: str) -> tuple[str, ...]:
    """The other ways to say a relation, between the same subject and value."""
    form = _form(relation)
    return next((tuple(group[other] for other in group if other != form) for group in _groups() if form in group), ())


def _form(relation: str) -> str:
    """One form for "Y is X's boss", "X's boss is Y" and "The boss of X is Y"."""
    words = _ROLE.sub(r"\2 of \1", relation).lower().split()
    plain = " ".join(word for word in words if word not in ARTICLES | word_list("adverbs"))
    role, _, holder = plain.partition(" is ")
    return f"{holder} is {role}" if holder in (SUBJECT, VALUE) else plain


@cache
def _groups() -> list[dict[str, str]]:
    """The relations of each group by their forms, read from either end."""
    groups = []
    for group in bundled.read_toml(__package__, "paraphrases.toml")["same"]:
        relations = [
            *(sentence.replace("X", SUBJECT).replace("Y", VALUE) for sentence in group["sentences"]),
            *(f"The {role} of {SUBJECT} is {VALUE}" for role in group["roles"]),
            *(f"The {role} of {VALUE} is {SUBJECT}" for role in group["reverse_roles"]),
        ]
        groups += [relations, [fill(relation, VALUE, SUBJECT) for relation in relations]]
    return [{_form(relation): relation for relation in relations} for relations in groups]
