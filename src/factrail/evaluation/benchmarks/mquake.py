"""MQuAKE (Zhong, Wu, Manning, Potts and Chen 2023): do answers to multi-hop questions follow edited facts?"""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.evaluation.benchmark import Benchmark
from factrail.evaluation.editing.cases import CASE_ID, Case, read_cases
from factrail.evaluation.editing.editors import open_method
from factrail.evaluation.editing.memories import edits_of, partition, read_options, spoiled
from factrail.evaluation.editing.probing import Examples, probe
from factrail.evaluation.editing.scoring import METRICS, score_case
from factrail.evaluation.systems.predictions import recorded_system, require_alone
from factrail.evaluation.types import Dataset, Item, Output, Plan, Result, System
from factrail.files.fields import Field, parse_text


def read(plan: Plan) -> Dataset:
    """An item for each case, in the file's order. The unedited base is scored on the answers before the edits."""
    cases = read_cases(plan)
    items: dict[str, Item] = {}
    for number, memory in enumerate(partition(cases, plan)):
        spoiled_ids = spoiled(memory)
        items |= {case.id: _item(case, number, case.id in spoiled_ids, plan) for case in memory}
    return Dataset([items[case.id] for case in cases], open_system=partial(open_system, cases=cases))


def _item(case: Case, memory: int, is_spoiled: bool, plan: Plan) -> Item:
    is_unedited, has_probes = plan.system.get("method") == "base", plan.options["probes"]
    hops = case.old_hops if is_unedited else case.new_hops
    aliases = {hop.cloze: hop.answers for hop in hops}
    targets = [(each.cloze, each.old_target if is_unedited else each.target) for each in case.rewrites]
    inputs = {
        "memory": memory,
        "questions": case.questions,
        "clozes": [cloze for cloze, _ in targets if has_probes],
        "single_hops": [[hop.question, hop.triple[1]] for hop in hops if has_probes],
    }
    expected = {
        "answers": case.old_answers if is_unedited else case.new_answers,
        "clozes": [[target, *aliases.get(cloze, [])] for cloze, target in targets],
        "single_hops": [hop.answers for hop in hops],
    }
    groups = {"hops": str(len(hops)), "edits": str(len(case.rewrites)), "spoiled": "yes" if is_spoiled else "no"}
    return Item(case.id, inputs, expected, groups)


def open_system(plan: Plan, cases: Sequence[Case] = ()) -> System:
    """The editor, which holds one memory at a time. `cases` spares it the seconds that the file takes to parse."""
    options = {name: value for name, value in plan.system.items() if value is not None}
    read_options(plan)  # Refuse a bad option before the run is stored.
    if "predictions" in options:
        require_alone(options, {"method": "chain", "entailment_check": False})
        return _open_predictions(options["predictions"])
    method, cases = open_method(**options), cases or read_cases(plan)
    memories = partition(cases, plan)
    examples = Examples.load(None if options.get("method") == "mello" else options.get("prompts"), cases)
    opened: dict[int, object] = {}
    opening = threading.Lock()

    def close() -> None:
        while opened:
            getattr(opened.popitem()[1], "close", lambda: None)()

    def ask(item: Item) -> Output:
        number = item.inputs["memory"]
        with opening:
            if number not in opened:
                close()
                opened[number] = method.editor(edits_of(memories[number], plan))
        return probe(opened[number], item.inputs, examples)

    llm, shown = method.llm, hashlib.sha256(repr(examples).encode()).hexdigest()[:16]
    settings = {**method.settings, **(llm.settings if llm else {}), "examples": shown}
    workers = llm.concurrency if llm and len(memories) == 1 else 1
    return System(method.name, settings, ask, workers, lambda: asdict(llm.usage) if llm else {}, close)


def _open_predictions(predictions: str | Path) -> System:
    """Rows of `case_id` and `answers`: one for each of the case's questions, or a single one. Null abstains."""
    answers = Field("answers", ("prediction", "predictions"), parse=_parse_answers, nested=True, may_be_blank=True)
    return recorded_system(
        Path(predictions), [CASE_ID, answers], lambda row: {"answers": row["answers"]}, {}, _recorded_output
    )


def _parse_answers(value: Any) -> list[str | None]:
    listed = value if isinstance(value, list) else [value]
    return [None if answer is None else parse_text(answer).strip() or None for answer in listed]


def _recorded_output(item: Item, given: Output) -> Output:
    answers, count = given["answers"], len(item.inputs["questions"])
    # A case is right if any answer is, so further guesses would raise the score.
    if len(answers) not in (1, count):
        raise InputError(f"It has {len(answers)} answers. Give one, or one for each of the case's {count} questions.")
    return {"answers": [{"answer": answer} for answer in answers], "clozes": [], "single_hops": []}


def _details(results: Sequence[Result]) -> Mapping[str, Any]:
    return {"spoiled": [result.item.id for result in results if result.item.groups["spoiled"] == "yes"]}


BENCHMARK = Benchmark(
    read,
    open_system,
    score_case,
    metrics=METRICS,
    lower_is_better=frozenset({"wrong_rate", "abstention_rate"}),
    options={"edited": "all", "facts_as": "triples", "distractors": 0, "probes": True},
    # Whether a case is spoiled, and which memory it is in, depend on --edited. A sample and a pairing must not.
    stratum=lambda item: (item.groups["hops"], item.groups["edits"]),
    content=lambda item: (item.inputs["questions"], item.expected["answers"]),
    order=lambda item: item.inputs["memory"],
    details=_details,
)
