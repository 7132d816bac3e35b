"""The template language of the data files.

`<a|b>` is a choice, `{3-9}` a whole number, `{3-9*50}` a multiple, and `{city}` a slot: a given value, else an entry
of words.toml. Square brackets mark the words that bad evidence fails.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

_CHOICE = re.compile(r"<([^<>]*)>")
_SLOT = re.compile(r"\{(?:(\d+)-(\d+)(?:\*(\d+))?|(\w+))\}")
_ARTICLE_BEFORE_VOWEL = re.compile(r"\ba (?=\[?(?!uni|use|one|eu)(?:[aeiou]|8|1[18](?!\d)))", re.IGNORECASE)


@cache
def load(name: str) -> dict[str, Any]:
    """The data file called `name`."""
    return tomllib.loads((files(__package__) / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def fill(rng: Random, template: str, slots: Mapping[str, str] | None = None) -> str:
    """One wording of `template`."""

    def value(slot: re.Match[str]) -> str:
        low, high, step, name = slot.groups()
        if not name:
            return str(rng.randint(int(low), int(high)) * int(step or 1))
        return slots[name] if slots and name in slots else fill(rng, f"<{load('words')[name]}>")

    while _CHOICE.search(template):
        template = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), template)
    return _SLOT.sub(value, template)


def distinct(rng: Random, template: str, count: int) -> list[str]:
    """`count` wordings of `template`, none of which contains another."""
    found: list[str] = []
    for _ in range(1000):
        text = fill(rng, template)
        if not any(text in other or other in text for other in found):
            found.append(text)
        if len(found) == count:
            return found
    raise ValueError(f"{template!r} has fewer than {count} wordings.")


def listing(rng: Random, items: Sequence[str], conjunction: str = "and") -> str:
    """`items` as "A, B and C"."""
    if len(items) == 1:
        return items[0]
    comma = "," if len(items) > 2 and rng.random() < 0.6 else ""
    return f"{', '.join(items[:-1])}{comma} {conjunction} {items[-1]}"


def sentence(text: str) -> str:
    """`text` with a capital, a full stop and "an" before vowels."""
    text = _ARTICLE_BEFORE_VOWEL.sub(lambda article: article[0][0] + "n ", " ".join(text.split()))
    text = re.sub(r"\w", lambda letter: letter[0].upper(), text, count=1)
    return text if text.endswith(".") else text + "."


def unmarked(text: str) -> str:
    """`text` without the brackets that mark words."""
    return text.replace("[", "").replace("]", "")


def passages(rng: Random, *versions: Sequence[str]) -> list[str | list[str]]:
    """Each version of some statements as evidence, all in the same random order and shape."""
    order = rng.sample(range(len(versions[0])), len(versions[0]))
    texts = [[sentence(unmarked(version[place])) for place in order] for version in versions]
    as_list = rng.random() < 0.5
    return [text if as_list else " ".join(text) for text in texts]
