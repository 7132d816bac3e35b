"""Show a streaming answer as its sentences pass, and stop at the first that fails."""

import time

import factrail

POLICY = "Shoes can be returned within 30 days. Returns are free. Refunds take 5 working days."
ANSWER = "You can return shoes within 30 days. Returns are free. Refunds take 15 working days. Enjoy!"


def llm():
    """Stands in for an LLM client's stream."""
    for word in ANSWER.split():
        time.sleep(0.1)
        yield word + " "


stream = factrail.Checker().check_stream(llm(), POLICY)
shown = 0
for claim in stream:
    if not claim.passed:
        print(f"\n[stopped: {claim.flags[0].reason}]")
        break
    print(stream.text[shown : claim.end], end="", flush=True)
    shown = max(shown, claim.end)
else:
    print(stream.text[shown:])
