import pytest

from factrail import Checker
from factrail.checking.checker import parts_of
from factrail.models.protocols import Judgement

EVIDENCE = "The lido opened in spring. The pool is heated by the sun. A kiosk sells ices. Towels can be hired."


class Scripted:
    """The real model's measurements, with one entailment for each pair in turn."""

    name, revision, max_tokens = "scripted", "1", 512

    def __init__(self, real, *entailments):
        self.count_tokens, self._entailments, self.premises = real.count_tokens, iter(entailments), []

    def judge(self, pairs):
        self.premises += [pair.premise for pair in pairs]
        return [Judgement(share, 1 - share, 0) for _, share in zip(pairs, self._entailments, strict=False)]


@pytest.mark.parametrize(
    ("entailments", "premises", "score"),
    [
        ([0.95], ["The pool is heated by the sun."], 0.95),
        ([0.6, 0.8], ["The pool is heated by the sun.", EVIDENCE], 0.8),
        ([0.1, 0.05], ["The pool is heated by the sun.", EVIDENCE], 0.1),
    ],
)
def test_a_glance_settles_a_claim_only_when_the_model_is_sure(checker, entailments, premises, score):
    model = Scripted(parts_of(checker)[0], *entailments)
    assert Checker(model).check("The pool is heated.", EVIDENCE).score == pytest.approx(score)
    assert model.premises == premises


def test_a_claim_in_other_words_is_first_read_in_its_context(checker):
    model = Scripted(parts_of(checker)[0], 0.95)
    Checker(model).check("Solar power warms the pool.", EVIDENCE)
    assert model.premises == [EVIDENCE]
