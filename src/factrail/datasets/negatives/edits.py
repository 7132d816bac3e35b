"""The replacements that rules propose, and the difference between an answer and its negative."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from factrail.text.spans import Span

_ARTICLE = re.compile(r"\b(an?) $", re.IGNORECASE)
_VOWEL_SOUND = re.compile(r"(?!uni(?!mp)|us[eu]|ura|ukr|uga|uta|eu|one\b)[aeiou]|hour|honest|8|1[18]\b", re.IGNORECASE)
TOKEN = re.compile(r"\w+(?:['’.,&-]\w+)*|[$€£%°]")


class Replacement(NamedTuple):
    """Put `new` in the place of the characters from `start` to `end`."""

    start: int
    end: int
    new: str


def apply_replacement(text: str, edit: Replacement) -> tuple[str, int]:
    """The changed text, with "a" or "an" before the change corrected, and where the new words start in it."""
    before = text[: edit.start]
    article = _ARTICLE.search(before, max(len(before) - 3, 0))
    # A capital A inside a sentence is a letter, as in "vitamin A".
    if article and edit.new[:1].isalnum() and (article[1].islower() or not article.start()):
        before = before[: article.start() + 1] + ("n " if _VOWEL_SOUND.match(edit.new) else " ")
    return before + edit.new + text[edit.end :], len(before)


def cased_like(old: str, new: str) -> str:
    """`new` in lower case if `old` is, and with a capital if `old` has one."""
    if old.islower():
        return new.lower()
    return new[:1].upper() + new[1:] if old[:1].isupper() else new


def replacing(match: re.Match[str], new: str, group: int | str = 0) -> Replacement:
    """The replacement that puts `new`, in the same case, in the place of a match."""
    return Replacement(*match.span(group), cased_like(match[group], new))


class WordDiff(NamedTuple):
    """The words from the first difference to the last, before and after, and how many went and came."""

    old: str
    new: str
    start: int
    """Where `new` is in the changed text."""
    gone: int
    come: int


def word_diff(before: str, after: str) -> WordDiff | None:
    """The difference in words, or None if there is none but in case, spacing and punctuation."""
    old, new = list(TOKEN.finditer(before)), list(TOKEN.finditer(after))
    old_words, new_words = ([token[0].lower() for token in tokens] for tokens in (old, new))
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    blocks = [block for tag, *block in matcher.get_opcodes() if tag != "equal"]
    if not blocks:
        return None
    gone, come = (sum(block[side + 1] - block[side] for block in blocks) for side in (0, 2))
    start, end = _span(new, blocks[0][2], blocks[-1][3])
    return WordDiff(before[slice(*_span(old, blocks[0][0], blocks[-1][1]))], after[start:end], start, gone, come)


def changed_words(before: str, after: str) -> Span:
    """Where `after` differs from `before`. Where words were only removed, the word before the gap stands for them."""
    change = word_diff(before, after)
    if change and change.new:
        return change.start, change.start + len(change.new)
    tokens = list(TOKEN.finditer(after))
    return next((token for token in reversed(tokens) if change and token.start() < change.start), tokens[0]).span()


def _span(tokens: list[re.Match[str]], first: int, last: int) -> Span:
    if first < last:
        return tokens[first].start(), tokens[last - 1].end()
    place = tokens[first].start() if first < len(tokens) else tokens[-1].end() if tokens else 0
    return place, place
