import pytest

from factrail import KnowledgeBase, Question, open_solver
from factrail.answering.solvers.yes_no import yes_no_labels

RULES = """
Hens may be kept on a plot, but cockerels are not allowed.

Tenants may not sublet their plots.

The gate is locked at dusk.

## Ponds

These are not allowed.
"""
YES_NO, TRUE_FALSE = ["yes", "no"], ["True", "False"]


@pytest.fixture(scope="module")
def solver(tmp_path_factory, checker):
    with KnowledgeBase(tmp_path_factory.mktemp("kb")) as kb:
        kb.add_text(RULES, source="rules", find_conflicts=False)
        with open_solver("entailment", kb=kb, model=checker.scorers.main.pipeline.model) as opened:
            yield opened


@pytest.mark.parametrize(
    ("stem", "choices", "chosen"),
    [
        ("Are cockerels allowed?", YES_NO, "B"),
        ("Are cockerels allowed?", ["No.", "Yes."], "A"),
        ("Are cockerels allowed?", ["Yes, they are", "No, they are not"], "B"),
        ("Are cockerels allowed?", ["yes", "no", "maybe"], "B"),
        ("I think that cockerels are allowed. Are cockerels allowed?", YES_NO, "B"),
        ("Is it true that cockerels are NOT allowed?", YES_NO, "A"),
        ("Can I keep hens?", YES_NO, "A"),
        ("Can I sublet my plot?", YES_NO, "B"),
        ("Are ponds allowed?", YES_NO, "B"),
        ("Cockerels are allowed.", TRUE_FALSE, "B"),
        ("The gate is locked at dusk. True or false?", TRUE_FALSE, "A"),
        ("Ida lost her hat. Did Ida lose her hat?", YES_NO, "A"),
        ("Ida has no hat. Does Ida have a hat?", YES_NO, "B"),
        ("Is there a cafe?", YES_NO, "AB"),
        ("There is a cafe. True or false?", TRUE_FALSE, "AB"),
        ("Is there a cafe?", ["yes", "no", "not stated"], "C"),
    ],
)
def test_the_reply_that_the_evidence_supports_wins_and_with_no_evidence_neither_does(solver, stem, choices, chosen):
    solution = solver.solve(Question(stem, choices))
    assert solution.chosen == list(chosen)
    assert sum(solution.confidences.values()) == pytest.approx(1)


def test_the_deciding_sentence_is_shown(solver):
    assert (
        solver.solve(Question("Can I sublet?", YES_NO)).evidence["B"][0].text == "Tenants may not sublet their plots."
    )


@pytest.mark.parametrize(
    "choices",
    [
        ["true north", "false dawn"],
        ["NO", "CO"],
        ["Yes, it is wet", "Yes, it is cold", "No, it is dry", "No, it is hot"],
    ],
)
def test_other_choices_make_an_ordinary_question(choices):
    assert yes_no_labels(Question("Which is it?", choices)) == []
