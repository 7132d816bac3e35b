"""What the text of a cell stands for: a spreadsheet's error, or a list or an object that was kept as text."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from factrail.errors import InputError, LimitError
from factrail.files.json_text import parse_values

NOT_CALCULATED = "#UNCALCULATED!"
"""Stands for a formula that was saved without its result."""

FORMULA = re.compile(r"'*+(?:[\t\r]|\s*[=+\-@＝＋－＠])")
"""The start of a text that a spreadsheet would compute, were it not for any apostrophes before it."""

_ERRORS = {"#CALC!", "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"}
_LONGEST_IN_EXCEL = 32_767
_STRING = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_CALL = r"\b(?:array|np\.\w++)\("
# Not any bracket: "[12]" is a reference, and ("so to speak") an aside.
_OPENING = re.compile(rf"""\s*(?:\[\s*(?:[\]\['"{{(]|(?:null|None|nan)\b|{_CALL})|\{{\s*['"}}]|\((?:{_STRING}),)""")
_TOKEN = re.compile(rf"{_STRING}|{_CALL}|,\s*+dtype=[\w'<>|]++|[\w.+-]++|\S")
_ELIDED = re.compile(rf"\[(?:(?:{_STRING})\s+){{3}}\.\.\.(?:\s+(?:{_STRING})){{3}}\]")
_ESCAPE = re.compile(r"""(\\[\\'"abfnrtvxuUN0-3])|\\""")
_WORDS = {"nan": "null", "None": "null", "True": "true", "False": "false"}


def cell_fault(text: str) -> str | None:
    """Why the cell does not hold what was meant, as the rest of a sentence."""
    if text == NOT_CALCULATED:
        return "is a formula with no saved result. Open the file in a spreadsheet and save it"
    if text in _ERRORS:
        return f"is the spreadsheet error {text}"
    if len(text) == _LONGEST_IN_EXCEL:
        return f"has exactly {len(text):,} characters, where Excel cuts a cell short. Keep long texts in JSON Lines"
    if _ELIDED.fullmatch(text):
        return 'is a list that NumPy cut short with "...". Save the rows as JSON Lines'
    return None


def parse_cell(text: str) -> Any:
    """The list or object that `text` spells, or `text` itself if it could as well be prose."""
    return parse_literal(text) if _OPENING.match(text) else text


def parse_literal(text: str) -> Any:
    """The list or object that `text` spells in JSON, Python or NumPy, or `text` itself if it spells none."""
    if not text.rstrip().endswith(("]", "}", ")")):
        return text
    for is_json in True, False:
        try:
            (value,) = parse_values(text if is_json else " ".join(_json_tokens(text)))
        except LimitError:
            raise
        except (InputError, ValueError, SyntaxError):
            continue
        return value
    return text


def _json_tokens(python: str) -> Iterator[str]:
    """Token by token, because NumPy writes no commas between items, and Python would join 'a' 'b' into one."""
    previous = "["
    for token in _without_parentheses(python):
        if previous not in "[{,:" and token not in "]},:":
            yield ","
        yield _json_string(token) if token[0] in "'\"" else _WORDS.get(token, token)
        previous = token


def _json_string(python: str) -> str:
    # A backslash that escapes nothing, as in C:\data, would make Python print a warning.
    return json.dumps(ast.literal_eval(_ESCAPE.sub(lambda escape: escape[1] or "\\\\", python)))


def _without_parentheses(python: str) -> Iterator[str]:
    """The tokens, with a tuple as a list, and `array([1], dtype=int8)` or `np.str_('a')` as what it wraps."""
    closers: list[list[str]] = []
    for match in _TOKEN.finditer(python):
        token = match[0]
        if token.endswith("("):
            is_tuple = token == "("
            closers.append(["]"] * is_tuple)
            yield from ["["] * is_tuple
        elif token == ")" and closers:
            yield from closers.pop()
        elif token == "," or not token.startswith(","):
            yield token
