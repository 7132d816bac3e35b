"""A LangChain agent whose wrong sentence is cut out of its answer."""

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langsmith import tracing_context

from factrail.integrations.langchain import GroundingMiddleware


def refund_policy() -> str:
    """The shop's refund policy."""
    return "Shoes can be returned within 30 days. Refunds take 5 working days."


class ScriptedModel(GenericFakeChatModel):
    """Stands in for a real chat model."""

    def bind_tools(self, tools, **options):
        return self


script = [
    AIMessage("", tool_calls=[{"name": "refund_policy", "args": {}, "id": "1"}]),
    AIMessage("You have 30 days to return shoes. Refunds take 15 working days."),
]
agent = create_agent(
    ScriptedModel(messages=iter(script)), [refund_policy], middleware=[GroundingMiddleware(on_fail="trim")]
)

with tracing_context(enabled=False):
    answer = agent.invoke({"messages": "Can I return my shoes?"})["messages"][-1]
print(answer.text)
for claim in answer.response_metadata["factrail"]["claims"]:
    print(f"{claim['status']}: {claim['text'] or '(withheld)'}")
