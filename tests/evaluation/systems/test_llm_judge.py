import json

import pytest


@pytest.fixture
def judge(cli, write_rows, llm_server):
    rows = write_rows([{"evidence": "Tea is $2.", "answer": name, "label": 1} for name in ("First.", "Second.")])
    return lambda *options: cli("evaluate", "grounding", rows, *llm_server.options, "--llm-concurrency", 1, *options)


def test_resuming_asks_again_where_the_reply_was_unclear(judge, cli, llm_server):
    llm_server.replies("Yes", "Hard to say.", "Yes")
    assert judge().returncode == 2
    assert json.loads(cli("runs", "resume", "latest", "--json").stdout)["errors"] == 0
    assert (judge().returncode, len(llm_server.calls)) == (0, 3)


def test_a_prompt_of_ones_own_is_sent_and_may_not_change(judge, cli, llm_server, tmp_path):
    prompt = tmp_path / "prompt.txt"
    prompt.write_text("Asked: $question\n\nFor $5 or $$6: does $evidence entail ${claim}?\n")
    judge("--judge-prompt", prompt)
    assert llm_server.calls[0].prompt == 'For $5 or $6: does "Tea is $2." entail "First."?'
    prompt.write_text("$evidence $claim")
    assert "started with prompt" in cli("runs", "resume", "latest").stderr


@pytest.mark.parametrize(
    ("text", "fault"),
    [("{{ evidence }} $claim", "has no $evidence"), ("$evidence $claim $facts", "placeholder $facts")],
)
def test_a_prompt_with_the_wrong_placeholders_is_refused(judge, llm_server, tmp_path, text, fault):
    (tmp_path / "prompt.txt").write_text(text)
    assert (fault in judge("--judge-prompt", tmp_path / "prompt.txt").stderr, llm_server.calls) == (True, [])
