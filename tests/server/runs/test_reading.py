import json

import pytest

from factrail.evaluation.runner import evaluate


@pytest.fixture
def run(rows, tmp_path):
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return lambda system="overlap": evaluate("grounding", tmp_path / "rows.jsonl", system=system).run.id


def test_the_report_is_the_command_line_s(client, run, cli):
    run_id = run()
    printed = json.loads(cli("runs", "show", run_id, "--json").stdout)
    assert client.get(f"/v1/runs/{run_id}/report").json() | {"error_items": []} == printed


def test_items_are_narrowed_and_paged(client, run):
    path = f"/v1/runs/{run()}/items"

    def found(**query):
        page = client.get(path, params=query).json()
        return page["total"], "".join(item["id"] for item in page["items"])

    assert found(offset=1, limit=2) == (5, "bc")
    assert found(limit=2, last_first=True) == (5, "ed")
    assert [found(outcome=outcome)[1] for outcome in ("failing", "right", "false_block", "miss", "error")] == [
        "abe",
        "cd",
        "a",
        "be",
        "",
    ]
    assert found(outcome="failing", by="set", group="o'clock") == (1, "e")
    assert found(by="kind", group="pets") == (0, "")
    assert client.get(path, params={"by": "set"}).status_code == 422


def test_runs_are_paged_from_the_newest(client, run):
    first, _ = run(), run()
    page = client.get("/v1/runs?offset=1").json()
    assert (page["total"], [each["run"] for each in page["runs"]]) == (2, [first])


def test_a_comparison_counts_the_changes_and_pages_them(client, run):
    path = f"/internal/runs/{run()}/comparison/{run(lambda answer, evidence: 0.0)}"
    comparison = client.get(path).json()
    assert (comparison["fixed"], comparison["broken"]) == (2, 1)
    assert comparison["breakdowns"]["set"]["o'clock"] == {"n": 2, "first": 0.5, "second": 1.0}

    (pair,) = client.get(f"{path}/items", params={"change": "fixed", "by": "set", "group": "pets"}).json()["items"]
    assert (pair["first"]["id"], pair["first"]["credit"], pair["second"]["credit"]) == ("b", 0, 1)


def test_runs_that_cannot_be_compared_are_a_conflict(client, run):
    assert (
        client.get(f"/internal/runs/{run()}/comparison/{evaluate('exam', solver='random').run.id}").status_code == 409
    )
    assert client.get("/internal/runs/latest/comparison/nothing").status_code == 404


def test_the_export_is_the_command_line_s(client, run, cli):
    run_id = run()
    assert (
        client.get(f"/internal/runs/{run_id}/export").text == cli("runs", "export", run_id, "--format", "html").stdout
    )
