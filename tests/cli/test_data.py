import json

import pytest


@pytest.mark.parametrize("form", ["txt", "jsonl"])
def test_generated_probes_pass_their_own_audit(cli, tmp_path, form):
    done = cli(
        "data", "probes", "-o", tmp_path, "--train-size", 90, "--evaluation-size", 30, "--format", form, "--json"
    )
    for split, size in (("train", 90), ("evaluation", 30)):
        audit = json.loads(cli("data", "audit", json.loads(done.stdout)[split]["output"], "--json").stdout)
        assert (audit["pairs"], audit["misfiled"], audit["skipped"]) == (size, [], [])
        assert audit["heuristics"]["lexical_overlap"]["labels"]["entailment"] == size / 2


def test_an_unknown_subcase_is_refused_and_nothing_written(cli, tmp_path):
    done = cli("data", "probes", "-o", tmp_path / "out", "--subcase", "passive")
    assert done.returncode == 2
    assert "le_passive" in done.stderr
    assert not (tmp_path / "out").exists()


def test_an_audit_without_parses_says_what_it_skipped_and_prints_text_as_text(cli, tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("premise,claim,label\nAnn saw Bo \x1b[2J,Bo saw Ann,neutral\n")
    done = cli("data", "audit", path, "--column", "hypothesis=claim")
    assert "lexical_overlap: 1 fit (1 neutral)" in done.stdout
    assert "constituent: skipped" in done.stdout
    assert "Ann saw Bo \\x1b[2J => Bo saw Ann" in done.stdout
