"""Changing stretches of an answer, so that the result is still tidy text, or still JSON."""

import json
import re
from bisect import bisect_left
from itertools import count

from factrail.checking.markup import find_records
from factrail.text.records import Field
from factrail.text.spans import Span, replaced

_PRIVATE_USE = 0xE000


def without(answer: str, cuts: list[Span], kept: list[Span]) -> str:
    """`answer` less the claims at `cuts`. In JSON, a value that has none of the claims at `kept` becomes null."""
    values: dict[Span, str] = {}
    in_prose = set(cuts)
    for field in (field for record in find_records(answer, max_depth=len(answer)) for field in record.fields):
        if inside := _inside(field, cuts):
            values[field.value_start, field.end] = _rest(field, inside) if _inside(field, kept) else "null"
            in_prose.difference_update(inside)
    return _edited(answer, [*in_prose], values)


def with_marks(answer: str, claims: list[Span], mark: str) -> str:
    """`answer` with `mark` after each of the `claims`. In JSON it goes inside the value, which becomes a string."""
    edits: list[tuple[Span, str]] = []
    in_prose = set(claims)
    for field in (field for record in find_records(answer, max_depth=len(answer)) for field in record.fields):
        if inside := _inside(field, claims):
            edits.append(((field.value_start, field.end), json.dumps(field.value.text + mark, ensure_ascii=False)))
            in_prose.difference_update(inside)
    # A table's row keeps its last bar at its end.
    ends = (start + len(answer[start:end].rstrip("| \t")) for start, end in in_prose)
    return replaced(answer, [*edits, *(((end, end), mark) for end in ends)])


def _inside(field: Field, spans: list[Span]) -> list[Span]:
    return spans[bisect_left(spans, (field.start,)) : bisect_left(spans, (field.end,))]


def _rest(field: Field, cuts: list[Span]) -> str:
    origins = field.value.origins
    in_value = [(bisect_left(origins, start), bisect_left(origins, end)) for start, end in cuts]
    return json.dumps(_edited(field.value.text, in_value, {}), ensure_ascii=False)


def _edited(text: str, cuts: list[Span], replacements: dict[Span, str]) -> str:
    """The bullets and lines that the cuts leave empty go too."""
    used = set(text).union(*replacements.values())
    mark = next(character for character in map(chr, count(_PRIVATE_USE)) if character not in used)
    # Emphasis that began or ended inside a cut must not lose its other half.
    edits = {cut: "**" * (text.count("**", *cut) % 2) + mark for cut in cuts} | replacements
    text = replaced(text, edits.items()).replace(f"**{mark}**", mark).replace(f"****{mark}", mark)
    text = re.sub(rf"{mark}(?:[ \t]*+{mark})++", mark, text).replace(f"<li>{mark}</li>", mark)
    text = _with_tables_whole(text, mark)
    emptied_line = rf"(?m)^[ \t>]*(?:(?:[-*+•]|#+|\d+[.)])[ \t]+(?:\[[ xX]\][ \t]+)?)?(?:{mark}[ \t]*)+(?:\r?\n|\Z)"
    cut_in_line = rf"(?m)[ \t](?:{mark}[ \t]*)+(?=\r?$)|{mark}[ \t,;]*"
    text = re.sub(cut_in_line, "", re.sub(emptied_line, "", text))
    return re.sub(r"(\r?\n){3,}", r"\1\1", text).strip()


def _with_tables_whole(text: str, mark: str) -> str:
    """A table whose header is cut gets a blank one. If no row is left either, its rule goes too."""

    def fixed(table: re.Match[str]) -> str:
        if not table["kept"]:
            return table["indent"] + mark + table["cut"]
        blank = "|" + " |" * len(re.findall(r"-+", table["rule"]))
        return table[0].replace(mark, blank, 1)

    rule = r"\r?\n[ \t>]*+(?P<rule>(?=[^\n]*\|)[|:-][|: \t-]*+)(?![^\r\n])"
    rows = rf"(?P<cut>(?:\r?\n[ \t>]*+{mark}[ \t]*+)*+)(?=(?P<kept>\r?\n[^\n]*\|)?)"
    return re.sub(rf"(?m)^(?P<indent>[ \t>]*+){mark}[ \t]*+{rule}{rows}", fixed, text)
