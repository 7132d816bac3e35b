"""The words that fill the probes' templates: ours, or a user's."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from factrail import bundled
from factrail.datasets.probes.trees import Tree
from factrail.errors import InputError
from factrail.files.json_text import read_json
from factrail.files.opening import read_text, suffix_of

Vocabulary = Mapping[str, Sequence[str]]
"""The entries of each word class."""

_TAGS = {
    "noun": "NN",
    "name": "NNP",
    "adjective": "JJ",
    "relative": "WDT",
    **dict.fromkeys(["certain_adverb", "uncertain_adverb"], "RB"),
    **dict.fromkeys(["preposition", "conditional", "noncommittal", "factual", "place", "time"], "IN"),
    **dict.fromkeys(["transitive", "intransitive", "action", "droppable", "factive", "nonfactive"], "VBD"),
    **dict.fromkeys(["object_or_clause", "object_or_none", "past_or_participle"], "VBD"),
}
_CLASSES_WITH_OBJECTS = frozenset({"action", "droppable", "place", "time"})
_WORD = r"[^\W_][\w\u0300-\u036f'’&.-]*(?:/[A-Z]+)?"
_ENTRY = re.compile(rf"{_WORD}(?:[ |]{_WORD})*")


@cache
def bundled_domains() -> dict[str, Vocabulary]:
    """Our own vocabularies, by what they speak of."""
    domains = bundled.read_toml(__package__, "vocabulary.toml")
    shared = domains.pop("shared")
    return {name: shared | words for name, words in domains.items()}


def read_vocabulary(path: str | Path) -> Vocabulary:
    """Read a TOML or JSON file that maps word classes to lists of entries."""
    path = Path(path)
    try:
        words = read_json(path) if suffix_of(path) == ".json" else tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not TOML: {error}. A vocabulary is a .toml or a .json file.") from error
    return _checked(words, str(path))


def complete_vocabulary(words: Vocabulary) -> Vocabulary:
    """`words`, with our words about people for the classes that it leaves out."""
    ours = dict(bundled_domains()["people"])
    if "noun" in words:
        # Our people's names would stand among the user's nouns, whatever those are.
        ours["name"] = []
    return ours | dict(_checked(words, "The vocabulary"))


def _checked(words: object, place: str) -> Vocabulary:
    if not isinstance(words, Mapping) or not words:
        raise InputError(f'{place} must map word classes to lists, such as noun = ["nurse", "child|children"].')
    for name, entries in words.items():
        if name not in _TAGS:
            raise InputError(f"{place} has the unknown word class {name!r}. The classes are: {', '.join(_TAGS)}.")
        if not isinstance(entries, list | tuple):
            raise InputError(f"{place}: {name} must be a list of words.")
        for entry in entries:
            if not isinstance(entry, str) or not _ENTRY.fullmatch(entry):
                raise InputError(f"{place}: {entry!r} in {name} must be words with single spaces and no brackets.")
            if name in _CLASSES_WITH_OBJECTS and " " not in entry:
                raise InputError(f'{place}: {entry!r} in {name} needs an object, as in "read the memo" or "at noon".')
    return words


def entry_trees(word_class: str, entry: str, *, plural: bool = False) -> list[Tree]:
    """The tagged words of one entry. `plural` applies to nouns."""
    if word_class == "noun":
        singular, _, irregular = entry.partition("|")
        *modifiers, head = ((irregular or _plural(singular)) if plural else singular).split()
        return [*(_leaf(word, "NN") for word in modifiers), _leaf(head, "NNS" if plural else "NN")]
    first, *rest = entry.split()
    tag = _TAGS[word_class]
    if word_class in _CLASSES_WITH_OBJECTS:
        return [_leaf(first, tag), Tree("NP", tuple(_leaf(word, _tag_in_object(word)) for word in rest))]
    return [_leaf(word, tag) for word in (first, *rest)]


def _leaf(word: str, usual_tag: str) -> Tree:
    word, _, tag = word.partition("/")
    return Tree(tag or usual_tag, word=word)


def _tag_in_object(word: str) -> str:
    if word in ("the", "a", "an"):
        return "DT"
    return "CD" if word.isdigit() else "NNP" if word.istitle() else "NN"


def _plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")
