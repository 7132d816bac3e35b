"""Current facts that contradict each other."""

from types import SimpleNamespace

import pytest

from factrail import InputError, KnowledgeBase, ModelError
from factrail.models.protocols import Prediction

PLANS = "# Basic\n\nThe fee is $10 a month.\n\n# Premium\n\nThe fee is $30 a month. Refunds take five days."
OLD, NEW = "Refunds take five days.", "Refunds take two weeks."


def texts(conflicts):
    return [(conflict.fact.text, conflict.other.text) for conflict in conflicts]


def test_a_contradiction_is_reported_once_and_a_sibling_s_value_is_none(kb):
    assert kb.add_text(PLANS).conflicts == ()
    preview, change = (kb.add_facts([NEW], dry_run=dry_run) for dry_run in (True, False))
    assert texts(preview.conflicts) == texts(change.conflicts) == texts(kb.conflicts()) == [(NEW, OLD)]
    assert (change.uncompared_count, kb.conflicts(2)) == (0, [])
    with pytest.raises(InputError, match="no fact 99"):
        kb.conflicts(99)


@pytest.mark.parametrize("dry_run", [True, False])
def test_new_facts_are_compared_with_each_other_and_not_with_those_that_they_displace(kb, dry_run):
    kb.add_facts([OLD], source="terms")
    assert kb.add_facts([NEW], source="terms", dry_run=dry_run).conflicts == ()
    fares = "The fare is 3 euros.", "The fare is 4 euros."
    assert texts(kb.add_facts(fares, dry_run=dry_run).conflicts) == [fares[::-1]]


def test_a_large_addition_bounds_the_model_s_work_and_counts_what_it_left(tmp_path):
    judged = []
    model = SimpleNamespace(
        max_segments=2, judge=lambda pairs: judged.extend(pairs) or [Prediction(0, 1, 0)] * len(pairs)
    )
    with KnowledgeBase(tmp_path, model=model) as kb:
        assert kb.add_facts(f"Bus {number} is red." for number in range(1000)).uncompared_count == 900
    assert 0 < len(judged) <= 200


def test_an_addition_stands_if_the_model_fails_and_says_that_nothing_was_compared(tmp_path, caplog):
    def fail(_):
        raise ModelError("The model is damaged.")

    with KnowledgeBase(tmp_path, model=SimpleNamespace(max_segments=2, judge=fail)) as kb:
        assert (kb.add_facts([OLD, NEW]).uncompared_count, kb.count()) == (2, 2)
        assert "were not compared" in caplog.text
        with pytest.raises(ModelError):
            kb.conflicts()
