import re
import shutil
import socket
import subprocess
import sys

import pytest

from factrail import KnowledgeBase

pytestmark = pytest.mark.hosts

POLICY = "Shoes can be returned within 30 days."
TRUE, FALSE = "You have 30 days to return shoes.", "You have 90 days to return shoes."
BLOCKED = "I don't know the answer to that."
QUESTION = {"role": "user", "content": "How long do I have to return shoes?"}
KEY = "a-key-for-these-tests"

DIALOG = """
define user ask returns
  "Can I return shoes?"

define flow returns
  user ask returns
  bot answer returns
"""

# Stands in for NeMo's own index, which downloads an embedding model.
FIND_EVERYTHING = """
from nemoguardrails.embeddings.index import EmbeddingsIndex

class Everything(EmbeddingsIndex):
    async def add_items(self, items):
        self.items = items

    async def search(self, text, max_results, threshold=None):
        return self.items

def init(rails, before=globals().get("init", lambda rails: None)):
    before(rails)
    rails.register_embedding_search_provider("everything", Everything)
"""


@pytest.fixture(scope="module")
def nemo(adapter):
    return adapter("nemo", "nemoguardrails")


@pytest.fixture(scope="module")
def server(nemo, tmp_path_factory):
    """The host and port of a real `factrail serve`."""
    options = ["--port", "0", "--threads", "1", "--api-key", KEY, "--max-evidence-chars", "200"]
    command = [sys.executable, "-m", "factrail", "serve", "--kb", tmp_path_factory.mktemp("served") / "kb", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            addresses = (match[1] for line in process.stderr if (match := re.search(r"on http://(\S+)", line)))
            yield next(addresses).rstrip("/")
        finally:
            process.terminate()


@pytest.fixture
def load(nemo, examples, tmp_path):
    """Rails from a copy of an example configuration, with an LLM that gives `answers`."""
    from nemoguardrails import LLMRails, RailsConfig
    from nemoguardrails.testing import FakeLLMModel

    def build(name, *answers, address="", kb=None, dialog=""):
        folder = shutil.copytree(examples / "nemo" / name, tmp_path / name)
        config = (folder / "config.yml").read_text().replace("127.0.0.1:9000", address)
        if kb:
            for part in ("core", "knowledge_base"):
                config += part + ": {embedding_search_provider: {name: everything}}\n"
            (folder / "dialog.co").write_text(dialog)
            (folder / "kb").mkdir()
            (folder / "kb" / "policy.md").write_text(kb)
            with (folder / "config.py").open("a") as code:
                code.write(FIND_EVERYTHING)
        (folder / "config.yml").write_text(config)
        return LLMRails(RailsConfig.from_path(str(folder)), llm=FakeLLMModel(list(answers)))

    return build


@pytest.fixture(params=["in_process", "server"])
def either(request, load):
    address = f"nemo:{KEY}@{request.getfixturevalue('server')}" if request.param == "server" else ""
    return lambda *answers, **options: load(request.param, *answers, address=address, **options)


def chat(chunks):
    return [{"role": "context", "content": {"relevant_chunks": chunks}}] * (chunks is not None) + [QUESTION]


def reply(rails, chunks=POLICY):
    return rails.generate(messages=chat(chunks))["content"]


def test_a_true_answer_passes_and_a_false_one_is_blocked_at_every_turn(either):
    rails, messages = either(TRUE, FALSE, FALSE, TRUE), chat(POLICY)
    for _ in range(4):
        messages += [rails.generate(messages=messages), QUESTION]
    assert [message["content"] for message in messages[2::2]] == [TRUE, BLOCKED, BLOCKED, TRUE]


@pytest.mark.parametrize("chunks", [None, ""])
def test_with_no_evidence_a_claim_is_blocked_and_a_greeting_is_not(either, chunks):
    rails = either(TRUE, "Hello!")
    assert [reply(rails, chunks), reply(rails, chunks)] == [BLOCKED, "Hello!"]


def test_nemos_own_knowledge_base_is_evidence(either):
    rails = either(TRUE, FALSE, kb=f"# Returns\n\n{POLICY}\n")
    assert [reply(rails, None), reply(rails, None)] == [TRUE, BLOCKED]


def test_when_retrieval_finds_nothing_a_claim_is_blocked(either):
    rails = either(FALSE, kb=f"# Returns\n\n{POLICY}\n")

    async def nothing(*_, **__):
        return []

    rails.kb.search_relevant_chunks = nothing
    assert reply(rails, None) == BLOCKED


def test_an_answer_that_a_dialog_rail_asks_for_is_checked(either):
    script = ["  ask returns", f'  "{TRUE}"', "  ask returns", f'  "{FALSE}"']
    rails = either(*script, kb=f"# Returns\n\n{POLICY}\n", dialog=DIALOG)
    assert [reply(rails, None), reply(rails, None)] == [TRUE, BLOCKED]


def test_the_verdict_can_be_read_from_the_context(load):
    response = load("in_process", FALSE).generate(messages=chat(POLICY), options={"output_vars": ["factrail"]})
    outcome = response.output_data["factrail"]
    assert (outcome.is_blocked, outcome.failed, outcome.metadata["status"]) == (True, False, "contradicted")
    assert f"evidence (passage 1): {POLICY}" in outcome.reason


def test_the_action_can_check_against_a_knowledge_base_of_ours(nemo, load, tmp_path):
    rails = load("in_process", TRUE, FALSE)
    with KnowledgeBase(tmp_path / "kb") as base:
        base.add_facts([POLICY])
        rails.register_action(nemo.fact_checking_action(evidence=base))
        assert [reply(rails, None), reply(rails, FALSE)] == [TRUE, BLOCKED]


def test_a_failure_of_the_checker_blocks(nemo, load, broken_checker, caplog):
    rails = load("in_process", TRUE)
    rails.register_action(nemo.fact_checking_action(broken_checker))
    assert reply(rails) == BLOCKED
    assert "blocked without being checked: The model ran out of memory." in caplog.text


@pytest.mark.parametrize(
    ("login", "chunks", "reason"),
    [(f"nemo:{KEY}@", f"{POLICY} " * 10, "max_evidence_chars"), ("", POLICY, "needs its API key")],
    ids=["over the limit", "no key"],
)
def test_a_request_that_the_server_cannot_check_is_blocked(load, server, caplog, login, chunks, reason):
    with caplog.at_level("INFO", "nemoguardrails.library"):
        assert reply(load("server", TRUE, address=login + server), chunks) == BLOCKED
    assert reason in caplog.text


def test_no_answer_gets_out_while_the_server_is_down(load):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        rails = load("server", TRUE, address=f"127.0.0.1:{not_listening.getsockname()[1]}")
        assert reply(rails) == "I'm sorry, an internal error has occurred."


def test_the_example(nemo, run_example):
    assert run_example("nemo/chat.py").splitlines()[1::2] == [f"Bot: {TRUE}", f"Bot: {BLOCKED}"]
