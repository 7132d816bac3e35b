"""Telling a table's header from a first row of data, which would be lost, and would name the columns wrongly."""

import logging
import re
from pathlib import Path

from factrail.errors import InputError, one_line
from factrail.knowledge.ingest.documents import ID_HEADERS
from factrail.text.lexicon import word_list
from factrail.text.records import key_in_words
from factrail.text.words import is_verb, lower_words

_log = logging.getLogger(__name__)

# The header and the first rows of a table, as `read_document` writes it.
_TABLE = re.compile(r"^(\|.*\|)\n\|(?: --- \|)+$((?:\n\|.*\|){0,200})", re.MULTILINE)
_ADVICE = "such as subject,relation,object or text"


def require_headers(path: Path, tables: str) -> None:
    """Refuse a table whose first row looks like data, and warn of one whose first row may be."""
    for table in _TABLE.finditer(tables):
        names, *rows = (line[2:-2].split(" | ") for line in (table[1] + table[2]).split("\n"))
        is_usual = _has_usual_name(names)
        if datum := _datum(names, rows) or (not is_usual and _relation(names, rows)):
            raise InputError(
                f"{path} seems to have no header row: {datum!r} would be a column's name. Add one, {_ADVICE}. "
                "If it has one, pass --format documents."
            )
        if not is_usual:
            _log.warning(
                "warning: the first row of %s (%s) was taken for its header. If it is data, add a header row, %s, "
                "and add the file again.",
                one_line(path),
                one_line(", ".join(filter(None, names))[:80]),
                _ADVICE,
            )


def _datum(names: list[str], rows: list[list[str]]) -> str | None:
    """A column's name is no sentence or prompt, and does not stand in the column again."""
    for name, *cells in zip(names, *rows, strict=False):
        if name and (name in cells or "{}" in name or (name.endswith(".") and name.count(" ") > 1)):
            return str(name)
    return None


def _relation(names: list[str], rows: list[list[str]]) -> str | None:
    """The first row's second cell, if that row is a triple as most of the others are."""
    is_like_the_rest = 2 * sum(map(_is_triple, rows)) >= len(rows)
    return names[1] if _is_triple(names) and is_like_the_rest else None


def _is_triple(cells: list[str]) -> bool:
    """Whether the second of three cells or more is a verb, or a common noun after a name."""
    if len(cells) < 3 or not (words := lower_words(key_in_words(cells[1]))) or not words[0].isalpha():
        return False
    is_noun = not cells[0][:1].islower() and not cells[0].isupper() and (cells[1][0].islower() or cells[1].isupper())
    return is_noun or is_verb(words[0]) or words[-1] in word_list("prepositions")


def _has_usual_name(names: list[str]) -> bool:
    """A triple's relation may be a usual name of a column, so the second of three does not count."""
    telling = [names[0], *names[2:]] if len(names) > 2 else names
    spelled = ({word.removesuffix("s") for word in lower_words(key_in_words(name))} for name in telling)
    usual = {word.removesuffix("s") for word in word_list("column_names")}
    return names[0].lower() in ID_HEADERS or any(words and words <= usual for words in spelled)
