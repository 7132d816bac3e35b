import pytest

pytestmark = pytest.mark.hosts

QUESTION = "How long does a refund take?"
POLICY = "Refunds take 5 working days."
TRUE, FALSE = "5 working days.", "15 working days."


@pytest.fixture
def grounded(adapter):
    return adapter("inspect_ai", "inspect_ai").grounded


def evaluate(scorer, answers, input=QUESTION, metadata=None):
    """The log of a real evaluation, in which a scripted model gives each answer to one sample."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    # With no usage, the mock model would download a tokenizer.
    outputs = [ModelOutput.from_content("", answer).model_copy(update={"usage": ModelUsage()}) for answer in answers]
    task = Task([Sample(input, metadata=metadata) for _ in answers], scorer=scorer)
    model = get_model("mockllm/model", custom_outputs=outputs)
    [log] = eval(task, model=model, log_dir="logs", display="none", ctl_server=False)
    assert log.status == "success"
    return log


def scores(log):
    return {score.answer: score for sample in log.samples for score in sample.scores.values()}


def test_true_is_correct_and_false_or_unchecked_is_incorrect(grounded):
    too_long = "A refund takes 5 working days, as the policy says."
    scorer = grounded(max_answer_chars=40, require_claims=True)
    log = evaluate(scorer, [TRUE, FALSE, "I don't know.", too_long], metadata={"evidence": POLICY})
    found = scores(log)
    assert [found[answer].value for answer in (TRUE, FALSE, "I don't know.")] == ["C", "I", "I"]
    assert found[FALSE].metadata["status"] == "contradicted"
    assert POLICY in found[FALSE].explanation
    assert found[too_long].value == "I"
    assert "max_answer_chars" in found[too_long].explanation
    assert log.results.scores[0].metrics["accuracy"].value == pytest.approx(1 / 4)
    assert log.eval.scorers[0].options == {"max_answer_chars": 40, "require_claims": True}


def test_a_sample_without_the_evidence_key_is_incorrect(grounded):
    [score] = scores(evaluate(grounded(), [TRUE], metadata={"context": POLICY})).values()
    assert (score.value, score.metadata) == ("I", {"error": score.explanation})
    assert "no 'evidence' (found: context)" in score.explanation


@pytest.mark.parametrize(("tool_fails", "value"), [(False, "C"), (True, "I")])
def test_evidence_can_come_from_the_tools_that_worked(grounded, tool_fails, value):
    from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, ChatMessageUser
    from inspect_ai.tool import ToolCall, ToolCallError

    error = ToolCallError("unknown", "No such shop.") if tool_fails else None
    chat = [
        ChatMessageUser(content=QUESTION),
        ChatMessageAssistant(content="", tool_calls=[ToolCall("1", "search", {})]),
        ChatMessageTool(content=POLICY, tool_call_id="1", function="search", error=error),
    ]
    assert scores(evaluate(grounded(evidence_key=None), [TRUE], chat))[TRUE].value == value


def test_the_example(grounded, run_example):
    assert run_example("inspect_task.py").startswith("accuracy: 0.5\n")
