import json
import math

import pytest

from factrail import Question, open_solver
from factrail.answering.solvers.llm import read_choice
from factrail.models.generators import load_generator

CAPITAL = Question("What is the capital of France?", [("1", "Rome"), ("2", "Paris"), ("3", "a kind of soft cheese")])


def with_odds(server, odds):
    top = [{"token": token, "logprob": math.log(share)} for token, share in odds.items()]
    choice = {"message": {"content": "x"}, "finish_reason": "length", "logprobs": {"content": [{"top_logprobs": top}]}}
    return server.sends({"choices": [choice]})


def solve(*llm):
    with open_solver("llm", llm=load_generator(*llm)) as solver:
        return solver.solve(CAPITAL)


def test_a_server_is_asked_once_for_the_odds_of_each_letter(llm_server):
    llm_server.replies(with_odds(llm_server, {"B": 0.4, " B": 0.2, "A": 0.2, "The": 0.2}))
    for _ in range(2):
        confidences = solve("openai", "scripted", llm_server.url).confidences
        assert confidences == pytest.approx({"1": 0.25, "2": 0.75, "3": 0}, abs=1e-9)
    (call,) = llm_server.calls
    assert "B. Paris" in call.prompt


def test_a_model_that_would_not_open_with_a_letter_is_heard_out(llm_server):
    llm_server.replies(with_odds(llm_server, {"**": 0.9, "A": 0.1}), "**B**")
    assert solve("openai", "scripted", llm_server.url).chosen == ["2"]


@pytest.mark.parametrize("refuses", [True, False])
def test_a_server_without_likelihoods_is_asked_for_them_only_once(cli, llm_server, refuses):
    refusal = llm_server.fails(400, "logprobs is not supported")
    llm_server.script = lambda call: refusal if refuses and "logprobs" in call.body else "A. Wait, it's (b)."
    report = json.loads(
        cli("evaluate", "exam", "--solver", "llm", *llm_server.options, "--workers", 1, "--json").stdout
    )
    assert report["metrics"]["accuracy"]["value"] == 4 / 16
    assert sum("logprobs" in call.body for call in llm_server.calls) == 1


def test_replies_that_cannot_be_parsed_are_counted_apart(cli, llm_server):
    llm_server.script = lambda call: "I cannot say." if "legs" in call.prompt else "A"
    result = cli("evaluate", "exam", "--solver", "llm", *llm_server.options)
    assert "Replies that name no one choice, and count as wrong: 1. sample-16" in result.stdout
    report = json.loads(cli("runs", "show", "latest", "--json").stdout)
    assert (report["errors"], report["metrics"]["unparsed_rate"]["value"]) == (0, 1 / 16)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-base"])
def test_a_local_model_goes_by_likelihood(torch, llm_environment, model):
    solution = solve("transformers", model)
    assert solution.chosen == ["2"]
    assert 0 < min(solution.confidences.values()) < max(solution.confidences.values()) < 1


@pytest.mark.slow
def test_the_likelihood_of_an_option_does_not_depend_on_the_others(torch, llm_environment):
    llm = load_generator("transformers", "HuggingFaceTB/SmolLM2-135M-Instruct")
    together = llm.likelihoods("The capital of France is", [" Paris", " a kind of soft cheese"], chat=False)
    assert together[:1] == pytest.approx(llm.likelihoods("The capital of France is", [" Paris"], chat=False), abs=1e-3)


@pytest.mark.slow
def test_ollama_gives_the_odds_of_the_first_token(ollama):
    llm = load_generator("openai", ollama.model, ollama.url)
    prompt = "What is the capital of France?"
    likeliest, absurd = llm.likelihoods(prompt, [llm.reply(prompt).split()[0], "zzz"], chat=True)
    assert absurd < math.log(0.5) < likeliest <= 0


@pytest.mark.parametrize(("afterthought", "place"), [("let me see", 1), ("that cannot be", None), ("it isn't", None)])
def test_a_negation_after_a_change_of_mind_withdraws_the_choice(afterthought, place):
    assert read_choice(f"The answer is B. Wait, {afterthought}.", ["hay", "urchins"]) == place
