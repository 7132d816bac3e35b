"""An assertion for tests of an application's answers. It imports nothing of pytest, so unittest can use it too."""

from factrail.checking.checker import Checker, default_checker
from factrail.checking.inputs import Evidence, QuestionOrChat
from factrail.checking.verdict import Verdict
from factrail.integrations.explaining import explain

__all__ = ["assert_grounded"]


def assert_grounded(
    answer: str, evidence: Evidence, question: QuestionOrChat = None, *, checker: Checker | None = None
) -> Verdict:
    """Fail the test unless `answer` passes, showing each failed claim beside its evidence."""
    __tracebackhide__ = True
    verdict = (checker or default_checker()).check(answer, evidence, question)
    if not verdict.passed:
        raise AssertionError(explain(verdict))
    return verdict
