"""Reading a sentence as triples. It goes by grammar alone, and knows no relation."""

import re
from collections.abc import Iterable, Iterator

from factrail.knowledge.facts import Fact, Statement
from factrail.knowledge.triples import ARTICLES, RELATIVES, SUBJECT, VALUE, Triple, name_key
from factrail.text.lexicon import word_list
from factrail.text.words import is_verb

_MAX_WORDS = 45
_COPULAS = frozenset({"is", "was", "are", "were"})
_POSSESSIVE = re.compile(r"(.+?)(?:['’]s|(?<=s)['’]) ((?:[a-z][\w-]*|[A-Z]{2,})(?: [a-z][\w-]*)*)")
_ASIDE = re.compile(r"(?<=\w), (?:an?|the|which|who|[a-z]+ed) [^,]*,| \([^()\d]*\)(?= [a-z])")
_OPENING = re.compile(r"(In|On|Since|As of|From|Until|Today|Currently|Now)\b([^,]{0,30}), ")
_FIELD = re.compile(r"([\w -]{1,40}): (.+)")
_LIST_JOINT = re.compile(r",? and |, ")
_NEGATIONS = "|".join(sorted(word_list("negations")))
_DENIAL = re.compile(rf"\b(?:{_NEGATIONS}|(?:{_NEGATIONS.title()})(?= [a-z])|[a-z]+n['’]t)\b")
SUBJECT_PRONOUN = re.compile(r"(?:he|she|it|they|his|her|its|their)(?= )", re.IGNORECASE)
"""A sentence's first word, where it stands for a subject named before."""


def read_triples(fact: Fact | Statement) -> Iterator[Triple]:
    """The triples that a fact states."""
    if fact.subject and fact.value:
        lead_up, _, tail = fact.text.rpartition(fact.value)
        pattern = rf"(?<!\w){re.escape(fact.subject)}(?!\w)"
        # "The capital of capital is": the prompt's own words come first, unless the subject opens the sentence.
        places = list(re.finditer(pattern, lead_up))
        if places:
            place = places[0] if places[0].start() == 0 else places[-1]
            relation = f"{lead_up[: place.start()]}{SUBJECT}{lead_up[place.end() :]}{VALUE}{tail.rstrip('.')}"
            yield Triple(fact.subject, relation, fact.value)
            return
    for triple in _read_sentence(fact.text, fact.topic, fact.context.rpartition(": ")[2]):
        yield triple
        parts = _LIST_JOINT.split(triple.value)
        if " and " in triple.value and all(part[:1].isupper() for part in parts):
            yield from (triple._replace(value=part, is_part=True) for part in parts)


def with_topics(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Give each sentence that opens with a pronoun the name that it stands for, or else its heading."""
    before = Statement("")
    for statement in statements:
        if not statement.topic and (pronoun := SUBJECT_PRONOUN.match(statement.text)):
            is_person = pronoun[0].lower() in ("he", "she", "his", "her")
            if not statement.continues:
                statement = statement._replace(topic=statement.context.rpartition(": ")[2])
            elif triple := next(read_triples(before), None):
                # After "Bob is the CEO of Acme" or "The CEO of Acme is Bob", "he" is Bob and "it" is Acme.
                names_a_role = not triple.relation.startswith(f"{SUBJECT} ")
                statement = statement._replace(topic=triple.value if is_person and names_a_role else triple.subject)
            else:
                statement = statement._replace(topic=before.topic)
        yield (before := statement)


def is_denial(text: str) -> bool:
    """Whether a sentence says that something is not so. "Can't" in a title does not."""
    return _DENIAL.search(text) is not None


def _read_sentence(text: str, topic: str, owner: str) -> Iterator[Triple]:
    if text.endswith("?") or text.count(" ") >= _MAX_WORDS:
        return
    text = _without_stop(text)
    if "," in text or "(" in text:
        if opening := _OPENING.match(text):
            # "In 2019, ..." dates the fact just as "... in 2019" does.
            text = text[opening.end() :] + f" {opening[1].lower()}{opening[2]}" * any(map(str.isdigit, opening[2]))
        text = _ASIDE.sub("", text)
    if topic and (standing_in := SUBJECT_PRONOUN.match(text)):
        owns = standing_in[0].lower() in word_list("determiners")
        text = topic + "'s" * owns + text[standing_in.end() :]
    words = text.split()
    verb = _main_verb(words)
    if verb is not None and not is_denial(text):
        yield from _read_clause(words[:verb], words[verb:])
    elif owner and (field := _FIELD.fullmatch(text)):
        yield Triple(owner, f"The {field[1]} of {SUBJECT} is {VALUE}", field[2])


def _read_clause(before: list[str], after: list[str]) -> Iterator[Triple]:
    if name_key(" ".join(before)) in word_list("function"):
        return
    lead, subject = _split_subject(before, is_described=after[0] in _COPULAS)
    length = _predicate_length(after, has_noun=lead != SUBJECT)
    predicate, (value, *modifiers) = after[:length], _split_modifiers(after[length:])
    if not value or not name_key(subject):
        return
    relation = " ".join([lead, *predicate, VALUE, *modifiers])
    says_what_it_is = lead == SUBJECT and predicate[0] in _COPULAS
    if says_what_it_is and predicate[1:2] == ["the"]:
        # "Ada is the CEO of Acme" gives Acme a value, as "The CEO of Acme is Ada" does.
        yield Triple(value, " ".join([VALUE, *predicate, SUBJECT, *modifiers]), subject)
    elif says_what_it_is and length == 1 and (role := _POSSESSIVE.fullmatch(value)):
        yield Triple(role[1], " ".join([VALUE, *predicate, f"{SUBJECT}'s", role[2], *modifiers]), subject)
    else:
        yield Triple(subject, relation, value)
    verb = predicate[:-1] if predicate[-1] in word_list("prepositions") else [*predicate, value]
    for modifier in modifiers:
        preposition, _, rest = modifier.partition(" ")
        if rest and not rest.islower():
            yield Triple(subject, " ".join([lead, *verb, preposition, VALUE]), rest)


def _without_stop(text: str) -> str:
    """Less its full stop, unless that also ends an abbreviation such as "D.C."."""
    return text if re.search(r"\.\w\.$|\b(?:Jr|Sr|Inc|Ltd|Co|Corp|Bros)\.$", text) else text.removesuffix(".")


def _main_verb(words: list[str]) -> int | None:
    """The place of the verb that divides the sentence. A relative clause in the subject has a verb of its own."""
    verbs = [place for place in range(1, len(words) - 1) if _looks_finite(words, place)]
    if not verbs:
        return None
    copulas = [place for place in verbs if words[place] in _COPULAS]
    if RELATIVES.intersection(words[1 : verbs[0]]):
        return next((place for place in copulas if place > verbs[0]), verbs[1] if len(verbs) > 1 else None)
    # "The headquarters of X is", "The reported owner is": a noun or a participle can look like a verb.
    if copulas and not RELATIVES.union(("and", "but", "because", "when")).intersection(words[verbs[0] : copulas[0]]):
        return copulas[0]
    return next((place for place in verbs if is_verb(words[place])), verbs[0])


def _looks_finite(words: list[str], place: int) -> bool:
    word, previous = words[place], words[place - 1]
    if not word.islower() or (previous.lower() in ARTICLES and previous != "A"):
        return False
    if word in word_list("auxiliaries"):
        return True
    if previous in word_list("prepositions") or previous.endswith(("'s", "’s")):
        return False
    is_third_person = word[-1] == "s" and word[-2:] not in ("ss", "us", "is") and word.isalpha()
    return (
        is_verb(word)
        or word in word_list("short_verbs")
        or (is_third_person and word not in word_list("function") and words[place + 1] != "of")
    )


def _split_subject(words: list[str], is_described: bool) -> tuple[str, str]:
    """The words before the verb with SUBJECT in place of the name, and that name."""
    while len(words) > 1 and words[-1] in word_list("adverbs"):
        words = words[:-1]
    whole = " ".join(words)
    if owned := _POSSESSIVE.fullmatch(whole):
        return f"{SUBJECT}'s {owned[2]}", owned[1]
    if not is_described or len(words) < 4 or words[0].lower() != "the":
        return SUBJECT, whole
    if not _is_common(words[1]):
        # "The Head of Sales at Acme" is a post, and "The Bank of England" a name.
        post, _, name = whole.rpartition(" at ")
        return (f"{post} at {SUBJECT}", name) if post else (SUBJECT, whole)
    joints = word_list("prepositions") | RELATIVES
    common = next((place for place in range(2, len(words)) if not words[place].islower()), None)
    start = max((place + 1 for place in range(2, common or len(words) - 1) if words[place] in joints), default=None)
    if start is None:
        return SUBJECT, whole
    end = len(words)
    if words[start - 1] in RELATIVES:
        # "The firm that made X is", or "The school where X was taught is".
        while start < end - 1 and words[start].islower() and _looks_finite([*words, ""], start):
            start += 1
        end = next((place for place in range(start + 1, end) if _looks_finite([*words, ""], place)), end)
    elif words[start] == "the" and common == start + 1 and words[-1] in word_list("bodies"):
        start, end = start + 1, end - 1
    return " ".join([*words[:start], SUBJECT, *words[end:]]), " ".join(words[start:end])


def _is_common(word: str) -> bool:
    """Whether a word may name a relation: it is in lower case, or a title such as "CEO"."""
    return word.islower() or (word.isupper() and word.isalpha() and len(word) > 1)


def _predicate_length(words: list[str], has_noun: bool) -> int:
    """How many of the words from the verb on belong to the relation: "is located in the city of".

    With `has_noun`, the words before the verb have named the relation already, as in "The capital of X is".
    """
    prepositions, last = word_list("prepositions"), len(words) - 1
    place = _verb_length(words, has_noun)
    if has_noun and place == 1:
        return place
    is_bare_object = place < last - 1 and words[place].islower() and words[place] not in ARTICLES
    place += is_bare_object and words[place + 1] == "to"
    while place < last and words[place] in prepositions:
        place += 1
    if place < last - 1 and words[place].endswith("%") and words[place + 1] == "of":
        return place + 2
    is_role = words[place - 1] in _COPULAS
    for end in range(place + 1, min(place + 6, last) if words[place] in ARTICLES else 0):
        if end > place + 1 and (words[end] == "of" or (is_role and words[end] in prepositions)):
            return end + 1
        if not (_is_common(words[end]) or (is_role and words[place] == "the")):
            break
    return place


def _verb_length(words: list[str], has_noun: bool) -> int:
    """How many words the verb has, with its auxiliaries and adverbs: "has been wholly owned", "is famous"."""
    leads_on = word_list("auxiliaries") | word_list("adverbs") | {"been", "being"}
    place = 1
    while place < len(words) - 1 and words[place - 1] in leads_on:
        word, has_preposition = words[place], words[place + 1] in word_list("prepositions")
        is_participle = is_verb(word) or word in word_list("participles")
        is_adjective = has_preposition and word.islower() and word not in ARTICLES
        belongs = is_participle and has_preposition if has_noun else is_participle or is_adjective
        if not belongs and word not in word_list("adverbs"):
            break
        place += 1
    return place


def _split_modifiers(words: list[str]) -> list[str]:
    """The value, then each phrase that trails it: "Ada Byron", "in 1990"."""
    parts: list[list[str]] = [[]]
    for place, word in enumerate(words):
        rest = words[place + 1 :]
        is_aside = place > 0 and words[place - 1].endswith((",", ";")) and word.isalpha() and word.islower()
        is_phrase = word in word_list("prepositions") and word != "of" and place > 0 and bool(rest)
        # "Alice in Wonderland" is one name. A number on either side, or no capital after, marks a phrase of its own.
        is_apart = any(map(str.isdigit, " ".join([words[0][:2], *rest[:3]]))) or " ".join(rest).islower()
        if (is_aside and word != "and") or word in RELATIVES or (is_phrase and is_apart):
            parts.append([])
        parts[-1].append(word)
    return [" ".join(part).rstrip(",;") for part in parts]
