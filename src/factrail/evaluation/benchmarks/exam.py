"""Multiple-choice exams, as in Aristo mini. Tied choices share the credit, where Aristo mini took the first."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from factrail.answering.solvers.corpus import SAMPLES
from factrail.answering.solvers.llm import LlmSolver, UnparsedChoiceError
from factrail.answering.solvers.loading import open_solver
from factrail.answering.solvers.question import Question, Solver
from factrail.evaluation.benchmark import Benchmark
from factrail.evaluation.data_files import file_names
from factrail.evaluation.exams import read_exam
from factrail.evaluation.intervals import Statistic
from factrail.evaluation.metrics import accuracy, rate
from factrail.evaluation.records import Dataset, Item, Output, Plan, Result, System, distinct_ids
from factrail.evaluation.systems.llm import LLM_OPTIONS, open_generator


def read(plan: Plan) -> Dataset:
    """Each file is one exam."""
    exams = zip(file_names(plan), plan.files, strict=True)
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
    options, stack = {"seed": plan.seed, **plan.system}, ExitStack()
    workers = options.pop("workers", None)
    solver = stack.enter_context(solver_of(options))
    parsed = {"unparsed": None} if isinstance(solver, LlmSolver) else {}

    def ask(item: Item) -> Output:
        try:
            return solver.solve(Question(**item.inputs)).to_dict() | parsed
        except UnparsedChoiceError as error:
            return {"chosen": [], "confidences": {}, "evidence": {}, "unparsed": str(error)}

    settings = {"solver": type(solver).__name__, **solver.settings}
    at_once, usage = workers or getattr(solver, "concurrency", 1), getattr(solver, "usage", dict)
    return System(solver.name, settings, ask, at_once, usage, stack.close)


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
    bundled_file=SAMPLES / "exam.jsonl",
)
