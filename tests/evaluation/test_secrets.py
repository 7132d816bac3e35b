"""No key or login reaches the run store, the cache of replies, an export or a message."""

import pytest

from factrail.errors import InputError
from factrail.models.generators import load_generator, public_url

KEY = "hunter2-0123456789abcdef"


@pytest.fixture
def everything_kept(cli, labelled, home, llm_environment, monkeypatch):
    """All that an evaluation with these options prints, stores and exports."""
    monkeypatch.setenv("FACTRAIL_LLM_API_KEY", KEY)

    def run(*options):
        commands = [
            ("evaluate", "grounding", labelled, "--num-samples", 2, *options),
            ("runs", "show", "latest", "--json"),
            ("runs", "export", "latest"),
        ]
        printed = [done.stdout + done.stderr for done in (cli(*command) for command in commands)]
        files = [path for folder in (home, llm_environment) for path in folder.rglob("*") if path.is_file()]
        return "".join(printed + [path.read_text("latin-1") for path in files])

    return run


@pytest.mark.parametrize("as_completion", [False, True])
def test_a_server_that_repeats_the_key(everything_kept, llm_server, as_completion):
    complaint = f"Your key {KEY} has expired"
    llm_server.script = lambda call: complaint if as_completion else llm_server.fails(401, complaint)
    url = llm_server.url.replace("//", "//me:hunter2pass@") + "?token=hunter2token"
    kept = everything_kept("--llm", "openai", "--model-name", "a", "--base-url", url)
    assert "has expired" in kept
    assert "hunter2" not in kept


def test_a_short_placeholder_for_a_key_stays_in_replies(llm_server, monkeypatch):
    monkeypatch.setenv("FACTRAIL_LLM_API_KEY", "ollama")
    llm_server.replies("Start ollama first.")
    assert load_generator("openai", "a", llm_server.url).reply("How?") == "Start ollama first."


@pytest.mark.parametrize("place", ["def check(answer, evidence): ", ""])
def test_a_users_code_that_raises_with_secrets(everything_kept, tmp_path, place):
    message = f"{KEY} was refused at 'http://me:hunter2pass@127.0.0.1/score?token=hunter2token'"
    (tmp_path / "mine.py").write_text(f"{place}raise ValueError({message!r})")
    kept = everything_kept("--system", f"{tmp_path / 'mine.py'}:check")
    assert "was refused at" in kept
    assert "hunter2" not in kept


@pytest.mark.parametrize("url", ["me:hunter2@127.0.0.1/score", "127.0.0.1:5000/score?token=hunter2"])
def test_an_endpoint_without_its_scheme(everything_kept, url):
    kept = everything_kept("--system", url)
    assert "must be an HTTP address" in kept
    assert "hunter2" not in kept


@pytest.mark.parametrize("login", ["me:12/hunter2", "hun/ter2", "me:12#hunter2"])
def test_a_login_that_would_pass_for_a_host_is_refused(login):
    with pytest.raises(InputError, match="percent-encoded"):
        public_url(f"http://{login}@127.0.0.1/v1")
