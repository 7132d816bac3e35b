"""The columns and the labels of NLI files, such as HANS, MNLI and SNLI."""

import reprlib
from typing import Any

from factrail.files.fields import Field, parse_name

NLI_LABELS = ("entailment", "non-entailment", "neutral", "contradiction")
NO_MAJORITY = "-"
BREAKDOWNS = ("heuristic", "subcase", "template", "genre")


def parse_nli_label(value: Any) -> str:
    """One of `NLI_LABELS`, however its case and its hyphen are written."""
    label = str(value).strip().lower().replace("_", "-").replace(" ", "-").replace("not-", "non-")
    if label not in NLI_LABELS:
        raise ValueError(f"must be {', '.join(NLI_LABELS[:-1])} or {NLI_LABELS[-1]}, not {reprlib.repr(value)}")
    return label


def _parse_gold(value: Any) -> str:
    return NO_MAJORITY if value == NO_MAJORITY else parse_nli_label(value)


PAIR_ID = Field("id", ("pairID", "uid"), required=False, parse=parse_name)
PAIR_FIELDS = (
    PAIR_ID,
    Field("premise", ("sentence1",)),
    Field("hypothesis", ("sentence2",)),
    Field("gold_label", ("label",), parse=_parse_gold),
    *(Field(name, required=False, parse=parse_name) for name in BREAKDOWNS),
)
