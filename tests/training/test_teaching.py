from factrail.models.protocols import ModelInput
from factrail.tuning.examples import Example, Target
from training.teaching import taught

PREMISE = "The pool opens at six. Entry is free."


def test_the_teacher_places_a_hidden_error_and_leaves_marked_examples_alone(checker):
    hidden = Example(ModelInput(PREMISE, ("The pool opens at six.", "Entry costs $40.")), (Target(),) * 2, True)
    marked = Example(ModelInput(PREMISE, ("It opens at ten.",)), (Target(0, 1, 1, ((12, 15),)),))
    softened, same = taught([hidden, marked], checker.pipeline.model)
    assert [round(target.support) for target in softened.targets] == [1, 0]
    assert [bool(target.wrong_spans) for target in softened.targets] == [False, True]
    assert same == marked
