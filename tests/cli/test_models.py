import json


def test_nothing_is_ready_in_a_new_cache(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTRAIL_CACHE", str(tmp_path))
    result = cli("models", "list")
    rows = [line.split()[:3] for line in result.stdout.splitlines()[:5]]
    assert rows == [[name, "not", "pulled"] for name in ("base", "fast", "large", "multilingual", "embedder")]
    assert str(tmp_path) in result.stdout


def test_pull_makes_the_default_model_and_the_embedder_ready(cli):
    assert cli("models", "pull", "--threads", "1").stdout.startswith("base is ready")
    listed = json.loads(cli("models", "list", "--json").stdout)["models"]
    assert {"base", "embedder"} <= {model["name"] for model in listed if model["ready"]}


def test_an_unknown_model_is_one_line_and_status_2(cli):
    result = cli("models", "pull", "bsae")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
