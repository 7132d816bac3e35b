"""Reading the cases of MQuAKE's files."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from factrail.errors import InputError
from factrail.evaluation.data_files import DataRow, read_data
from factrail.evaluation.types import Plan
from factrail.files.fields import Field, parse_name


class Rewrite(NamedTuple):
    subject: str
    prompt: str
    target: str
    old_target: str

    @property
    def cloze(self) -> str:
        return self.prompt.replace("{}", self.subject)


class SingleHop(NamedTuple):
    question: str
    cloze: str
    answers: list[str]
    """The answer, then its aliases."""
    triple: tuple[str, ...]
    """The ids of its subject, relation and answer."""


@dataclass(frozen=True, slots=True)
class Case:
    """Three wordings of one question, with its answers and hops before and after the case's edits."""

    id: str
    rewrites: list[Rewrite]
    edit_triples: list[tuple[str, ...]]
    questions: list[str]
    old_answers: list[str]
    new_answers: list[str]
    old_hops: list[SingleHop]
    new_hops: list[SingleHop]


def _parse_list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError(f"must be a list, not {type(value).__name__}")
    return value


CASE_ID = Field("id", ("case_id",), required=False, parse=parse_name)
_FIELDS = (
    CASE_ID,
    *(Field(name) for name in ("answer", "new_answer")),
    *(
        Field(name, parse=_parse_list, nested=True)
        for name in ("requested_rewrite", "questions", "single_hops", "new_single_hops")
    ),
    *(
        Field(name, required=False, parse=_parse_list, nested=True)
        for name in ("answer_alias", "new_answer_alias", "answer_extended")
    ),
    Field("orig", parse=lambda value: value, nested=True),
)


def read_cases(plan: Plan) -> list[Case]:
    """The cases of the plan's files."""
    cases = []
    for data in read_data(plan, _FIELDS):
        try:
            cases.append(_case(data))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{data.row.place} is not a case of MQuAKE: {cause}.") from None
    return cases


def _case(data: DataRow) -> Case:
    row, triples = data.row, data.row["orig"]
    rewrites = [
        Rewrite(*_texts([each["subject"], each["prompt"], each["target_new"]["str"], each["target_true"]["str"]]))
        for each in row["requested_rewrite"]
    ]
    if not all("{}" in rewrite.prompt for rewrite in rewrites):
        raise ValueError("an edit's prompt has no {} for its subject")
    return Case(
        data.id,
        rewrites,
        [tuple(_texts(triple)) for triple in triples["edit_triples"]],
        _texts(row["questions"]),
        [row["answer"], *map(str, row["answer_alias"] or []), *map(str, row["answer_extended"] or [])],
        [row["new_answer"], *map(str, row["new_answer_alias"] or [])],
        _hops(row["single_hops"], triples["triples"]),
        _hops(row["new_single_hops"], triples["new_triples"]),
    )


def _hops(hops: list[Any], triples: list[Any]) -> list[SingleHop]:
    if len(hops) != len(triples):
        raise ValueError(f"it has {len(hops)} hops and {len(triples)} triples")
    return [
        SingleHop(hop["question"], hop["cloze"], [hop["answer"], *hop.get("answer_alias", [])], tuple(_texts(triple)))
        for hop, triple in zip(hops, triples, strict=True)
    ]


def _texts(values: list[Any]) -> list[str]:
    if not values or not all(isinstance(value, str) and value.strip() for value in values):
        raise ValueError(f"{values!r} should be texts, none of them empty")
    return values
