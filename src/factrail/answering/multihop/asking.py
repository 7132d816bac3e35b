"""`factrail.ask`."""

import os
import re
from dataclasses import replace
from typing import Literal

from factrail.answering.multihop.answer import Answer
from factrail.answering.multihop.chain import graph_search
from factrail.answering.multihop.generation import generate
from factrail.answering.multihop.kinds import is_yes_or_no, offers_alternatives, unsupported_kind
from factrail.answering.multihop.mello import mello, mello_examples
from factrail.answering.multihop.models import Models
from factrail.answering.multihop.reading import read, yes_or_no
from factrail.answering.multihop.routing import keeps_to_short_facts
from factrail.checking.checker import Checker
from factrail.errors import InputError, LimitError
from factrail.knowledge.base import KnowledgeBase
from factrail.models.generators import Generator
from factrail.models.protocols import Reader, Reranker
from factrail.text.quantities import find_quantities

_MAX_QUESTION_CHARS = 1000
_NOT_FOUND = "The facts do not say."


def ask(
    question: str,
    kb: KnowledgeBase,
    llm: Generator | None = None,
    *,
    method: Literal["auto", "chain", "mello"] = "auto",
    prompts: str | os.PathLike[str] | None = None,
    entailment_check: bool = False,
    checker: Checker | None = None,
    reranker: Reranker | None = None,
    reader: Reader | None = None,
) -> Answer:
    """Answer a question of one hop or several from the facts of `kb`.

    Args:
        question: One that a few words, or yes or no, can answer.
        kb: Its current facts are used, so the answer follows every correction.
        llm: A model from `load_generator`. It writes the answer from the retrieved facts, in the reader's place.
        method: `auto` follows short facts by graph search, and reads the rest. `chain` is graph search alone, which
            asks `llm` for the hops that `kb` lacks. `mello` is the loop of the MQuAKE paper.
        prompts: For `mello`, a file of worked examples, or the folder of MQuAKE's own prompts.
        entailment_check: For `mello`, let the entailment model say whether a fact contradicts the LLM.
        checker: It has the last word on an answer. The default is that of `check`.
        reranker: Has `rank(question, passages)`, which gives a score for each passage.
        reader: Has `read(question, passages)`, which gives the start, end and margin of an answer in each.
    """
    _validate(question, kb, llm, checker, reranker, reader)
    check_method(method, llm is not None, prompts, entailment_check)
    models = Models(checker, reranker, reader)
    if llm and method == "mello":
        answer = mello(question, kb, llm, mello_examples(prompts), models.nli_model if entailment_check else None)
        return answer if answer else replace(answer, reason="The LLM reached no final answer.")
    if is_yes_or_no(question) and not offers_alternatives(question, models.embedder):
        answer = yes_or_no(question, kb, models)
        return answer if answer else replace(answer, reason=_NOT_FOUND)
    answer = (
        graph_search(question, kb, models, llm) if method == "chain" else _search_then_read(question, kb, models, llm)
    )
    return answer if answer.reason or (answer and (llm or method == "chain")) else _by_kind(answer, models)


def _by_kind(answer: Answer, models: Models) -> Answer:
    """Give the reason for no answer, and withhold an answer to a kind of question that it cannot fit."""
    question = answer.question
    kind, reason = unsupported_kind(question, models.embedder) or (None, None)
    # A fact may state a count, or what is not so. A choice between two things would be the reader's guess.
    if answer.answer and kind != "comparison" and (kind != "count" or find_quantities(answer.answer)):
        return answer
    if kind:
        return Answer(question, None, unsupported_kind=kind, reason=reason)
    return replace(answer, reason=_NOT_FOUND)


def _search_then_read(question: str, kb: KnowledgeBase, models: Models, llm: Generator | None) -> Answer:
    """Graph search has the first try, and counts if it kept to short facts. With no answer, the hops made are shown."""
    searched = graph_search(question, kb, models)
    counts = keeps_to_short_facts(searched)
    if counts and searched:
        return searched
    found = generate(question, kb, models, llm) if llm else read(question, kb, models)
    return searched if counts and not (found.hops or found.reason) else found


def _validate(question: object, kb: object, llm: object, checker: object, reranker: object, reader: object) -> None:
    if not isinstance(question, str) or not re.search(r"\w", question) or re.search(r"[\ud800-\udfff]", question):
        raise InputError(f"The question must be text with a word in it, not {question!r}.")
    if len(question) > _MAX_QUESTION_CHARS:
        raise LimitError(f"The question is longer than the limit of {_MAX_QUESTION_CHARS:,} characters. Shorten it.")
    if not isinstance(kb, KnowledgeBase):
        raise InputError(f"kb must be a KnowledgeBase, not {kb!r}. Open one with factrail.KnowledgeBase(folder).")
    if llm is not None and not hasattr(llm, "reply"):
        raise InputError(f"llm must be a model from load_generator, not {llm!r}.")
    if not isinstance(checker, Checker | None):
        raise InputError(f"checker must be a Checker, not {checker!r}.")
    for name, model, call in (("reranker", reranker, "rank"), ("reader", reader, "read")):
        if model is not None and not hasattr(model, call):
            raise InputError(f"{name} must be a model with a {call} method, not {model!r}.")


def check_method(method: str, has_llm: bool, prompts: object, entailment_check: bool) -> None:
    """Refuse a method that lacks what it needs, or is given what it would ignore."""
    if method not in ("auto", "chain", "mello"):
        raise InputError(f"--method is auto, chain or mello, not {method!r}.")
    if method == "mello" and not has_llm:
        raise InputError("--method mello needs an LLM. Name one with --llm and --model-name.")
    if method != "mello" and (prompts or entailment_check):
        raise InputError(f"--{'prompts' if prompts else 'entailment-check'} does not apply to --method {method}.")
