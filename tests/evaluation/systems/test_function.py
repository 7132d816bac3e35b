import json

import numpy as np
import pytest

from factrail.errors import InputError
from factrail.evaluation.runner import evaluate


@pytest.fixture
def row(write_rows):
    return write_rows([{"question": "Q", "evidence": "E", "answer": "A", "label": 1}])


async def later(answer, evidence):
    return 0.9


@pytest.mark.parametrize(
    "function",
    [
        lambda claim, context: (claim, context) == ("A", "E"),
        lambda a, e, q: (a, e, q) == ("A", "E", "Q"),
        lambda a, e, question=None: (a, e, question) == ("A", "E", "Q"),
        lambda *values: values[:2] == ("A", "E"),
        lambda question, evidence, answer: (answer, evidence, question) == ("A", "E", "Q"),
        lambda a, e: np.float32(0.7),
        lambda a, e: np.bool_(True),
        later,
    ],
)
def test_usual_signatures_and_replies_work(row, function):
    assert evaluate("grounding", row, system=function).metrics["accuracy"].value == 1


@pytest.mark.parametrize("reply", ["no", None, float("nan"), 1.5, -1, [0.9], {"score": 1}])
def test_a_reply_that_is_no_score_is_an_error(row, reply):
    assert evaluate("grounding", row, system=lambda a, e: reply).errors == 1


def test_a_function_that_cannot_be_called_is_refused_at_once(row):
    with pytest.raises(InputError, match=r"must take \(answer, evidence\)"):
        evaluate("grounding", row, system=lambda text: 1)


def test_a_file_may_print_but_not_change_before_a_resume(row, cli, tmp_path):
    code = tmp_path / "mine.py"
    code.write_text("print('loading')\ndef check(a, e):\n    print(a)\n    return 1\n")
    assert json.loads(cli("evaluate", "grounding", row, "--system", f"{code}:check", "--json").stdout)["errors"] == 0
    assert "defines no 'other'" in cli("evaluate", "grounding", row, "--system", f"{code}:other").stderr
    code.write_text(code.read_text().replace("1", "0"))
    assert "Cannot resume" in cli("runs", "resume", "latest").stderr


def test_a_resume_names_the_neighbouring_file_that_changed(row, cli, tmp_path):
    (tmp_path / "mine.py").write_text("def check(a, e):\n    from my_floor import FLOOR\n    return FLOOR\n")
    (tmp_path / "my_floor.py").write_text("FLOOR = 1\n")
    cli("evaluate", "grounding", row, "--system", f"{tmp_path}/mine.py:check")
    (tmp_path / "my_floor.py").write_text("FLOOR = 0\n")
    assert "the code in my_floor.py has changed" in cli("runs", "resume", "latest").stderr


@pytest.mark.parametrize(
    ("reply", "options", "expected"),
    [
        ("Entailment", {}, (True, "entailment")),
        ("not_entailment", {}, (False, "non-entailment")),
        ([0.4, 0.3, 0.3], {}, (True, "entailment")),
        ([0.4, 0.3, 0.3], {"threshold": 0.5}, (False, None)),
        ((0.5, 0.5, 0), {}, (False, "neutral")),
        (
            np.array([0.8, 0.1, 0.1], "f"),
            {"labels": ["contradiction", "neutral", "entailment"]},
            (False, "contradiction"),
        ),
        ({"NEUTRAL": 0.7, "ENTAILMENT": 0.2, "CONTRADICTION": 0.1}, {}, (False, "neutral")),
        ([4.2, -1.0, 0.3], {}, (None, None)),
        ([0.9, 0.9, 0.9], {}, (None, None)),
    ],
)
def test_a_function_may_return_a_label_or_three_probabilities(write_rows, reply, options, expected):
    pair = write_rows([{"sentence1": "P.", "sentence2": "H.", "gold_label": "neutral"}])
    (result,) = evaluate("hans", pair, system=lambda hypothesis, premise: reply, **options).results
    assert (result.output.get("passed"), result.output.get("label")) == expected
