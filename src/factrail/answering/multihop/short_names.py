"""The one stored name that a question gives only a part of: "Dana" or "Ms Whitfield" for "Dana Whitfield"."""

import re

from factrail.answering.multihop.places import is_listed
from factrail.answering.multihop.words import listed_words
from factrail.knowledge.index.triples import TripleIndex
from factrail.knowledge.triples import name_key
from factrail.text.lexicon import word_list
from factrail.text.words import is_verb

_MAX_COMPARED = 200


def full_name(name: str, triples: TripleIndex) -> str | None:
    """None if no name or several would fit, or if `name` is a whole name itself, as India is beside Air India."""
    key = name_key(name)
    if triples.known([key]) or is_listed(name):
        return None
    words = key.split()
    while words[1:] and words[0] in listed_words("honorifics"):
        del words[0]
    candidates = triples.names_with_end(words[0], words[-1], _MAX_COMPARED + 1)
    fitting = [other for other in candidates if _is_part(words, name_key(other).split())]
    # A list is stored whole as well as item by item, and is no rival to its own items.
    fitting = [other for other in fitting if not any(_is_item(each, other) for each in fitting)]
    if len(fitting) != 1 or len(candidates) > _MAX_COMPARED:
        return None
    # Without a title, the end of a name may be another's whole name: Macbeth is not Lady Macbeth, nor York New York.
    if words == key.split() and words[0] != name_key(fitting[0]).split()[0]:
        return None
    # "Paris" is not short for "Paris in the Spring", nor "Apollo" for "Apollo 11".
    added = set(name_key(fitting[0]).split()) - set(words)
    is_other = any(word.isdigit() or (len(word) > 1 and word in word_list("function")) for word in added)
    return None if is_other else fitting[0]


def names_another(question: str, evidence: str, everything: str) -> bool:
    """Whether a name in the question is in the evidence only as the end of a longer name, here and in `everything`."""
    for name in re.findall(r"(?<= )[A-Z][a-z]+\b(?! [A-Z])", question):
        leads = set(re.findall(rf"(\w*)\W?\b{name}\b", everything))
        if len(leads) == 1 and (lead := leads.pop()).istitle() and f"{lead} {name}" in evidence:
            is_plain_word = lead.lower() in word_list("function") or is_verb(lead.lower())
            if not is_plain_word and not re.search(rf"[A-Z]\w*\.? {name}", question[1:]) and lead not in question:
                return True
    return False


def _is_part(words: list[str], whole: list[str]) -> bool:
    """Whether the words are among the whole's, in their order."""
    rest = iter(whole)
    return all(word in rest for word in words)


def _is_item(name: str, listing: str) -> bool:
    return " and " in listing and (
        listing.startswith((f"{name}, ", f"{name} and ")) or listing.endswith(f" and {name}")
    )
