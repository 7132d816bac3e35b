"""Evaluate a LlamaIndex query engine's response against the nodes that it was made from."""

from llama_index.core import Settings, SummaryIndex
from llama_index.core.llms import CompletionResponse, MockLLM
from llama_index.core.schema import TextNode

from factrail.integrations.llama_index import GroundingEvaluator


class ScriptedLLM(MockLLM):
    """Stands in for a real LLM."""

    def complete(self, prompt, formatted=False, **options):
        return CompletionResponse(text="You have 30 days to return shoes. Refunds take 15 working days.")


Settings.tokenizer = str.split  # So that no vocabulary is loaded.
index = SummaryIndex([TextNode(text="Shoes can be returned within 30 days. Refunds take 5 working days.")])

query = "Can I return my shoes?"
response = index.as_query_engine(llm=ScriptedLLM()).query(query)
result = GroundingEvaluator().evaluate_response(query=query, response=response)
print("passing:", result.passing)
print(result.feedback)
