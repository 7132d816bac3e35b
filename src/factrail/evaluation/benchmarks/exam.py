"""Multiple-choice exams, as in Aristo mini. Tied choices share the credit, where Aristo mini took the first."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from factrail.answering.solvers.corpus import BASE_VERSION, SAMPLE_CORPUS, SAMPLES, open_base
from factrail.answering.solvers.llm import LlmSolver, UnparsedChoiceError
from factrail.answering.solvers.loading import open_solver
from factrail.answering.solvers.question import Question, Solution, Solver, valid_confidences
from factrail.answering.solvers.remote import RemoteSolver
from factrail.errors import InputError, ModelError
from factrail.evaluation.benchmark import Benchmark
from factrail.evaluation.exams import QUESTION_ID, label_named, read_exam
from factrail.evaluation.intervals import Statistic
from factrail.evaluation.metrics import accuracy, rate
from factrail.evaluation.systems.llm import LLM_OPTIONS, open_generator
from factrail.evaluation.systems.predictions import recorded_system, require_alone
from factrail.evaluation.types import UNKNOWN, Dataset, Item, Output, Plan, Result, System
from factrail.files.fields import Field, parse_name
from factrail.files.row_ids import distinct_ids, file_names
from factrail.files.rows import Row

_SAMPLE_EXAM = SAMPLES / "exam.jsonl"
_LACKS_CORPUS = "lacks a corpus"


def read(plan: Plan) -> Dataset:
    """Each file is one exam."""
    exams = zip(file_names(plan.files), plan.files, strict=True)
    asked = [(exam, each) for exam, file in exams for each in read_exam(file, plan.options.get("columns"))]
    ids = distinct_ids(each.id for _, each in asked)
    return Dataset(
        [
            Item(item_id, each.question.to_dict(), {"answer_key": each.answer_key}, {"exam": exam})
            for item_id, (exam, each) in zip(ids, asked, strict=True)
        ]
    )


@contextmanager
def solver_of(options: Mapping[str, Any]) -> Iterator[Solver]:
    """`open_solver`, with an LLM named as the command line names one."""
    given = {name: value for name, value in options.items() if value is not None}
    if given.get("solver") == "llm" and not hasattr(given.get("llm"), "reply"):
        given["llm"] = open_generator(**{name: given.pop(name) for name in LLM_OPTIONS & given.keys()})
    with open_solver(**given) as solver:
        yield solver


def open_system(plan: Plan) -> System:
    """The solver. It sees an item's inputs alone, and those have no answer key."""
    if plan.system.get("predictions") is not None:
        require_alone(plan.system, {"solver": "entailment"})
        return _open_predictions(plan.system["predictions"])
    options = {"seed": plan.seed, **plan.system}
    workers = options.pop("workers", None)
    with ExitStack() as stack:
        base = None if options.get("kb") is None else open_base(stack, options["kb"])
        if base is not None and not base.count():
            raise InputError(f"The knowledge base {base.folder} has no facts to search. Add some with factrail kb add.")
        solver = stack.enter_context(solver_of(options | {"kb": base}))
        close = stack.pop_all().close

    def observe(output: Output) -> dict[str, Any]:
        seen = {} if base is None else {BASE_VERSION: base.version}
        return seen | ({"solverInfo": output["solver"]} if output.get("solver") else {})

    name, settings = solver.name, {"solver": type(solver).__name__, **solver.settings}
    is_remote = isinstance(solver, RemoteSolver)
    if isinstance(solver, RemoteSolver):
        settings["solver-info"] = UNKNOWN if solver.info is None else solver.info
    if settings.get(BASE_VERSION) == SAMPLE_CORPUS and not all(map(_is_the_sample, plan.files)):
        name, settings[_LACKS_CORPUS] = f"{name} with {SAMPLE_CORPUS}", True
    at_once, usage = workers or getattr(solver, "concurrency", 1), getattr(solver, "usage", dict)
    return System(name, settings, partial(_ask, solver), at_once, usage, close, observe=observe, is_remote=is_remote)


def _ask(solver: Solver, item: Item) -> Output:
    question = Question(**item.inputs)
    if isinstance(solver, RemoteSolver):
        solution, name = solver.solve_and_identify(question)
        return solution.to_dict() | {"solver": name}
    try:
        return solver.solve(question).to_dict() | ({"unparsed": None} if isinstance(solver, LlmSolver) else {})
    except UnparsedChoiceError as error:
        return {"chosen": [], "confidences": {}, "evidence": {}, "unparsed": str(error)}


def _is_the_sample(file: str) -> bool:
    return Path(file).resolve() == _SAMPLE_EXAM.resolve()


def _warnings(settings: Mapping[str, Any]) -> list[str]:
    if not settings.get(_LACKS_CORPUS):
        return []
    return [
        "The solver searched only the few sentences that come with the sample exam, so these metrics say little "
        "about it. Give it a corpus for this exam with --kb."
    ]


def _open_predictions(predictions: str | Path) -> System:
    """Rows of `id` with a `prediction`, which is a choice or a list of tied ones, or with `confidences` by label."""
    aliases = ("predicted", "pred", "chosen", "choice")
    fields = [
        QUESTION_ID,
        Field("prediction", aliases, required=False, parse=_parse_choices, nested=True),
        Field("confidences", required=False, parse=_parse_confidences, nested=True),
    ]
    return recorded_system(Path(predictions), fields, _require_prediction, {}, _recorded_output)


def _require_prediction(row: Row) -> Output:
    if not row["prediction"] and not row["confidences"]:
        raise InputError(f"{row.place} has no prediction. Give the label of a choice, or confidences by label.")
    return row.values


def _recorded_output(item: Item, given: Output) -> Output:
    question = Question(**item.inputs)
    if given["prediction"]:
        labels = {label_named(choice, question, what="prediction") for choice in given["prediction"]}
        return Solution({label: float(label in labels) for label in question.labels}).to_dict()
    try:
        return Solution(valid_confidences(question, given["confidences"].items())).to_dict()
    except ModelError as error:
        raise InputError(str(error)) from None


def _parse_choices(value: Any) -> list[str]:
    return [parse_name(choice) for choice in (value if isinstance(value, list) else [value])]


def _parse_confidences(value: Any) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"must be an object from labels to numbers, not {reprlib.repr(value)}")
    return value


def score(item: Item, output: Output) -> float:
    """What a guess among the chosen would earn."""
    return 1 / len(output["chosen"]) if item.expected["answer_key"] in output["chosen"] else 0.0


def _unparsed_rate(results: Sequence[Result]) -> Statistic | None:
    """Defined only for a solver whose replies have to be parsed."""
    if not any("unparsed" in result.output for result in results):
        return None
    return rate(lambda result: bool(result.output.get("unparsed")))(results)


BENCHMARK = Benchmark(
    read,
    open_system,
    score,
    metrics={
        "accuracy": accuracy,
        "tie_rate": rate(lambda result: len(result.output.get("chosen", ())) > 1),
        "unparsed_rate": _unparsed_rate,
    },
    lower_is_better=frozenset({"tie_rate", "unparsed_rate"}),
    bundled_file=_SAMPLE_EXAM,
    warnings=_warnings,
)
