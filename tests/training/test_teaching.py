import pytest

from factrail.models.adapter import read_adapter
from factrail.models.presets import PRESETS
from factrail.models.protocols import ModelInput, TokenRisk
from factrail.tuning.examples import Example, Target
from training.perturbing import perturbed

PREMISE = "The pool in Oban opens at 6 and closes at 22. Entry is free for members, and guests pay $4. Towels cost $2."


@pytest.mark.slow
def test_the_teacher_places_a_hidden_error_and_softens_a_label():
    from training.teaching import Teacher

    hidden = Example(ModelInput(PREMISE, ("The pool opens at 6.", "Guests get a free car.")), (Target(),) * 2, True)
    mislabelled = Example(ModelInput(PREMISE, ("Towels cost $2.",)), (Target(0, 1, 1, (TokenRisk(0, 6, 1),)),))
    placed, softened = Teacher(read_adapter(PRESETS["base"].adapter)).teach([hidden, mislabelled])
    assert [round(target.support) for target in placed.targets] == [1, 0]
    assert [target.risk_at(0, 30) > 0.5 for target in placed.targets] == [False, True]
    [target] = softened.targets
    assert (target.support, target.risk_at(0, 6)) == pytest.approx((0.5, 0.5), abs=0.1)


def test_perturbed_inputs_are_new_and_lose_notes_that_no_longer_hold():
    item = ModelInput(f"{PREMISE} Notes: $6 = $4 + $2. Chat: User: How much?", ("Guests pay $4, or $6 with a towel.",))
    made = perturbed([item], 200)
    assert made == perturbed([item], 200)
    assert len(set(made)) == len(made) > 10
    assert item not in made
    assert all(each.premise.endswith("Chat: User: How much?") for each in made)
    assert all("pay $4" in each.premise for each in made if "Notes:" in each.premise and "guests pay" in each.premise)
    assert any("Notes:" not in each.premise for each in made)
