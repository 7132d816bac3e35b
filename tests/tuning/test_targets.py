import pytest

from factrail.models.load import load_nli_model
from factrail.tuning.examples import Target
from factrail.tuning.labelled import LabelledRow
from factrail.tuning.targets import make_examples
from factrail.tuning.workbench import Workbench

EVIDENCE = "The path is 3 km long and ends at a lake. Dogs are welcome."
ANSWER = "Sure! Dogs are welcome. The path is **3,000 metres** long and ends at a castle."


@pytest.fixture(scope="module")
def bench():
    return Workbench(load_nli_model(), threads=None, seed=0)


def test_spans_reach_the_segments_that_the_model_reads(bench):
    start = ANSWER.index("castle")
    row = LabelledRow(ANSWER, EVIDENCE, False, spans=((start, start + 6, 1),), contradicted=True, no_claims=((0, 5),))
    [example] = make_examples([row], bench)
    start = example.input.segments[2].index("castle")
    assert example.targets == (
        Target(1, None, 0, ()),
        Target(1, None, 1, ()),
        Target(0, 1, 1, ((start, start + 6, 1),)),
    )


def test_without_spans_only_the_weakest_window_is_blamed_and_none_of_its_segments(bench):
    [example] = make_examples([LabelledRow("Dogs are welcome. " * 8 + ANSWER, EVIDENCE, False)], bench)
    assert example.input.segments[-1].endswith("castle.")
    assert (example.hides_error, {target.support for target in example.targets}) == (True, {None})
