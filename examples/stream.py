"""Show a streaming answer as it passes, with its wrong number corrected."""

import time

import factrail

POLICY = "Shoes can be returned within 30 days. Returns are free. Refunds take 5 working days."
ANSWER = "You can return shoes within 30 days. Returns are free. Refunds take 15 working days. Enjoy!"


def llm():
    """Stands in for an LLM client's stream."""
    for word in ANSWER.split():
        time.sleep(0.1)
        yield word + " "


for text in factrail.Guard(on_fail="repair").stream(llm(), POLICY):
    print(text, end="", flush=True)
print()
