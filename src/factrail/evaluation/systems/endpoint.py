"""An HTTP endpoint that speaks AlignScore's protocol, as the checker under test."""

import json
import math

import httpx

from factrail.errors import InputError, ModelError
from factrail.evaluation.definition import has_private_parts
from factrail.evaluation.systems.outputs import from_score, passages, usable_threshold
from factrail.evaluation.types import Item, Output, System
from factrail.models.generators import public_url


def open_endpoint(system: str, threshold: float | None = None, system_timeout: float = 120.0) -> System:
    """POST `{"evidence", "claim"}` to the URL `system`, and read `{"alignscore"}`."""
    try:
        shown = public_url(system)
    except InputError:
        raise InputError("--system must be an HTTP address, such as http://localhost:5000/alignscore_base.") from None
    if not 0 < system_timeout < math.inf:
        raise InputError(f"--system-timeout must be a number above 0, not {system_timeout:g}.")
    floor = usable_threshold(threshold)
    client = httpx.Client(timeout=system_timeout, headers={"Content-Type": "application/json"})

    def ask(item: Item) -> Output:
        evidence = item.inputs["evidence"]
        texts = passages(evidence)
        body = {"evidence": texts if isinstance(evidence, list) else "\n".join(texts), "claim": item.inputs["answer"]}
        # Neither httpx's messages nor a server's body are quoted, because both can repeat the URL's secrets.
        try:
            response = client.post(system, content=json.dumps(body))
        except httpx.TimeoutException:
            raise ModelError(f"{shown} took over {system_timeout:g} s. Raise --system-timeout.") from None
        except httpx.HTTPError as error:
            raise ModelError(f"{shown} gave no reply ({type(error).__name__}). Is the server running?") from None
        if response.status_code != httpx.codes.OK:
            raise ModelError(f"{shown} replied with status {response.status_code}.")
        try:
            return from_score(response.json()["alignscore"], floor)
        except (ValueError, KeyError, TypeError):
            raise ModelError(f'{shown} did not reply with JSON that has an "alignscore".') from None

    settings = {"system": "endpoint", "url": shown, "login or query": has_private_parts(system), "threshold": floor}
    return System(shown, settings, ask, close=client.close)
