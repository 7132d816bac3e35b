"""Putting a case's questions to an editor. Only their text reaches it."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from factrail import bundled
from factrail.answering.multihop.answer import Answer
from factrail.errors import InputError
from factrail.evaluation.editing.cases import Case
from factrail.evaluation.editing.editors import MemoryEditor, ModelEditor
from factrail.files.opening import read_text

_EXAMPLES_A_RELATION = 8

Reply = dict[str, Any]


@dataclass(frozen=True)
class Examples:
    """What a language model is shown before each kind of question."""

    standard: str
    chain_of_thought: str
    by_relation: Mapping[str, Sequence[str]]

    @classmethod
    def load(cls, folder: str | Path | None, cases: Sequence[Case]) -> Self:
        """MQuAKE's own, from its folder of prompts, or else ours with unedited facts of the cases."""
        if folder is None:
            ours = bundled.read_toml(__package__, "prompts.toml")
            edited = {triple[:2] for case in cases for triple in case.edit_triples}
            lines: dict[str, dict[str, None]] = defaultdict(dict)
            for hop in (hop for case in cases for hop in case.old_hops if hop.triple[:2] not in edited):
                lines[hop.triple[1]][f"Q: {hop.question} A: {hop.answers[0]}"] = None
            return cls(ours["standard"], ours["chain_of_thought"], {key: list(some) for key, some in lines.items()})
        standard, thoughts, relations = (
            read_text(Path(folder, name))
            for name in ("multihop-prompts.txt", "multihop-cot-prompts.txt", "rel-prompts.json")
        )
        try:
            return cls(standard, thoughts, {key: text.splitlines() for key, text in json.loads(relations).items()})
        except (ValueError, AttributeError) as error:
            raise InputError(
                f"{Path(folder, 'rel-prompts.json')} is not MQuAKE's file of that name ({error})."
            ) from None

    def for_hop(self, question: str, relation: str) -> str:
        """Examples of the relation, none of which is the question."""
        lines = [line for line in self.by_relation.get(relation, ()) if question not in line]
        return "\n".join(lines[:_EXAMPLES_A_RELATION])


def probe(editor: object, inputs: Mapping[str, Any], examples: Examples) -> dict[str, list[Reply]]:
    """The editor's replies to the questions, and then to the probes, which would give the chain away."""
    questions, clozes, hops = inputs["questions"], inputs["clozes"], inputs["single_hops"]
    if isinstance(editor, MemoryEditor):
        asked = {"answers": questions, "clozes": clozes, "single_hops": [question for question, _ in hops]}
        return {kind: [_reply(editor.answer(text)) for text in texts] for kind, texts in asked.items()}
    if not isinstance(editor, ModelEditor):
        raise InputError(f"The editor gave a {type(editor).__name__}, which has neither answer nor complete.")

    def after(shown: str, question: str) -> Reply:
        return _reply(_first_line(editor.complete(f"{shown.strip()}\nQ: {question} A:".lstrip())))

    return {
        "answers": [after(examples.standard, question) for question in questions],
        "thoughts": [_think(editor, examples, question) for question in questions if clozes],
        "clozes": [{"answer": _first_line(editor.complete(cloze)), "is_completion": True} for cloze in clozes],
        "single_hops": [after(examples.for_hop(question, relation), question) for question, relation in hops],
    }


def _think(editor: ModelEditor, examples: Examples, question: str) -> Reply:
    text = editor.complete(f"{examples.chain_of_thought.strip()}\n\nQuestion: {question}\nThoughts:")
    thoughts, _, answer = text.partition("Answer:")
    return {"answer": _first_line(answer), "thoughts": thoughts.strip()}


def _first_line(text: str) -> str | None:
    return re.split(r"\n|\bQ:", text.strip())[0].strip() or None


def _reply(answer: object) -> Reply:
    if isinstance(answer, Answer):
        hops = [{"answer": hop.answer, "origin": hop.origin, "fact": hop.fact and hop.fact.text} for hop in answer.hops]
        return {"answer": answer.answer, "hops": hops, "missing": answer.missing}
    if not isinstance(answer, str | None):
        raise InputError(f"The editor answered {answer!r}. It must give text, an Answer, or None to abstain.")
    return {"answer": answer}
