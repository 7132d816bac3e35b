import base64
import json
import math
import socket
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from factrail.errors import InputError, ModelError
from factrail.models.generators import CutReplyError, Usage, load_generator

KEY = "made-up-key-0123456789"


@pytest.fixture
def generator(llm_server):
    return load_generator("openai", "scripted", llm_server.url)


@pytest.fixture
def waits(monkeypatch):
    """The client's pauses between tries, which take no time."""
    seconds = []
    monkeypatch.setattr("time.sleep", seconds.append)
    return seconds


def test_a_local_server_needs_no_key(llm_server, generator):
    llm_server.replies(" Paris, of course\n")

    assert generator.reply("The capital?", max_tokens=9) == "Paris, of course"
    assert generator.usage == Usage(calls=1, prompt_tokens=2, completion_tokens=3)
    (call,) = llm_server.calls
    assert call.path == "/v1/chat/completions"
    assert (call.body["model"], call.body["temperature"], call.body["max_tokens"]) == ("scripted", 0, 9)


def test_a_completions_only_model_is_found_out_once(llm_server, generator):
    refusal = llm_server.fails(404, "This is not a chat model and thus not supported in this endpoint.")
    llm_server.script = lambda call: refusal if "chat" in call.path else "\n\nyes"

    assert [generator.reply("a"), generator.reply("b")] == ["yes", "yes"]
    assert [call.path for call in llm_server.calls] == ["/v1/chat/completions", "/v1/completions", "/v1/completions"]


def test_a_chat_only_model_completes_text(llm_server, generator):
    refusal = llm_server.fails(400, "This is a chat model and not supported in the v1/completions endpoint.")
    llm_server.script = lambda call: "Rome\nQ: more" if "chat" in call.path else refusal

    assert generator.complete("Q: Italy? A:", stop=["\n"]) == "Rome"


def test_refused_parameters_are_learnt_and_stop_strings_still_hold(llm_server, generator):
    refusals = {
        "max_tokens": "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
        "stop": "Unrecognized request argument supplied: stop",
    }

    def script(call):
        refused = [llm_server.fails(400, message) for name, message in refusals.items() if name in call.body]
        return refused[0] if refused else "one. two"

    llm_server.script = script
    assert generator.complete("a", stop=["."]) == "one"
    llm_server.calls.clear()
    assert generator.complete("b", stop=["."], max_tokens=7) == "one"
    assert [call.body for call in llm_server.calls] == [
        {"model": "scripted", "prompt": "b", "max_completion_tokens": 7}
    ]


def test_an_overflowing_prompt_does_not_lift_the_token_limit(llm_server, generator):
    llm_server.replies(llm_server.fails(400, "'max_tokens' is too large: the context is 9", param="max_tokens"), "ok")
    with pytest.raises(ModelError, match="the context is 9"):
        generator.reply("a")
    generator.reply("b")
    assert ["max_tokens" in call.body for call in llm_server.calls] == [True, True]


@pytest.mark.parametrize("kind", ["hidden", "field", "inline", "error"])
def test_a_reasoning_model_gets_room_to_reason(llm_server, generator, kind):
    out_of_room = {
        "hidden": llm_server.says(None, "length"),
        "field": llm_server.says("Ye", "length", reasoning="Hmm."),
        "inline": llm_server.says("<think>Hmm", "length"),
        "error": llm_server.fails(400, "Could not finish the message because max_tokens was reached."),
    }[kind]
    llm_server.script = lambda call: "<think>No?</think>\nYes" if call.body["max_tokens"] > 2000 else out_of_room

    assert [generator.reply("a"), generator.reply("b")] == ["Yes", "Yes"]
    assert len(llm_server.calls) == 3


def test_a_cut_reply_is_an_error_unless_it_reached_a_stop_string(llm_server, generator):
    llm_server.replies(llm_server.says(" one\ntw", "length"))
    with pytest.raises(CutReplyError):
        generator.reply("a")
    assert generator.complete("a", stop=["w", "\n"]) == " one"


def test_retry_after_is_obeyed(llm_server, generator, waits):
    llm_server.replies(llm_server.fails(429, retry_after="7"), llm_server.fails(503, retry_after="3"), "ok")

    assert generator.reply("a") == "ok"
    assert waits == pytest.approx([7, 3], abs=1)


def test_retries_come_to_an_end(llm_server, generator, waits):
    llm_server.replies(llm_server.fails(429, "Slow down"))
    with pytest.raises(ModelError, match=r"429: Slow down.*--llm-concurrency"):
        generator.reply("a")
    assert len(llm_server.calls) == 5


def test_a_silent_server_times_out(llm_server, waits):
    finished = threading.Event()
    llm_server.script = lambda call: finished.wait(30) and "late"
    with pytest.raises(ModelError, match="--llm-timeout"):
        load_generator("openai", "scripted", llm_server.url, timeout=0.05).reply("a")
    finished.set()


def test_only_the_first_call_waits_for_a_server_that_is_down(llm_environment, waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        generator = load_generator("openai", "m", f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        for prompt in "abc":
            with pytest.raises(ModelError, match="could not be reached"):
                generator.reply(prompt)
    assert len(waits) == 4


def test_an_unknown_model_is_named(llm_server, generator):
    llm_server.script = lambda call: llm_server.fails(404, f"no model at {call.path}")
    with pytest.raises(ModelError, match=r"no model at /v1/chat/completions.*--model-name"):
        generator.reply("a")


@pytest.mark.parametrize(
    "body",
    [
        b"<html>Sign in</html>",
        b"\xff\xfe{",
        b"",
        [],
        {"choices": []},
        {"choices": ["yes"]},
        {"error": {"message": "overloaded"}},
        {"choices": [{"message": {"content": "yes"}, "finish_reason": "content_filter"}]},
        {"choices": [{"message": {"content": None, "refusal": "I refuse"}}]},
    ],
)
def test_a_reply_that_is_no_completion_is_an_error(llm_server, generator, body):
    llm_server.replies(llm_server.sends(body))
    with pytest.raises(ModelError, match="no usable reply"):
        generator.reply("a")


def test_content_in_parts_and_absent_usage_are_read(llm_server, generator):
    parts = [{"type": "thinking", "text": "no"}, {"type": "text", "text": "yes"}]
    llm_server.replies(llm_server.sends({"choices": [{"message": {"content": parts}}], "usage": None}))
    assert generator.reply("a") == "yes"


def test_a_prompt_that_the_server_cut_is_an_error(llm_server, generator):
    llm_server.replies(llm_server.says("yes", prompt_tokens=1500))
    with pytest.raises(ModelError, match="cut the prompt"):
        generator.reply("word " * 2000)


def test_calls_run_at_once_up_to_the_limit(llm_server):
    together, inside, most = threading.Barrier(3, timeout=30), [], []

    def script(call):
        inside.append(call)
        together.wait()
        most.append(len(inside))
        together.wait()
        inside.remove(call)
        return call.prompt

    llm_server.script = script
    generator = load_generator("openai", "scripted", llm_server.url, concurrency=3)
    with ThreadPoolExecutor(9) as pool:
        assert list(pool.map(generator.reply, "abcdefghi")) == list("abcdefghi")
    assert max(most) == generator.concurrency == 3
    assert generator.usage == Usage(calls=9, prompt_tokens=9, completion_tokens=9)


def test_the_key_is_sent_and_kept_nowhere(llm_server, llm_environment, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("FACTRAIL_LLM_API_KEY", f"{KEY}\n")
    llm_server.replies("ok", llm_server.fails(401, f"Wrong key {KEY}, or sk-ab****6789\x1b[2J\nsorry"))
    generator = load_generator("openai", "scripted", llm_server.url)
    generator.reply("a")
    with pytest.raises(ModelError, match=r"Wrong key.*sorry.*FACTRAIL_LLM_API_KEY") as error:
        generator.reply("b")

    assert llm_server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    files = [path.read_text() for path in llm_environment.rglob("*.json")]
    shown = "".join(traceback.format_exception(error.value))
    assert KEY not in "".join([shown, json.dumps(generator.settings), caplog.text, *files])
    assert "6789" not in str(error.value)
    assert str(error.value).isprintable()


def test_credentials_in_a_url_are_used_but_not_stored(llm_server, monkeypatch):
    url = llm_server.url.replace("//", "//ann:p%40ss@") + "/?token=t0ken"
    llm_server.replies(llm_server.fails(403, "p@ss and t0ken are wrong"))
    settings = load_generator("openai", "scripted", url).settings
    assert settings == {"llm": "openai", "model_name": "scripted", "base_url": llm_server.url}

    monkeypatch.setenv("OPENAI_BASE_URL", url)
    with pytest.raises(ModelError, match=r"\[hidden\] and \[hidden\] are wrong"):
        load_generator(**settings).reply("a")
    (call,) = llm_server.calls
    assert call.path == "/v1/chat/completions?token=t0ken"
    assert call.headers["authorization"] == "Basic " + base64.b64encode(b"ann:p@ss").decode()


def test_a_key_that_cannot_be_a_header_is_refused_unquoted(llm_server, monkeypatch):
    monkeypatch.setenv("FACTRAIL_LLM_API_KEY", f"{KEY}\nmore")
    with pytest.raises(InputError, match="FACTRAIL_LLM_API_KEY") as error:
        load_generator("openai", "scripted", llm_server.url)
    assert KEY not in str(error.value)


def test_openais_key_goes_only_to_the_server_that_the_environment_pairs_it_with(llm_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    load_generator("openai", "scripted", llm_server.url).reply("a")
    monkeypatch.setenv("OPENAI_BASE_URL", llm_server.url)
    load_generator("openai", "scripted", llm_server.url + "/other").reply("b")
    load_generator("openai", "scripted").reply("c")
    assert [KEY in str(call.headers) for call in llm_server.calls] == [False, False, True]


@pytest.mark.parametrize(
    ("refusal", "room"),
    [
        ("However, you requested 8485 tokens (37 in the messages, 8448 in the completion).", 4059),
        ("and your request has 37 input tokens (8448 > 4096 - 37).", 4059),
        ("However, you requested 8448 output tokens and your prompt contains at least 1 input tokens.", 2112),
    ],
)
def test_room_to_reason_gives_way_to_a_short_context(llm_server, generator, refusal, room):
    vllm = llm_server.fails(400, f"This model's maximum context length is 4096 tokens. {refusal}", param="max_tokens")
    llm_server.script = lambda call: vllm if call.body["max_tokens"] > 4059 else "<think>No?</think>Yes"
    assert [generator.reply("a"), generator.reply("b"), generator.complete("c")] == ["Yes"] * 3
    assert llm_server.calls[-1].body["max_tokens"] == room

    llm_server.script = lambda call: vllm
    with pytest.raises(ModelError, match="maximum context length"):
        generator.reply("d")


def ollama_with(llm_server, context, cut_to):
    """Reads a token a character, as it does in a table of numbers."""

    def script(call):
        tokens = len(call.prompt) if len(call.prompt) < context else cut_to
        return llm_server.sends(
            llm_server.says("yes", prompt_tokens=tokens).body(call) | {"system_fingerprint": "fp_ollama"}
        )

    llm_server.script = script


@pytest.mark.parametrize(("context", "cut_to"), [(4096, 4096), (4096, 2050), (2048, 1027), (1024, 514), (3000, 1502)])
def test_a_dense_prompt_that_ollama_cut_is_an_error(llm_server, generator, context, cut_to):
    ollama_with(llm_server, context, cut_to)
    with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
        generator.reply("7" * 5000)


@pytest.mark.parametrize("length", [1024, 2050])
def test_a_whole_prompt_may_have_the_length_of_a_cut_one(llm_server, generator, length):
    ollama_with(llm_server, 8192, 4098)
    assert generator.reply("7" * length) == "yes"


def odds_of_a(llm_server):
    top = {"content": [{"top_logprobs": [{"token": "A", "logprob": math.log(0.9)}]}]}
    return llm_server.sends({"choices": [{"message": {"content": "A"}, "logprobs": top}]})


def test_one_filtered_prompt_does_not_turn_log_probabilities_off(llm_server, generator):
    filtered = llm_server.fails(400, "The prompt was filtered.", code="content_filter")
    llm_server.script = lambda call: filtered if call.prompt == "rude" else odds_of_a(llm_server)
    assert generator.likelihoods("rude", ["A"], chat=True) is None
    assert generator.likelihoods("polite", ["A"], chat=True) == pytest.approx([math.log(0.9)])
    with pytest.raises(ModelError, match="was filtered"):
        generator.likelihoods("rude", ["A"], chat=True)


def test_log_probabilities_are_asked_for_with_the_limit_that_the_model_takes(llm_server, generator):
    refusal = llm_server.fails(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    llm_server.script = lambda call: refusal if "max_tokens" in call.body else odds_of_a(llm_server)
    assert generator.likelihoods("a", ["A"], chat=True) == pytest.approx([math.log(0.9)])
    assert llm_server.calls[-1].body["max_completion_tokens"] == 1
