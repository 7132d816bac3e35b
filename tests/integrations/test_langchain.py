import asyncio

import pytest

from factrail import InputError, ModelError

pytestmark = pytest.mark.hosts

POLICY = "Shoes can be returned within 30 days. Refunds take 5 working days."
TRUE, FALSE = "You have 30 days to return shoes.", "Refunds take 15 working days."
FALLBACK = "I could not confirm an answer from my sources."
QUESTION = {"messages": "How long does a refund take?"}


@pytest.fixture
def guard(adapter):
    return adapter("langchain", "langchain").GroundingMiddleware


@pytest.fixture
def agent(guard):
    """An agent that gives `answer`, first calling a tool that returns `found`, if there is anything to find."""
    from langchain.agents import create_agent
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.tools import StructuredTool, ToolException

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    def build(answer, found=POLICY, middleware=None, tool_fails=False, **options):
        def search():
            if tool_fails:
                raise ToolException(found)
            return found

        call = AIMessage("The shop has 12 floors.", tool_calls=[{"name": "search", "args": {}, "id": "1"}])
        script = [call] * (found is not None) + [AIMessage(answer, additional_kwargs={"reasoning_content": "Hmm."})]
        tool = StructuredTool.from_function(search, description="Search.", handle_tool_error=True)
        return create_agent(Scripted(messages=iter(script)), [tool], middleware=middleware or [guard()], **options)

    return build


@pytest.fixture(params=["invoke", "ainvoke"])
def ask(request):
    """The agent's messages, by its sync and by its async path."""
    if request.param == "invoke":
        return lambda agent: agent.invoke(QUESTION)["messages"]
    return lambda agent: asyncio.run(agent.ainvoke(QUESTION))["messages"]


def verdict(messages):
    return messages[-1].response_metadata["factrail"]


def test_a_true_answer_passes_and_text_beside_a_call_of_a_tool_is_checked(agent, ask):
    _, call, _, answer = messages = ask(agent(TRUE))
    assert (call.text, call.tool_calls[0]["name"]) == (FALLBACK, "search")
    assert answer.text == TRUE
    assert verdict(messages)["claims"][0]["citations"][0]["source"] == "search"


@pytest.mark.parametrize("answer", [FALSE, [FALSE], [{"type": "output_text", "text": FALSE}], [{"text": FALSE}]])
def test_a_false_answer_is_replaced_and_not_quoted(agent, ask, answer):
    messages = ask(agent(answer))
    assert "15 w" not in messages[-1].model_dump_json()
    assert (messages[-1].text, messages[-1].additional_kwargs) == (FALLBACK, {})
    assert verdict(messages)["status"] == "contradicted"


@pytest.mark.parametrize(
    ("on_fail", "answer", "said"),
    [
        ("trim", f"{TRUE} {FALSE}", TRUE),
        ("trim", f"Good question! {FALSE}", "No idea."),
        ("keep", FALSE, FALSE),
        ("repair", FALSE, "Refunds take 5 working days."),
    ],
)
def test_a_failed_answer_can_be_trimmed_or_kept(agent, guard, on_fail, answer, said):
    messages = agent(answer, middleware=[guard(on_fail=on_fail, fallback="No idea.")]).invoke(QUESTION)["messages"]
    assert messages[-1].text == said
    assert not verdict(messages)["passed"]


def test_a_false_answer_is_in_no_update_and_no_checkpoint(agent):
    from langgraph.checkpoint.memory import InMemorySaver

    graph, config = agent(FALSE, checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    states = [state for update in graph.stream(QUESTION, config, stream_mode="updates") for state in update.values()]
    states += [snapshot.values for snapshot in graph.get_state_history(config)]
    said = {message.text for state in states for message in state["messages"]}
    assert FALLBACK in said
    assert FALSE not in said


@pytest.mark.parametrize(("answer", "shown"), [(TRUE, TRUE), (FALSE, FALLBACK)])
def test_a_stream_of_messages_has_only_checked_text(agent, guard, answer, shown):
    from langchain.agents.middleware import ModelRetryMiddleware

    async def streamed(graph):
        return [each async for each in graph.astream(QUESTION, stream_mode="messages")]

    for inner in ([], [ModelRetryMiddleware()]):
        one, other = (agent(answer, None, [guard(evidence=POLICY), *inner]) for _ in range(2))
        for stream in (one.stream(QUESTION, stream_mode="messages"), asyncio.run(streamed(other))):
            assert [message.text for message, _ in stream] == [shown]


def test_the_system_prompt_is_evidence_even_if_a_middleware_writes_it(agent, guard):
    from langchain.agents.middleware import dynamic_prompt

    retrieve = dynamic_prompt(lambda request: POLICY)
    assert verdict(agent(TRUE, None, system_prompt=POLICY).invoke(QUESTION)["messages"])["passed"]
    assert verdict(agent(TRUE, None, [retrieve, guard()]).invoke(QUESTION)["messages"])["passed"]


def test_neither_the_user_nor_a_failed_tool_gives_evidence(agent):
    for graph in (agent(TRUE, None), agent(TRUE, tool_fails=True)):
        messages = graph.invoke({"messages": POLICY})["messages"]
        assert messages[-1].text == FALLBACK
        assert verdict(messages)["warnings"] == ["The evidence is empty, so it supports nothing."]


def test_evidence_can_be_given_or_computed(agent, guard):
    for evidence in (POLICY, lambda request: request.messages[0].text):
        assert agent(TRUE, None, [guard(evidence=evidence)]).invoke({"messages": POLICY})["messages"][-1].text == TRUE


def test_content_blocks_are_read_and_reasoning_is_not(agent):
    answer = [{"type": "reasoning", "reasoning": FALSE}, {"type": "text", "text": "5 working days."}]
    found = [
        {"type": "text", "text": "Returns"},
        {"type": "image", "base64": "AAAA", "mime_type": "image/png"},
        {"type": "json", "json": {"shop": "Dover"}},
        {"type": "search_result", "content": [{"type": "text", "text": POLICY}]},
    ]
    messages = agent(answer, found).invoke(QUESTION)["messages"]
    assert messages[-1].content == answer
    [claim] = verdict(messages)["claims"]
    assert (claim["citations"][0]["passage"], claim["citations"][0]["start"]) == (2, POLICY.index("Refunds"))


def test_a_failure_of_the_checker_is_raised(agent, guard, ask, broken_checker):
    with pytest.raises(ModelError):
        ask(agent(TRUE, middleware=[guard(broken_checker)]))


def test_what_cannot_be_guarded_is_refused(agent, guard, ask):
    schema = {"title": "Days", "type": "object", "properties": {"days": {"type": "integer"}}}
    with pytest.raises(InputError, match="response_format"):
        ask(agent(TRUE, response_format=schema))
    with pytest.raises(InputError, match="hologram"):
        ask(agent([{"type": "hologram", "words": FALSE}]))
    with pytest.raises(InputError, match="replace, keep"):
        guard(on_fail="block")


def test_the_example(guard, run_example):
    assert run_example("langchain_agent.py").splitlines() == [TRUE, f"supported: {TRUE}", "contradicted: (withheld)"]
