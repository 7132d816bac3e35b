import importlib.util
import subprocess
import sys

import pytest

# JSON Schema cannot say that a message needs a role or that a fact needs a word, so a sound body may get 413 or 422.
CONFIGURATION = """
[checks.positive_data_acceptance]
expected-statuses = ["2xx", 404, 409, 413, 422]

[checks.negative_data_rejection]
expected-statuses = [400, 404, 413, 415, 422]
"""
# The AlignScore routes answer 200 to anything, so only the shape of their responses can be held to the document.
SHAPES = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.slow
@pytest.mark.parametrize(
    "selection",
    [
        ["--exclude-path-regex", "alignscore", "--checks", "all"],
        ["--include-path-regex", "alignscore", "--checks", SHAPES],
    ],
    ids=["api", "alignscore"],
)
def test_the_server_does_what_its_document_says(serve, missing, tmp_path, selection):
    if not importlib.util.find_spec("schemathesis"):
        missing("schemathesis is not installed")
    client = serve(api_key="s3cret")
    facts = ["Ada runs Acme.", "Acme owns Tern.", "Acme owns Skarv."]
    client.post("/v1/kb/add", json={"facts": facts}, auth=("", "s3cret")).raise_for_status()
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.url}/openapi.json", *selection]
    command += ["--header", "Authorization: Bearer s3cret", "--phases", "examples,coverage,fuzzing"]
    command += ["--seed", "1", "--max-examples", "25", "--request-timeout", "60", "--no-color"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
