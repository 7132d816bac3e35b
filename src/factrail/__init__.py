"""Check whether an answer is supported by its evidence, claim by claim, on a CPU.

The names in `__all__`, here and in `factrail.integrations`, are public. Every other name and module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "AmbiguousEditError",
    "Answer",
    "Audit",
    "BatchSummary",
    "Calibration",
    "Change",
    "Checker",
    "Choice",
    "Citation",
    "ClaimStream",
    "ClaimVerdict",
    "Comparison",
    "Conflict",
    "CutReplyError",
    "Estimate",
    "Fact",
    "FactrailError",
    "Flag",
    "Generator",
    "Guard",
    "GuardedStream",
    "Hit",
    "Hop",
    "InputError",
    "KnowledgeBase",
    "LimitError",
    "MissingExtraError",
    "ModelError",
    "NegativesSummary",
    "Outcome",
    "Passage",
    "Profile",
    "Question",
    "Report",
    "Solution",
    "Solver",
    "Source",
    "SourceChange",
    "StorageError",
    "Training",
    "Usage",
    "Verdict",
    "add_negatives",
    "ask",
    "audit",
    "calibrate",
    "check",
    "check_chat",
    "check_file",
    "compare_runs",
    "evaluate",
    "load_generator",
    "load_report",
    "open_solver",
    "read_document",
    "runs_table",
    "train",
    "using_encoding",
]

# A name is imported when it is first used, so that `import factrail` costs nothing.
_HOMES = {
    "answering.multihop.answer": ["Answer", "Hop"],
    "answering.multihop.asking": ["ask"],
    "answering.solvers.loading": ["open_solver"],
    "answering.solvers.question": ["Choice", "Question", "Solution", "Solver"],
    "guard.batch": ["BatchSummary", "check_file"],
    "checking.checker": ["Checker", "check"],
    "checking.inputs": ["Passage"],
    "checking.profile": ["Profile"],
    "checking.streaming": ["ClaimStream"],
    "checking.verdict": ["Citation", "ClaimVerdict", "Flag", "Verdict"],
    "errors": ["FactrailError", "InputError", "LimitError", "MissingExtraError", "ModelError", "StorageError"],
    "evaluation.audit.summary": ["Audit", "audit"],
    "evaluation.comparison": ["Comparison"],
    "evaluation.intervals": ["Estimate"],
    "datasets.negatives.rows": ["NegativesSummary", "add_negatives"],
    "evaluation.report": ["Report"],
    "evaluation.runner": ["evaluate"],
    "evaluation.stored": ["compare_runs", "load_report", "runs_table"],
    "files.documents": ["read_document"],
    "files.encoding": ["using_encoding"],
    "guard.guard": ["Guard", "check_chat"],
    "guard.outcome": ["Outcome"],
    "guard.streaming": ["GuardedStream"],
    "knowledge.base": ["KnowledgeBase"],
    "knowledge.facts": ["AmbiguousEditError", "Change", "Conflict", "Fact", "Hit", "Source", "SourceChange"],
    "models.generators.loading": ["load_generator"],
    "models.generators.protocol": ["CutReplyError", "Generator", "Usage"],
    "tuning.calibration": ["Calibration", "calibrate"],
    "tuning.fine_tuning": ["Training", "train"],
}

if TYPE_CHECKING:
    from factrail.answering.multihop.answer import Answer, Hop
    from factrail.answering.multihop.asking import ask
    from factrail.answering.solvers.loading import open_solver
    from factrail.answering.solvers.question import Choice, Question, Solution, Solver
    from factrail.checking.checker import Checker, check
    from factrail.checking.inputs import Passage
    from factrail.checking.profile import Profile
    from factrail.checking.streaming import ClaimStream
    from factrail.checking.verdict import Citation, ClaimVerdict, Flag, Verdict
    from factrail.datasets.negatives.rows import NegativesSummary, add_negatives
    from factrail.errors import FactrailError, InputError, LimitError, MissingExtraError, ModelError, StorageError
    from factrail.evaluation.audit.summary import Audit, audit
    from factrail.evaluation.comparison import Comparison
    from factrail.evaluation.intervals import Estimate
    from factrail.evaluation.report import Report
    from factrail.evaluation.runner import evaluate
    from factrail.evaluation.stored import compare_runs, load_report, runs_table
    from factrail.files.documents import read_document
    from factrail.files.encoding import using_encoding
    from factrail.guard.batch import BatchSummary, check_file
    from factrail.guard.guard import Guard, check_chat
    from factrail.guard.outcome import Outcome
    from factrail.guard.streaming import GuardedStream
    from factrail.knowledge.base import KnowledgeBase
    from factrail.knowledge.facts import AmbiguousEditError, Change, Conflict, Fact, Hit, Source, SourceChange
    from factrail.models.generators.loading import load_generator
    from factrail.models.generators.protocol import CutReplyError, Generator, Usage
    from factrail.tuning.calibration import Calibration, calibrate
    from factrail.tuning.fine_tuning import Training, train
else:
    # Hidden from type checkers, which would take any mistyped name for one of these.
    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"factrail.{home}"), name)
        raise AttributeError(f"module 'factrail' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
