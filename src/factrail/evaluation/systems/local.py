"""Checkers that run in this process: ours, its bare entailment model, and a word-overlap baseline."""

from collections.abc import Mapping, Sequence
from typing import Any

from factrail.evaluation.systems.outputs import (
    THREE_LABELS,
    from_probabilities,
    from_score,
    from_verdict,
    passages,
    usable_threshold,
)
from factrail.evaluation.types import Item, Output, System
from factrail.execution.cpus import usable_cpus
from factrail.models.protocols import Pair
from factrail.text.words import content_terms


def open_checker(**options: Any) -> System:
    """The whole checker. `options` go to `Checker` as they are."""
    from factrail.checking.checker import Checker
    from factrail.checking.profile import Profile

    if isinstance(options.get("profile"), Mapping):  # As a run stores one that had no file.
        options["profile"] = Profile(**options["profile"])
    checker = Checker(**options)

    def ask(item: Item) -> Output:
        return from_verdict(checker.check(**item.inputs).to_dict())

    settings = {"system": "checker", **checker.settings}
    return System(f"checker ({checker.settings['model']})", settings, ask, checker.threads)


def open_model(
    model: str | None = None,
    threshold: float | None = None,
    threads: int | None = None,
    labels: Sequence[str] | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
) -> System:
    """The model alone, on the whole evidence and answer. As in papers, its likeliest label decides by default."""
    from factrail.models.load import DEFAULT_MODEL, load_nli_model

    usable_threshold(threshold)
    nli_model = load_nli_model(
        model or DEFAULT_MODEL,
        threads=threads,
        labels=labels,
        trust_remote_code=trust_remote_code,
        allow_pickle=allow_pickle,
    )

    def ask(item: Item) -> Output:
        (prediction,) = nli_model.judge([Pair("\n".join(passages(item.inputs["evidence"])), item.inputs["answer"])])
        output = from_probabilities({name: getattr(prediction, name) for name in THREE_LABELS}, threshold)
        is_two_way = prediction.contradiction == 0 and output.get("label") == "neutral"
        return {**output, "label": "non-entailment"} if is_two_way else output

    settings = {"system": "model", "model": nli_model.name, "revision": nli_model.revision, "threshold": threshold}
    return System(f"bare model ({nli_model.name})", settings, ask, threads or usable_cpus())


def open_overlap(threshold: float | None = None) -> System:
    """Scores an answer by the share of its content words that the evidence has."""
    floor = usable_threshold(threshold)

    def ask(item: Item) -> Output:
        claimed = content_terms(item.inputs["answer"])
        known = content_terms("\n".join(passages(item.inputs["evidence"])))
        return from_score(len(claimed & known) / len(claimed) if claimed else 1.0, floor)

    return System("word overlap", {"system": "overlap", "threshold": floor}, ask)
