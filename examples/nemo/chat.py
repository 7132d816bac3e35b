"""A true and a false answer through NeMo Guardrails: `python chat.py [in_process|server]`."""

import os
import sys
from pathlib import Path

from nemoguardrails import LLMRails, RailsConfig
from nemoguardrails.testing import FakeLLMModel

os.environ["NEMO_GUARDRAILS_NO_USAGE_STATS"] = "1"

folder = Path(__file__).parent / (sys.argv[1] if sys.argv[1:] else "in_process")
answers = ["You have 30 days to return shoes.", "You have 90 days to return shoes."]
rails = LLMRails(RailsConfig.from_path(str(folder)), llm=FakeLLMModel(answers))

for answer in answers:
    reply = rails.generate(
        messages=[
            {"role": "context", "content": {"relevant_chunks": "Shoes can be returned within 30 days."}},
            {"role": "user", "content": "How long do I have to return shoes?"},
        ]
    )
    print(f"LLM: {answer}\nBot: {reply['content']}")
