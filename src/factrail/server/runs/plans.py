"""From a request, or from a stored run, to a plan that holds only what the server offers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from factrail.errors import InputError
from factrail.evaluation.benchmark import find_benchmark
from factrail.evaluation.store import Run
from factrail.evaluation.types import Plan
from factrail.files.fields import ANSWER, EVIDENCE, INCORRECT_ANSWER, LABEL, QUESTION
from factrail.files.rows import read_rows
from factrail.server.runs.data_sets import data_sets, ready_path, require_rows
from factrail.server.runs.registry import BENCHMARKS, REMOTE, SystemOffer
from factrail.server.uploads import temporary_file

Offer = TypeVar("Offer")

# Options of the command line that name no path, model or address.
_PLAIN_OPTIONS = {"columns", "create_negatives", "edited", "facts_as", "distractors", "probes"}
_OPTIONS_OF_SPEED = {"threads", "workers"}
_ROWS_TO_TRY = 200


class Planner:
    """Makes plans of `systems`, and of the data sets on offer."""

    def __init__(self, systems: Mapping[str, SystemOffer], questions: Path | None) -> None:
        self._systems, self._questions = systems, questions

    def systems_of(self, benchmark: str) -> dict[str, SystemOffer]:
        """The systems that `benchmark` can test, by id."""
        return {name: self._systems[name] for name in _chosen("benchmark", benchmark, BENCHMARKS).systems}

    def new(self, benchmark: str, data_set_ids: Sequence[str], system: str, num_samples: int | None, seed: int) -> Plan:
        """The plan that a request asks for."""
        options = _chosen("system", system, self.systems_of(benchmark)).options
        offered = {data_set.id: data_set for data_set in data_sets(benchmark, self._questions)}
        chosen = [_chosen("data set", name, offered) for name in data_set_ids]
        columns = chosen[0].columns
        if other := next((each for each in chosen if each.columns != columns), None):
            raise InputError(f"{chosen[0].name} and {other.name} have different columns. Run one at a time.")
        files, own = [str(ready_path(each)) for each in chosen], {"columns": columns} if columns else {}
        return Plan(benchmark, files, options, options=own, num_samples=num_samples, seed=seed)

    def resuming(self, run: Run) -> Plan:
        """The run's plan, with the server's own system in place of the stored one, which is never opened.

        The runner then refuses that system if it would reply otherwise than the run's did.
        """
        plan = run.definition.plan
        if plan.benchmark not in BENCHMARKS or not plan.options.keys() <= _PLAIN_OPTIONS:
            raise _not_here(run, "has options that this server does not offer")
        system = self.systems_of(plan.benchmark).get(_system_id(plan))
        given = {name for name, value in plan.system.items() if value}
        if system is None or not given <= system.options.keys() | _OPTIONS_OF_SPEED:
            raise _not_here(run, "tests a system that this server does not offer")
        offered = {str(data_set.path): data_set for data_set in data_sets(plan.benchmark, self._questions)}
        if plan.output or not set(plan.files) <= offered.keys():
            raise _not_here(run, "uses a file that this server does not offer")
        return replace(plan, files=[str(ready_path(offered[file])) for file in plan.files], system=system.options)


def with_own_negatives(plan: Plan) -> Plan:
    """`plan`, with the negatives of its files in place of new ones, if it checks facts and they have any."""
    if plan.benchmark != "fact-checking":
        return plan
    fields, columns = [QUESTION, EVIDENCE, ANSWER, INCORRECT_ANSWER, LABEL.as_optional()], plan.options.get("columns")
    rows = (row for file in plan.files for row in read_rows(file, fields, columns))
    has_own = any(row.values[INCORRECT_ANSWER.name] for row in islice(rows, plan.num_samples))
    return replace(plan, options={**plan.options, "create_negatives": False}) if has_own else plan


def require_readable(benchmark: str, name: str, content: bytes, columns: Mapping[str, str]) -> None:
    """Refuse an upload that a run of `benchmark` could not start on."""
    require_rows(name, content)
    found = find_benchmark(benchmark)
    with temporary_file(name, content) as path:
        plan = Plan(benchmark, [str(path)], {}, options={"columns": columns}, num_samples=_ROWS_TO_TRY)
        if not found.read(found.with_defaults(with_own_negatives(plan))).items:
            raise InputError(f"{name} has no row that can be scored.")


def _system_id(plan: Plan) -> str:
    options: Mapping[str, Any] = plan.system
    name = str(options.get("system") or options.get("method") or options.get("solver") or "")
    name = name or BENCHMARKS[plan.benchmark].systems[0]
    return REMOTE if "://" in name else f"{name}-kb" if "kb" in options else name


def _chosen(what: str, name: str, offered: Mapping[str, Offer]) -> Offer:
    if name not in offered:
        raise InputError(f"This server offers no {what} {name[:100]!r} here. GET /v1/benchmarks lists what it does.")
    return offered[name]


def _not_here(run: Run, cause: str) -> InputError:
    return InputError(f"The run {cause}. Resume it where it was started, as with: factrail runs resume {run.id}")
