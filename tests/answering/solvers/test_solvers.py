import math
from types import SimpleNamespace

import numpy as np
import pytest

from factrail import InputError, KnowledgeBase, LimitError, ModelError, Passage, Question, Solution, open_solver
from factrail.models.protocols import Prediction

FACTS = [
    "The Tarn ferry leaves from Mill Quay.",
    "The Tarn ferry carries bicycles.",
    "The Tarn ferry carries dogs.",
    "The Tarn ferry carries prams.",
    "Horses must go round by the bridge.",
    "The museum is on Salt Street.",
]
QUAY = Question("Where does the Tarn ferry leave from?", ["Salt Street", "Mill Quay", "the bridge"])


@pytest.fixture
def kb(tmp_path):
    with KnowledgeBase(tmp_path / "kb") as base:
        base.add_facts(FACTS, source="guide")
        yield base


@pytest.fixture(params=["text-search", "entailment"])
def solver(request, kb, checker):
    model = {"model": checker.scorers.main.pipeline.model} if request.param == "entailment" else {}
    with open_solver(request.param, kb=kb, **model) as opened:
        yield opened


def test_the_choice_that_the_base_supports_wins_and_shows_its_sentence(solver):
    solution = solver.solve(QUAY)
    assert solution.chosen == ["B"]
    assert solution.evidence["B"][0].text == FACTS[0]
    assert solution.evidence["B"][0].source.startswith("guide")


def test_an_answer_follows_a_correction(solver, kb):
    kb.edit("The Tarn ferry leaves from Salt Street.", replaces=1)
    assert solver.solve(QUAY).chosen == ["A"]


@pytest.mark.parametrize(
    "stem", ["Which of these does the Tarn ferry NOT carry?", "The Tarn ferry carries all of the following except"]
)
def test_the_odd_one_out_is_the_least_supported(solver, stem):
    assert solver.solve(Question(stem, ["dogs", "horses", "bicycles", "prams"])).chosen == ["B"]


@pytest.mark.parametrize("name", ["random", "text-search", lambda question: [1, 0, 0]])
def test_what_is_not_a_question_is_refused_with_the_way_to_make_one(name):
    with open_solver(name) as solver, pytest.raises(InputError, match=r"factrail\.Question\(stem, choices\)"):
        solver.solve(QUAY.to_dict())


def test_a_blank_is_filled(solver):
    assert solver.solve(Question("The museum is on ____.", ["Mill Quay", "Salt Street"])).chosen == ["B"]


@pytest.mark.parametrize("stem", ["?", "which", 'AND OR "( * body:', "\ud83d 日本語?"])
def test_an_odd_stem_gets_finite_confidences(solver, stem):
    confidences = solver.solve(Question(stem, ["...", "NOT", "the ferry"])).confidences
    assert list(confidences) == ["A", "B", "C"]
    assert all(map(math.isfinite, confidences.values()))


def test_a_story_too_long_for_the_model_is_judged_by_its_telling_sentences(kb, checker):
    model = checker.scorers.main.pipeline.model
    small = SimpleNamespace(name="base", revision="", max_tokens=48, count_tokens=model.count_tokens)
    judged = []
    small.judge = lambda pairs: judged.extend(pairs) or model.judge(pairs)
    stem = "It rained that day. " * 20 + "Ida lost her hat. " + "Nobody came. " * 20 + "What did Ida lose?"
    with open_solver("entailment", kb=kb, model=small) as solver:
        solver.solve(Question(stem, ["her hat", "her dog"]))
    assert max(map(model.count_tokens, judged)) <= 48
    assert {"Ida lost her hat." in pair.premise for pair in judged} == {True}


def test_what_a_model_remembers_fills_a_gap_but_does_not_outvote_a_stored_fact(kb, checker):
    model = checker.scorers.main.pipeline.model

    def remembered(pair):
        return Prediction(0.95, 0.04, 0.01) if "Salt Street" in pair.claim else Prediction(0.001, 0.009, 0.99)

    sure = SimpleNamespace(name="base", revision="", max_tokens=model.max_tokens, count_tokens=model.count_tokens)
    sure.judge = lambda pairs: [remembered(pair) if pair.premise == "." else model.judge([pair])[0] for pair in pairs]
    with open_solver("entailment", kb=kb, model=sure) as solver:
        assert solver.solve(QUAY).chosen == ["B"]
        assert solver.solve(Question("Where does the night bus leave from?", QUAY.choices)).chosen == ["A"]


def test_a_choice_too_long_for_the_model_is_an_error_and_is_not_cut(kb, checker):
    with (
        open_solver("entailment", kb=kb, model=checker.scorers.main.pipeline.model) as solver,
        pytest.raises(LimitError, match="tokens"),
    ):
        solver.solve(Question("Which is it?", ["ferry " * 600, "bus"]))


def test_a_guess_depends_on_the_seed_and_the_question_alone():
    other = Question("Which?", ["one", "two", "three"])
    with open_solver("random", seed=1) as first, open_solver("random", seed=1) as again, open_solver("random") as zero:
        again.solve(other)
        assert first.solve(QUAY) == again.solve(QUAY) != zero.solve(QUAY)
        assert first.solve(QUAY) != first.solve(other)


@pytest.mark.parametrize(
    ("stem", "choices", "cause"),
    [
        (" ", ["a", "b"], "stem"),
        ("Which?", ["a"], "at least two"),
        ("Which?", "ab", "must be a list"),
        ("Which?", [("A", "x"), ("A", "y")], "2 choices have the label 'A'"),
        ("Which?", ["x", {"label": "B"}], "Choice 2 must have a label and a text"),
        ("Which?", ["x", {"label": "B", "text": None}], "text of choice 2"),
        ("Which?", ["x"] * 27, "the most is 26"),
    ],
)
def test_a_malformed_question_is_refused_with_the_cause(stem, choices, cause):
    with pytest.raises(InputError, match=cause):
        Question(stem, choices)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("randm", {}, "Choose from: random, text-search"),
        ("random", {"kb": "x"}, "--kb does not apply to the random solver"),
        ("text-search", {"kb": "nowhere"}, "no knowledge base in nowhere"),
        ("word-vectors", {}, "needs --vectors"),
        ("llm", {}, "needs --llm"),
        ("llm", {"llm": "openai"}, "factrail.load_generator"),
        (lambda question: [], {"kb": "x"}, "give its __init__ a kb parameter"),
        (object(), {}, "is no solver"),
    ],
)
def test_a_solver_that_cannot_be_opened_says_why(name, options, cause):
    with pytest.raises(InputError, match=cause), open_solver(name, **options):
        pass


@pytest.mark.parametrize(
    "reply",
    [{"B": 2, "A": -1}, [0, 5, 1], np.array([0, 5, 1], np.float32), Solution({"B": 1}, {"B": [Passage("Seen.")]})],
)
def test_a_solver_of_your_own_can_reply_in_several_ways(reply):
    with open_solver(lambda question: reply) as solver:
        assert solver.solve(QUAY).to_dict()["chosen"] == ["B"]


@pytest.mark.parametrize(
    "reply",
    [None, np.array(1), Solution({"B": 1}, ["x"]), {}, {"B": math.nan}, {"B": math.inf}, {"Z": 1}, {"B": "1"}, [1, 2]],
)
def test_a_faulty_reply_is_never_a_choice(reply):
    with open_solver(lambda question: reply) as solver, pytest.raises(ModelError):
        solver.solve(QUAY)


def test_a_class_written_for_aristo_mini_works_in_process():
    class Last:
        def solver_info(self):
            return "the last one"

        def answer_question(self, question):
            rated = [SimpleNamespace(choice=choice, confidence=n) for n, choice in enumerate(question.choices)]
            return SimpleNamespace(choiceConfidences=rated)

    with open_solver(Last) as solver:
        assert (solver.name, solver.solve(QUAY).chosen) == ("the last one", ["C"])


def test_an_installed_package_can_offer_a_solver(tmp_path, monkeypatch):
    (tmp_path / "offered_solver.py").write_text("def longest(q):\n    return [len(c.text) for c in q.choices]\n")
    (info := tmp_path / "offered-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: offered\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[factrail.solvers]\nlongest = offered_solver:longest\n")
    monkeypatch.syspath_prepend(tmp_path)
    with open_solver("longest") as solver:
        assert solver.solve(QUAY).chosen == ["A"]
