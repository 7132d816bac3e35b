"""Reading what OpenAI-compatible servers send back, which is only roughly alike."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from factrail.models.generators.backend import Output

# A shorter prompt fills no server's context, so an odd count of its tokens has another cause.
_SMALLEST_CONTEXT = 1024
_UNLISTED = 1e-12


def read_output(reply: object, prompt: str) -> Output:
    """The output in a chat or completions reply. A `ValueError` says why there is none."""
    match reply:
        case {"choices": [dict(choice), *_]}:
            usage = _mapping(_mapping(reply).get("usage"))
        case {"error": error}:
            raise ValueError(error_message(error))
        case _:
            raise ValueError("it is not a completion. Check --base-url, which usually ends in /v1")

    message, finish = _mapping(choice.get("message")), choice.get("finish_reason")
    if finish in ("content_filter", "error", "abort") or message.get("refusal"):
        raise ValueError(f"the server withheld or broke off the text ({message.get('refusal') or finish})")
    prompt_tokens = _count(usage.get("prompt_tokens"))
    _require_whole_prompt(prompt, prompt_tokens, _mapping(reply).get("system_fingerprint"))
    text, cut = _text(message.get("content", choice.get("text"))), finish == "length"
    reasoned = (
        message.get("reasoning")
        or message.get("reasoning_content")
        or _mapping(usage.get("completion_tokens_details")).get("reasoning_tokens")
        or (cut and not text)
    )
    return Output(text, cut, prompt_tokens, _count(usage.get("completion_tokens")), bool(reasoned))


def first_token_odds(reply: object) -> dict[str, float]:
    """The probability of each token that a chat reply was likeliest to open with, white space aside."""
    odds: Counter[str] = Counter()
    match reply:
        case {"choices": [{"logprobs": {"content": [{"top_logprobs": [*candidates]}, *_]}}, *_]}:
            for candidate in candidates:
                match candidate:
                    case {"token": str(token), "logprob": int(logprob) | float(logprob)} if logprob < 1:
                        odds.update({token.strip(): math.exp(logprob)})
    return dict(odds)


def share_out(odds: Mapping[str, float], options: Sequence[str]) -> list[float] | None:
    """The log-probability of each option, or None if the model would sooner open with something else."""
    shares = [odds.get(option, 0.0) for option in options]
    return [math.log(max(share, _UNLISTED)) for share in shares] if sum(shares) > 0.5 else None


def error_message(body: object) -> str:
    """The words of an error reply."""
    match body:
        case {"error": inner} | {"message": inner} | {"detail": inner} | [{"error": inner}] if inner:
            return error_message(inner)
    return str(body or "no reason given")


def _require_whole_prompt(prompt: str, tokens_read: int, fingerprint: object) -> None:
    """Ollama drops part of a prompt that overflows its context, and only its count of tokens shows it."""
    words = len(prompt.split())
    too_few = words >= _SMALLEST_CONTEXT and 0 < tokens_read < words
    # It cuts to exactly its context length, which is a power of two unless the user chose otherwise.
    full = fingerprint == "fp_ollama" and tokens_read >= _SMALLEST_CONTEXT and tokens_read.bit_count() == 1
    if too_few or full:
        raise ValueError(
            f"the server seems to have cut the prompt, of {words:,} words, to {tokens_read:,} tokens. "
            "Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama)"
        )


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in map(_mapping, content) if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: object) -> int:
    return value if isinstance(value, int) else 0
