"""The claims of an answer that is a JSON record: its fields, each under the keys and the names above it."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from factrail.checking.claims.claim import Claim
from factrail.checking.claims.finder import as_sentence, find_claims
from factrail.text.excerpt import Excerpt
from factrail.text.lexicon import phrase_pattern, word_list
from factrail.text.markdown import plain, read_blocks
from factrail.text.records import MAX_NAME_LENGTH, Field, Path, key_in_words, object_names
from factrail.text.sentences import sentence_spans
from factrail.text.words import lower_words

_LEAST_SENTENCE_WORDS = 4
_MAX_CONTEXT_LENGTH = 300


def find_field_claims(fields: list[Field], question: str | None = None) -> list[Claim]:
    """The claims in an answer's fields, in order."""
    fields = [field for field in fields if _asserts(field)]
    names = _names(fields)
    found = [(field, list(_claims(field, _context(field, names), question))) for field in fields]
    # In a list, "group": "adults" only says what the other fields are about, and is judged with each of them.
    # A proper name is also judged alone, or an invented one would pass on the strength of the rest.
    described = {field.path[:-1] for field, claims in found if claims and _is_described(field, names)}
    labels = {names[owner].path for owner in described if not any(map(str.isupper, names[owner].value.text))}
    return [claim for field, claims in found if field.path not in labels for claim in claims]


def _is_described(field: Field, names: dict[Path, Field]) -> bool:
    """Whether a field is read under the name of its object, which is in a list."""
    name = names.get(field.path[:-1])
    return name is not None and name is not field and len(field.path) > 1 and isinstance(field.path[-2], int)


def _asserts(field: Field) -> bool:
    """Whether a field speaks of the world, rather than of what its writer knows or has read."""
    value = field.value.text.strip()
    if field.is_unknown or not value or phrase_pattern("unknown_value").fullmatch(value):
        return False
    if value == "[]" and _is_wrapper(field.label):
        return False
    keys = [key_in_words(step) for step in field.path if isinstance(step, str)]
    is_aside = any(phrase_pattern("aside_key").fullmatch(key) for key in keys)
    return not is_aside or _is_prose(field) or phrase_pattern("figure").search(value) is not None


def _names(fields: list[Field]) -> dict[Path, Field]:
    """The field that tells each object from its like. One in a list that has no name goes by its first field."""
    short = [field for field in fields if len(field.value) <= MAX_NAME_LENGTH and not _is_wrapper(field.label)]
    in_lists = [field for field in short if [type(step) for step in field.path[-2:]] == [int, str]]
    firsts = {field.path[:-1]: field for field in reversed(in_lists) if not _describes(field)}
    return firsts | {owner: field for owner, field in object_names(short).items() if not _describes(field)}


def _context(field: Field, names: dict[Path, Field]) -> list[str]:
    """The names and the keys above a field, the outermost first."""
    own_key = max((depth for depth, step in enumerate(field.path) if isinstance(step, str)), default=0)
    parts = []
    for depth, step in enumerate(field.path):
        name = names.get(field.path[:depth])
        if name and name is not field:
            parts.append(name.value.text if name.is_string else name.in_words())
        if isinstance(step, str) and depth < own_key and not _is_wrapper(key := key_in_words(step)):
            parts.append(key)
    while sum(map(len, parts)) > _MAX_CONTEXT_LENGTH:
        del parts[0]
    return parts


def _claims(field: Field, context: list[str], question: str | None) -> Iterator[Claim]:
    label = "" if _is_wrapper(field.label) or len(field.label) > _MAX_CONTEXT_LENGTH else field.label
    if not label and not context:
        yield from _prose_claims(field, [], question)
    elif _is_prose(field):
        yield from _prose_claims(field, [*context, label] if label else context, None)
    else:
        words = _in_words(field) if label else plain(field.value)
        yield Claim(field.start, field.end, (_under(context, words), *_spelled_out(field, context, label)))


def _spelled_out(field: Field, context: list[str], label: str) -> Iterator[Excerpt]:
    """A second reading, nearer to prose: "For Lido, the fee is 5", and "Lido: receipt required" for a true flag."""
    value = field.value.text
    if label and value.lower() in ("true", "yes"):
        yield _under(context, Excerpt.join([label]))
    elif label.lower() in word_list("naming_keys") and field.is_string:
        # Evidence seldom says that a name is one.
        yield _under(context, Excerpt.join(["The text mentions ", field.value]))
    elif label and field.in_words() == f"{label}: {value}":
        opening = f"For {' '.join(context)}, the" if context else "The"
        link = "is" if isinstance(field.path[-1], str) else "include"
        yield as_sentence(Excerpt.join([f"{opening} {label} {link} ", field.value]))


def _prose_claims(field: Field, context: list[str], question: str | None) -> Iterator[Claim]:
    """A value that is read as any answer is. If it makes one claim in all its length, that takes in its key."""
    origins, whole = field.value.origins, field.value.strip().span()
    for claim in find_claims(read_blocks(field.value), question):
        # An escape is known by its last character, so a claim starts where the character before it ends.
        first = bisect_left(origins, claim.start)
        start = origins[first - 1] + 1 if first else field.value_start + field.is_string
        start, end = (field.start, field.end) if (claim.start, claim.end) == whole else (start, claim.end)
        yield replace(claim, start=start, end=end, readings=tuple(_under(context, each) for each in claim.readings))


def _in_words(field: Field) -> Excerpt:
    """Only a value that stands as it was typed keeps its place, so a flag is on that or else on the whole field."""
    words, value = field.in_words(), field.value
    if not words.endswith(f": {value.text}"):
        return Excerpt.join([words])
    return Excerpt.join([words.removesuffix(value.text), value.remove(phrase_pattern("marker"))])


def _under(context: list[str], statement: Excerpt) -> Excerpt:
    return as_sentence(Excerpt.join([*(f"{part}: " for part in context), statement]))


def _is_prose(field: Field) -> bool:
    text = field.value.text.strip()
    is_sentence = text.endswith((".", "!")) and len(lower_words(text)) >= _LEAST_SENTENCE_WORDS
    return is_sentence or (len(text) > MAX_NAME_LENGTH and len(sentence_spans(text)) > 1)


def _describes(field: Field) -> bool:
    return lower_words(field.label)[-1] in word_list("describing_keys")


def _is_wrapper(key: str) -> bool:
    """Whether a key would fit above anything, as "answer" and "key points" do."""
    return set(lower_words(key)) <= word_list("wrapping_keys")
