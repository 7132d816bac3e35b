import json

import pytest

from factrail import compare_runs, evaluate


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


@pytest.mark.parametrize(
    ("before", "after", "p_value", "finding"),
    [
        (range(4), (), 2 / 2**4, "unclear"),
        (range(7), (), 2 / 2**7, "better"),
        ((), range(7), 2 / 2**7, "worse"),
        (range(5), (9,), 2 * 7 / 2**6, "unclear"),
        ((), (), 1, "unclear"),
    ],
)
def test_few_flipped_items_get_an_exact_test(labelled, before, after, p_value, finding):
    runs = [evaluate("grounding", labelled, system=wrong_on(*numbers)).run.id for numbers in (before, after)]
    change = compare_runs(*runs).metrics["accuracy"]
    assert (change.difference.low <= 0 <= change.difference.high) == (finding == "unclear")
    assert (change.p_value, change.finding) == (p_value, finding)


def test_flips_within_one_document_count_once(write_rows):
    rows = [{"evidence": "E.", "answer": f"A {n}", "label": 1 - n % 2, "group": n // 8} for n in range(80)]
    runs = [evaluate("grounding", write_rows(rows), system=wrong_on(*wrong)).run.id for wrong in (range(16), ())]
    assert compare_runs(*runs).metrics["accuracy"].p_value == 0.5


@pytest.mark.parametrize("has_ids", [False, True])
def test_items_are_paired_when_one_run_has_more_files(write_rows, has_ids):
    def file(name):
        rows = [
            {"evidence": name, "answer": f"A {n}", "label": n % 2} | ({"id": n} if has_ids else {}) for n in range(3)
        ]
        return write_rows(rows, f"{name}.jsonl")

    runs = [evaluate("grounding", *map(file, names), system="overlap").run.id for names in ("b", "ab")]
    assert compare_runs(*runs).to_dict()["unpaired"] == {"first": 0, "second": 3}
