"""What a knowledge editor is given and must offer, and the editors that `--method` names."""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

from factrail.answering.multihop import asking
from factrail.answering.multihop.answer import Answer
from factrail.answering.multihop.features import weights
from factrail.answering.multihop.mello import mello_examples
from factrail.errors import InputError
from factrail.evaluation.systems.llm import LLM_OPTIONS, open_generator
from factrail.fingerprints import fingerprint_of
from factrail.knowledge.base import KnowledgeBase
from factrail.models.generators import CutReplyError, Generator
from factrail.user_code import load_callable

_MAX_TOKENS = 128


@dataclass(frozen=True, slots=True)
class Edit:
    """A new fact. With `--facts-as sentences`, it has only its sentence."""

    sentence: str
    subject: str | None = None
    prompt: str | None = None
    """Such as "The capital of {} is"."""
    target: str | None = None


@runtime_checkable
class MemoryEditor(Protocol):
    """An editor that answers questions in its own way."""

    def answer(self, question: str) -> Answer | str | None:
        """The answer, or None to abstain. An `Answer` with hops also counts towards whole-chain accuracy."""


@runtime_checkable
class ModelEditor(Protocol):
    """An editor that is a language model, which is then prompted as in the paper."""

    def complete(self, prompt: str) -> str:
        """The text that follows `prompt`."""


Editor: TypeAlias = Callable[[Sequence[Edit]], MemoryEditor | ModelEditor]
"""Called once for each memory, with its edits in alphabetical order. Its result's `close` is called if it has one."""


class Method(NamedTuple):
    """An editor, ready to be given a memory."""

    name: str
    settings: dict[str, Any]
    editor: Editor
    llm: Generator | None = None


class _InKnowledgeBase:
    """The edits in a knowledge base of their own."""

    def __init__(self, ask: Callable[[str, KnowledgeBase], Answer], edits: Sequence[Edit]) -> None:
        self._ask = ask
        self._folder = tempfile.TemporaryDirectory(prefix="factrail-")
        self._base = KnowledgeBase(self._folder.name)
        facts = (
            (edit.subject, edit.prompt, edit.target) if edit.subject and edit.prompt and edit.target else edit.sentence
            for edit in edits
        )
        self._base.add_facts(facts, find_conflicts=False)

    def answer(self, question: str) -> Answer:
        # They were added in bulk, so the base does not know that every one of its facts is an edit.
        answer = self._ask(question, self._base)
        return replace(answer, hops=tuple(replace(hop, origin="edit") if hop.fact else hop for hop in answer.hops))

    def close(self) -> None:
        self._base.close()
        self._folder.cleanup()


@dataclass(frozen=True)
class _Unedited:
    llm: Generator

    def complete(self, prompt: str) -> str:
        stop = ["\n\n", "Question:"] if prompt.endswith("Thoughts:") else ["\n", "Q:"]
        if not prompt.endswith(":"):
            stop += [". ", ", and "]
        try:
            return self.llm.complete(prompt, stop=stop, max_tokens=_MAX_TOKENS)
        except CutReplyError:
            return ""  # A model that rambles has not answered.


def open_method(method: Any = "chain", prompts: Any = None, entailment_check: bool = False, **options: Any) -> Method:
    """`method` is auto, chain, mello, base, an editor, or its FILE.py:NAME. `options` name the LLM."""
    if stray := sorted(options.keys() - LLM_OPTIONS):
        raise InputError(f"--{stray[0].replace('_', '-')} does not apply to MQuAKE. Leave it out.")
    has_llm = bool(options.keys() - {"threads"})
    if method in ("auto", "chain", "mello"):
        asking.check_method(method, has_llm, prompts, entailment_check)
        llm = open_generator(**options) if has_llm else None
        ask = partial(asking.ask, llm=llm, method=method, prompts=prompts, entailment_check=entailment_check)
        decides = mello_examples(prompts) if method == "mello" else str(weights())
        settings = {"entailment_check": entailment_check, "digest": hashlib.sha256(decides.encode()).hexdigest()[:16]}
        name = f"{method} with {llm.name}" if llm else method
        return Method(name, {"method": method, **settings}, partial(_InKnowledgeBase, ask), llm)
    if entailment_check:
        raise InputError("--entailment-check applies only to --method mello.")
    if method == "base":
        model = open_generator(**options)
        return Method(f"{model.name}, unedited", {"method": method}, lambda edits: _Unedited(model), model)
    if isinstance(method, str) and ":" not in method:
        raise InputError(f"--method takes auto, chain, mello, base or FILE.py:NAME, not {method!r}.")
    if has_llm:
        raise InputError("--llm does not apply to an editor of your own, which loads its model itself.")
    editor, code = load_callable(method) if isinstance(method, str) else (method, fingerprint_of(method))
    name = getattr(editor, "__qualname__", type(editor).__qualname__)
    return Method(name, {"method": name, "code": code}, editor)
