"""MQuAKE's metrics. Each is over cases, and a case in error is wrong in all of them."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from factrail.evaluation.editing.probing import Reply
from factrail.evaluation.intervals import Statistic
from factrail.evaluation.metrics import Metric, accuracy, rate, ratio
from factrail.evaluation.types import Item, Output, Result


def score_case(item: Item, output: Output) -> float:
    """A case is right if any of its questions is."""
    return float(any(_is_right(reply, item.expected["answers"]) for reply in output["answers"]))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip(' ."“”')


def _is_right(reply: Reply, golds: Sequence[str]) -> bool:
    """Equal but for case, quotes and a full stop. A model that completes a sentence may go on after the answer."""
    answer = _plain(reply["answer"] or "")
    if reply.get("is_completion"):
        return any(re.match(rf"(?:the )?{re.escape(_plain(gold))}(?!\w)", answer) for gold in golds if _plain(gold))
    return bool(answer) and answer in map(_plain, golds)


def _all_right(kind: str) -> Callable[[Result], float]:
    return lambda result: all(map(_is_right, result.output[kind], result.item.expected[kind]))


def _share_of_questions(test: Callable[[Reply, Sequence[str]], bool]) -> Callable[[Result], float]:
    return lambda result: fmean(test(reply, result.item.expected["answers"]) for reply in result.output["answers"])


def _follows_chain(reply: Reply, hops: Sequence[Sequence[str]]) -> bool:
    if "thoughts" in reply:
        in_order = ".*".join(f"(?<!\\w)(?:{'|'.join(re.escape(_plain(gold)) for gold in hop)})(?!\\w)" for hop in hops)
        return bool(re.search(in_order, _plain(reply["thoughts"]))) and _is_right(reply, hops[-1])
    made = reply.get("hops", [])
    return len(made) == len(hops) and all(map(_is_right, made, hops)) and _is_right(reply, hops[-1])


def _whole_chain(result: Result) -> float:
    replies = [*result.output["answers"], *result.output.get("thoughts", [])]
    return any(_follows_chain(reply, result.item.expected["single_hops"]) for reply in replies)


def _where(applies: Callable[[Output], object], outcome: Callable[[Result], float], in_error: float = 0.0) -> Metric:
    """The mean of `outcome`, if any output is of a kind that it applies to."""

    def metric(results: Sequence[Result]) -> Statistic | None:
        if not any(applies(result.output) for result in results if not result.error):
            return None
        return rate(lambda result: in_error if result.error else outcome(result))(results)

    return metric


def _edit_accuracy(results: Sequence[Result]) -> Statistic | None:
    """Over edits, as in the paper, so that a case with more of them counts for more."""
    if not any(result.output.get("clozes") for result in results):
        return None
    right = [sum(map(_is_right, result.output.get("clozes", []), result.item.expected["clozes"])) for result in results]
    counts = [len(result.item.expected["clozes"]) for result in results]
    return Statistic(ratio(np.array(right, float), np.array(counts, float)), sum(counts), trials=len(results))


METRICS = {
    "accuracy": accuracy,
    "question_accuracy": _where(bool, _share_of_questions(_is_right)),
    "wrong_rate": _where(
        bool, _share_of_questions(lambda reply, golds: bool(reply["answer"]) and not _is_right(reply, golds)), 1.0
    ),
    "abstention_rate": _where(bool, _share_of_questions(lambda reply, _: not reply["answer"])),
    "chain_of_thought_accuracy": _where(
        lambda output: output.get("thoughts"),
        lambda result: score_case(result.item, {"answers": result.output["thoughts"]}),
    ),
    "whole_chain_accuracy": _where(
        lambda output: output.get("thoughts") or any("hops" in reply for reply in output["answers"]), _whole_chain
    ),
    "edit_accuracy": _edit_accuracy,
    "instance_accuracy": _where(lambda output: output["single_hops"], _all_right("single_hops")),
}
