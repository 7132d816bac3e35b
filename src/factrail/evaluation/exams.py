"""Reading an exam: Aristo's and ARC's JSON Lines, their Hugging Face layout, or a table with a column a choice."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from factrail.answering.solvers.question import Question
from factrail.errors import InputError
from factrail.files.cells import parse_literal
from factrail.files.fields import ID, Field, parse_any, parse_name, parse_text
from factrail.files.rows import Row, read_rows

_CHOICE_COLUMN = re.compile(r"(?:choice|option|answer|opt|op)?[\W_]*([a-z]|\d{1,2})\W*", re.IGNORECASE)
_NUMBERS = [str(number) for number in range(100)]
_INLINE_LABEL = re.compile(r"(?:^|\s)\(([A-Z]|\d)\)\s")
_KEY_AS_LABEL = re.compile(r"(?:(?:choice|option)[\W_]*)?\(?(\w+?)(?:\.0)?[.)]?", re.IGNORECASE)
QUESTION_ID = Field("id", (*ID.aliases, "question_id"), required=False, parse=ID.parse)
_FIELDS = (
    QUESTION_ID,
    Field("question", ("stem", "question_stem", "question_text"), parse=parse_any, nested=True),
    Field("choices", ("options", "question_choices", "choices_text"), required=False, parse=parse_any, nested=True),
    Field("choices_label", required=False, parse=parse_any, nested=True),
    Field("answer_key", ("answer", "key", "correct", "correct_answer", "label"), parse=parse_name),
)


class ExamQuestion(NamedTuple):
    """A question, and the label of its right choice."""

    id: str
    question: Question
    answer_key: str


def read_exam(path: str | Path, columns: Mapping[str, str] | None = None) -> list[ExamQuestion]:
    """Every question of the file. One that cannot be read is an error that names its row."""
    names = dict.fromkeys(name for row in read_rows(path, _FIELDS, columns) for name in row.original)
    labelled = _choice_columns((name for name in names if name not in (columns or {}).values()), path)
    fields = [Field(column, required=False) for column in labelled]
    rows = list(read_rows(path, [*_FIELDS, *fields], columns))
    counts_from_zero = any(row["answer_key"] == "0" for row in rows)
    questions = []
    for row in rows:
        try:
            question = _question(row, labelled)
            key = label_named(row["answer_key"], question, counts_from_zero)
            questions.append(ExamQuestion(str(row.id), question, key))
        except InputError as error:
            raise type(error)(f"{row.place}: {error}") from None
    return questions


def _choice_columns(columns: Iterable[str], path: str | Path) -> dict[str, str]:
    """The label of each column in a run such as A, B, C or Option 1, Option 2. A column X is then no choice."""
    labels = {name: match[1].upper() for name in columns if (match := _CHOICE_COLUMN.fullmatch(name))}
    for series in (ascii_uppercase, _NUMBERS, _NUMBERS[1:]):
        run: dict[str, str] = {}
        for label, following in pairwise(series):
            names = [name for name in labels if labels[name] == label]
            if len(names) > 1:
                raise InputError(f"{path}: both {names[0]} and {names[1]} could be choice {label}. Rename one.")
            if not names:
                if len(run) > 1 and following in labels.values():
                    raise InputError(f"{path} has a column for choice {following}, but none for {label}. Rename it.")
                break
            run[names[0]] = label
        if len(run) > 1:
            return run
    return {}


def _question(row: Row, labelled: Mapping[str, str]) -> Question:
    stem, choices = row["question"], row["choices"]
    if isinstance(stem, dict):
        choices, stem = stem.get("choices", choices), stem.get("stem")
    if row["choices_label"]:
        choices = {"label": row["choices_label"], "text": choices}
    if choices is None and labelled:
        choices = [(label, row[column]) for column, label in labelled.items() if row[column] is not None]
    if choices is None and isinstance(stem, str):
        stem, choices = _split_inline(stem)
    return Question(stem, _listed(choices))


def _split_inline(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The stem and the choices of "stem (A) one (B) other", as ARC's CSV files have them."""
    marks = list(_INLINE_LABEL.finditer(text))
    first = max((place for place, mark in enumerate(marks) if mark[1] in "A1"), default=len(marks))
    run = marks[first : first + 1]
    for mark in marks[first + 1 :]:
        if ord(mark[1]) == ord(run[-1][1]) + 1:
            run.append(mark)
    if not run:
        raise InputError("It has no choices. Give each a column (A, B, C...), or a list of them in `choices`.")
    ends = [*(mark.start() for mark in run[1:]), len(text)]
    return text[: run[0].start()], [
        (mark[1], text[mark.end() : end].strip()) for mark, end in zip(run, ends, strict=True)
    ]


def _listed(choices: Any) -> Any:
    match choices:
        case {"label": list(labels), "text": list(texts)}:
            if len(labels) != len(texts):
                raise InputError(f"Its choices have {len(labels)} labels and {len(texts)} texts.")
            return list(zip(labels, texts, strict=True))
        case dict():
            return list(zip(choices, _listed(list(choices.values())), strict=True))
        case list():
            return [parse_text(choice) if isinstance(choice, int | float) else choice for choice in choices]
        case str() if isinstance(numbers := parse_literal(choices), list):
            return _listed(numbers)
    return choices


def label_named(given: str, question: Question, counts_from_zero: bool = False, what: str = "answer key") -> str:
    """The label that `given` names: by itself, by its choice's place counted from 0, or by its choice's text."""
    labels, plain = question.labels, _KEY_AS_LABEL.fullmatch(given)
    if given in labels:
        if counts_from_zero and labels[0] == "1":
            raise InputError(f"Its answer key {given} could count from 1, as its choices do, or from 0, as a key does.")
        return given
    if plain and (same := _only([label for label in labels if label.casefold() == plain[1].casefold()])):
        return same
    by_text = _only([label for label, text in question.choices if _folded(text) == _folded(given)])
    if counts_from_zero and given in map(str, range(len(labels))):
        if by_text not in (None, labels[int(given)]):
            raise InputError(f"Its answer key {given} could be a choice's place or its text. Give the label instead.")
        return labels[int(given)]
    if by_text is None:
        raise InputError(f"Its {what} {given[:40]!r} is none of its labels ({', '.join(labels)}).")
    return by_text


def _only(labels: Sequence[str]) -> str | None:
    return labels[0] if len(labels) == 1 else None


def _folded(text: str) -> str:
    return text.strip().rstrip(".").casefold()
