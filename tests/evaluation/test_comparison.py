import json

import pytest

from factrail.evaluation.runner import evaluate


def wrong_on(*numbers):
    return lambda answer, evidence: (int(answer.split()[-1]) % 2 == 0) != (int(answer.split()[-1]) in numbers)


def test_compare_gives_the_difference_and_the_items_that_flipped(labelled, cli):
    first = evaluate("grounding", labelled, system=wrong_on(1, 2, 3, 4)).run.id
    second = evaluate("grounding", labelled, system=wrong_on(4, 5)).run.id

    found = json.loads(cli("runs", "compare", first, second, "--json").stdout)

    assert (found["n"], found["fixed"], found["broken"]) == (20, ["r1", "r2", "r3"], ["r5"])
    assert found["breakdowns"] == {"set": {"rows": {"n": 20, "first": 0.8, "second": 0.9}}}
    change = found["metrics"]["accuracy"]
    assert (change["first"], change["second"]) == (0.8, 0.9)
    assert change["difference"]["low"] < 0 < change["difference"]["value"] == pytest.approx(0.1)
    assert "3 fixed, 1 broken" in cli("runs", "compare", first, second).stdout


def test_only_the_same_items_are_paired(labelled, write_rows, cli):
    whole = evaluate("grounding", labelled, system="overlap").run.id
    sample = evaluate("grounding", labelled, system="overlap", num_samples=6).run.id
    assert json.loads(cli("runs", "compare", whole, sample, "--json").stdout)["unpaired"] == {"first": 14, "second": 0}

    same_id = write_rows([{"id": "r0", "evidence": "Other.", "answer": "Other.", "label": 1}], "other.jsonl")
    refused = cli("runs", "compare", whole, evaluate("grounding", same_id, system="overlap").run.id)
    assert refused.returncode == 2
    assert "share no finished item" in refused.stderr
