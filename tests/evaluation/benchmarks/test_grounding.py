import itertools
import random

import pytest

from factrail.errors import InputError
from factrail.evaluation.runner import evaluate


@pytest.fixture
def measure(write_rows):
    """Evaluate rows that carry their own `prediction`."""

    def run(rows):
        rows = [{"id": n, "evidence": f"Text {n}.", "answer": "0123456789", **row} for n, row in enumerate(rows)]
        predictions = write_rows([{"id": row["id"], **row.pop("prediction")} for row in rows], "predictions.jsonl")
        return evaluate("grounding", write_rows(rows), predictions=predictions)

    return run


def scored(pairs, **extra):
    return [{"label": label, "prediction": {"score": score}, **extra} for label, score in pairs]


def values(summary):
    return {name: estimate.value for name, estimate in summary.metrics.items()}


def test_metrics_match_a_worked_example(measure):
    report = measure(scored([(1, 0.95), (1, 0.95), (1, 0.5), (1, 0.25), (0, 0.25), (0, 0.75)]))
    assert values(report) == pytest.approx(
        {
            "accuracy": 4 / 6,
            "balanced_accuracy": (3 / 4 + 1 / 2) / 2,
            "auc": 5.5 / 8,
            "precision": 1 / 2,
            "recall": 1 / 2,
            "false_block_rate": 1 / 4,
            "calibration_error": (0.1 + 0.5 + 0.5 + 0.75) / 6,
        }
    )
    curve = {point["threshold"]: (point["false_block_rate"], point["miss_rate"]) for point in report.details["curve"]}
    assert (curve[0.25], curve[0.5], curve[0.8]) == ((0, 1), (0.25, 0.5), (0.5, 0))


def test_auc_is_the_share_of_pairs_ranked_right(measure):
    chance = random.Random(0)
    pairs = [(chance.randrange(2), round(chance.random(), 1)) for _ in range(80)]
    good, bad = ([score for label, score in pairs if label == wanted] for wanted in (1, 0))
    wins = sum((a > b) + (a == b) / 2 for a, b in itertools.product(good, bad))
    assert values(measure(scored(pairs)))["auc"] == pytest.approx(wins / len(good) / len(bad))


def test_each_set_counts_the_same_except_in_accuracy(measure):
    report = measure(scored([(1, 1), (0, 0)] * 9, set="easy") + scored([(1, 0), (0, 1)], set="hard"))
    assert (values(report)["accuracy"], values(report)["balanced_accuracy"], values(report)["auc"]) == (0.9, 0.5, 0.5)
    assert [(name, group.n) for name, group in report.breakdowns["set"].items()] == [("easy", 18), ("hard", 2)]


def test_a_set_with_one_label_has_no_auc(measure):
    report = measure(scored([(1, 0.9), (1, 0.2)]))
    assert "auc" not in report.metrics
    assert report.details["curve"] == []


def test_an_error_is_the_worst_reply_in_every_metric(measure):
    failed = [{"label": label, "prediction": {"error": "too long"}} for label in (1, 0)]
    report = measure(scored([(1, 1), (0, 0)]) + failed)
    assert report.errors == 2
    assert set(values(report).values()) == {0.5}


def test_span_f1_counts_the_characters_flagged_in_failed_claims(measure):
    def verdict(status, start, end):
        return {"score": 0.1, "claims": [{"status": status, "flags": [{"start": start, "end": end}]}]}

    rows = [
        {"label": 0, "spans": [[0, 4]], "prediction": verdict("unsupported", 2, 8)},
        {"label": 1, "spans": [], "prediction": verdict("contradicted", 0, 2)},
        {"label": 1, "spans": [], "prediction": verdict("supported", 0, 9)},
        {"label": 0, "prediction": verdict("unsupported", 0, 9)},
    ]
    assert values(measure(rows))["span_f1"] == pytest.approx(2 * 2 / (4 + 8))


@pytest.mark.parametrize("shared", [{"group": "one"}, {"evidence": "The same."}])
def test_rows_of_one_document_give_a_wider_interval(measure, shared):
    pairs = [(1, 1), (0, 1), (0, 0)] * 20
    apart, together = (measure(scored(pairs, **extra)).metrics["accuracy"] for extra in ({}, shared))
    assert together.high - together.low > 2 * (apart.high - apart.low)


@pytest.mark.parametrize("bad", [{"label": "maybe"}, {"spans": [[3, 99]]}, {"spans": [3, 4]}, {"spans": "words"}])
def test_a_bad_row_is_named_and_stops_the_run(measure, bad):
    with pytest.raises(InputError, match=r"rows.jsonl, \w+ 2"):
        measure(scored([(1, 1)]) + scored([(0, 0)], **bad))


def test_files_without_sets_or_ids_are_told_apart(write_rows):
    files = [write_rows([{"context": name, "response": name, "label": "yes"}], f"{name}.jsonl") for name in "ab"]
    report = evaluate("grounding", *files, system="overlap")
    assert [(result.item.id, result.item.groups["set"]) for result in report.results] == [("a:1", "a"), ("b:1", "b")]


def test_a_line_of_totals_is_left_out_and_listed(tmp_path):
    (tmp_path / "rows.csv").write_text(
        "id,evidence,answer,label\na,Rain fell.,Rain fell.,1\nb,,Rain fell.,0\nTotal,,,1\n"
    )
    report = evaluate("grounding", tmp_path / "rows.csv", system="overlap")
    assert (report.n, report.run.definition.left_out) == (2, {"no evidence and no answer": ["Total"]})


def test_passing_everything_on_true_answers_meets_no_gate_on_balanced_accuracy(measure, cli):
    assert values(measure(scored([(1, 1)] * 4))).keys() == {"accuracy", "false_block_rate", "calibration_error"}
    gated = cli("runs", "show", "latest", "--fail-under", "balanced_accuracy=0.9")
    assert (gated.returncode, "give no balanced_accuracy" in gated.stderr) == (2, True)


def test_a_set_is_left_out_of_the_mean_of_a_metric_that_it_does_not_define(measure, cli):
    report = measure(scored([(1, 1), (0, 0)], set="mixed") + scored([(1, 1)] * 3, set="true"))
    assert (values(report)["precision"], report.metrics["balanced_accuracy"].n) == (1, 2)
    assert "Precision, from 1 of 2 sets" in cli("runs", "show", "latest").stdout


def test_each_rate_has_its_own_denominator(measure):
    metrics = measure(scored([(1, 1), (1, 1), (1, 1), (0, 0), (0, 1)])).metrics
    assert [metrics[name].n for name in ("accuracy", "false_block_rate", "recall", "precision")] == [5, 3, 2, 1]


def test_the_interval_of_a_calibrated_checker_reaches_zero(measure):
    chance = random.Random(0)
    scores = [chance.random() for _ in range(100)]
    error = measure(scored([(int(chance.random() < score), score) for score in scores])).metrics["calibration_error"]
    assert error.low == 0 < error.value
