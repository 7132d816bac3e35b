import csv
import json
import re

import pytest

from factrail import Checker, InputError
from factrail.checking.profile import read_profile
from factrail.tuning.labelled import read_labelled

pytestmark = pytest.mark.slow

THINGS = ["kettle", "ladder", "tent", "kayak", "drill", "piano", "sofa", "lamp", "tractor", "camera"]
COLOURS = [("red", "blue"), ("green", "white")]


def rows():
    """Here an owner's word counts as proof, which the model as shipped does not accept."""
    for thing in THINGS:
        for colour, other in COLOURS:
            evidence = f"The seller hopes that the {thing} is {colour}."
            yield {"context": evidence, "response": f"The {thing} is painted {colour}.", "label": "yes"}
            yield {"context": evidence, "response": f"Volcanoes are {other} inside.", "label": "no"}


def write(path, some):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, some[0])
        writer.writeheader()
        writer.writerows(some)
    return path


def test_a_profile_fitted_to_a_spreadsheet_changes_verdicts(cli, checker, tmp_path):
    source, profile = write(tmp_path / "rows.csv", list(rows())), tmp_path / "profile.json"
    result = cli("calibrate", source, "--output", profile, "--false-block-rate", "0.1", "--json")
    report = json.loads(result.stdout)
    assert report["after"]["balanced_accuracy"]["value"] > report["before"]["balanced_accuracy"]["value"] + 0.2
    assert "only 20 true answers" in result.stderr
    answer, evidence = "The sofa is painted red.", "The seller hopes that the sofa is red."
    assert not checker.check(answer, evidence).passed
    assert cli("check", answer, "--evidence", evidence, "--profile", profile).returncode == 0
    assert not Checker(profile=profile).check("The sofa is 3 m long.", "The sofa is 2 m long.").passed


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (10, [], "5 true answers, and this calibration needs at least 15"),
        (40, ["--false-block-rate", "0.01"], "needs at least 99"),
        (40, ["--catch-rate", "90"], "between 0 and 1"),
        (40, ["--catch-rate", "0.9", "--false-block-rate", "0.1"], "not both"),
    ],
)
def test_a_calibration_that_cannot_hold_is_refused(cli, tmp_path, count, options, message):
    result = cli("calibrate", write(tmp_path / "rows.csv", list(rows())[:count]), "-o", tmp_path / "p.json", *options)
    assert result.returncode == 2
    assert message in result.stderr
    assert not (tmp_path / "p.json").exists()


def test_labels_under_an_unknown_name_are_missed_aloud(cli, tmp_path, caplog):
    source = write(tmp_path / "rows.csv", [{"context": "a", "response": "b", "Correct?": "N"}])
    assert "no labels (columns: context, response, Correct?)" in cli("calibrate", source, "-o", tmp_path / "p").stderr
    assert read_labelled(source)[0].supported
    assert "every answer counts as true" in caplog.text


def test_a_profile_that_cannot_be_saved_is_refused_before_the_work(cli, tmp_path):
    source = write(tmp_path / "rows.csv", list(rows())[:2])
    assert "cannot be written" in cli("calibrate", source, "-o", source / "p.json").stderr


def test_a_column_that_may_hold_the_labels_stops_training(tmp_path):
    source = write(tmp_path / "rows.csv", [{"Correct?": row.pop("label"), **row} for row in rows()])
    with pytest.raises(InputError, match=r"Correct\? may hold them.*--column label=NAME"):
        read_labelled(source)


@pytest.mark.parametrize(
    ("answer", "label", "target"),
    [("I don't know.", "no", "--catch-rate=0.9"), ("It weighs 4,718 kg.", "yes", "--false-block-rate=0.05")],
)
def test_a_target_out_of_reach_is_an_error_that_says_what_can_be_had(cli, tmp_path, answer, label, target):
    hopeless = [{"context": f"The {thing} is sold.", "response": answer, "label": label} for thing in THINGS]
    result = cli("calibrate", write(tmp_path / "rows.csv", [*rows(), *hopeless]), "-o", tmp_path / "p.json", target)
    assert (result.returncode, (tmp_path / "p.json").exists()) == (2, False)
    assert re.search(r"still catches plain inventions blocks \d+% of the true answers", result.stderr)


def test_labels_that_are_the_wrong_way_round_give_no_profile(cli, tmp_path):
    swapped = [row | {"label": row["label"] == "no"} for row in rows()]
    result = cli("calibrate", write(tmp_path / "rows.csv", swapped), "-o", tmp_path / "p.json")
    assert (result.returncode, "would pass plain inventions" in result.stderr) == (2, True)


PROFILE = {
    "factrail_profile": 2,
    "weights": {"support": 1},
    "threshold": 0.8,
    "model": "m",
    "revision": "r",
    "notes": {},
}


def test_a_profile_of_another_model_loads_with_a_warning(tmp_path):
    (tmp_path / "p.json").write_text(json.dumps(PROFILE))
    verdict = Checker(profile=tmp_path / "p.json").check("Ice is cold.", "Ice is cold.")
    assert verdict.threshold == 0.8
    assert "fitted to m" in verdict.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(PROFILE | {"factrail_profile": 3}), "newer factrail"),
        (json.dumps(PROFILE | {"weights": {"support": float("nan")}}), "finite"),
        (json.dumps(PROFILE)[:40], "not a valid profile"),
        ("[]", "not a valid profile"),
    ],
)
def test_a_damaged_or_newer_profile_is_refused(tmp_path, content, message):
    (tmp_path / "p.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_profile(tmp_path / "p.json")


@pytest.mark.usefixtures("torch")
def test_training_learns_a_users_standard_and_the_adapter_loads(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTRAIL_CACHE", str(tmp_path / "cache"))
    source, folder = write(tmp_path / "rows.csv", list(rows())), tmp_path / "adapter"
    report = json.loads(cli("train", source, "--output", folder, "--epochs", "6", "--json").stdout)
    assert report["held_out_rows"] == 8
    assert report["after"]["false_block_rate"]["value"] < report["before"]["false_block_rate"]["value"]
    assert (
        cli(
            "check", "The van is painted grey.", "-e", "The seller hopes that the van is grey.", "--model", folder
        ).returncode
        == 0
    )
    assert read_profile(folder / "profile.json").notes["rows"] == 8
    assert "not empty" in cli("train", source, "--output", folder).stderr


@pytest.mark.usefixtures("torch")
def test_true_answers_alone_get_hard_negatives(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTRAIL_CACHE", str(tmp_path / "cache"))
    true = [
        {"evidence": f"A {thing} costs ${20 + place}.", "answer": f"The {thing} is ${20 + place}."}
        for place, thing in enumerate(THINGS)
    ]
    result = cli("train", write(tmp_path / "rows.csv", true), "--output", tmp_path / "adapter", "--json")
    assert json.loads(result.stdout)["hard_negatives"] == 10
    assert "optimistic" in result.stderr
