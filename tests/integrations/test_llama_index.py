import asyncio

import pytest

pytestmark = pytest.mark.hosts

QUERY = "How long does a refund take?"
CONTEXTS = ["Shoes can be returned within 30 days.", "Refunds take 5 working days."]
TRUE, FALSE = "5 working days.", "15 working days."


@pytest.fixture
def evaluator(adapter):
    return adapter("llama_index", "llama_index").GroundingEvaluator


def test_a_true_response_passes_with_its_verdict(evaluator):
    result = evaluator().evaluate(QUERY, TRUE, CONTEXTS)
    assert (result.passing, result.invalid_result, result.query, result.contexts) == (True, False, QUERY, CONTEXTS)
    assert result.score == result.verdict["score"] >= 0.5
    assert result.model_dump()["verdict"]["claims"][0]["citations"][0]["passage"] == 1


def test_a_batch_goes_on_past_what_fails_and_what_cannot_be_checked(evaluator):
    from llama_index.core import Response
    from llama_index.core.evaluation import BatchEvalRunner
    from llama_index.core.schema import NodeWithScore, TextNode

    nodes = [NodeWithScore(node=TextNode(text=text)) for text in CONTEXTS]
    responses = [Response(FALSE, nodes), Response(TRUE), Response(None, nodes), Response(TRUE, nodes)]
    runner = BatchEvalRunner({"grounding": evaluator()})
    results = asyncio.run(runner.aevaluate_responses([QUERY] * 4, responses))["grounding"]
    assert [result.passing for result in results] == [False, False, False, True]
    assert '"15": the evidence says 5' in results[0].feedback
    assert "The evidence is empty" in results[1].feedback
    assert [result.invalid_result for result in results] == [False, False, True, False]


def test_a_failure_of_the_checker_is_invalid_and_does_not_pass(evaluator, broken_checker):
    result = evaluator(broken_checker).evaluate(QUERY, TRUE, CONTEXTS)
    assert (result.passing, result.score, result.invalid_result) == (False, None, True)
    assert result.invalid_reason == "The model ran out of memory."


def test_the_example(evaluator, run_example):
    assert run_example("llama_index_evaluator.py").startswith("passing: False\nThe evidence supports 1 of 2 claims")
