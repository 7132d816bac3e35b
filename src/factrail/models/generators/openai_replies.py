"""Reading what OpenAI-compatible servers send back, which is only roughly alike."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from factrail.models.generators.protocol import Output

# A shorter prompt fills no server's context, so an odd count of its tokens has another cause.
_SMALLEST_CONTEXT = 1024
# Ollama cuts a prompt to its context length. Newer versions cut it to half of that plus 2, or 3 with a start token.
_OVER_A_ROUND_NUMBER = (0, 2, 3)
_ROUND_NUMBERS = (250, 256)
_UNLISTED = 1e-12
_OVER_THE_LIMIT = re.compile(r"maximum context length|is too large|max_model_len", re.I)
# The newest vLLM says "at least" before the prompt's tokens, and has not counted them.
_CONTEXT_AND_PROMPT = re.compile(
    r"context length is (\d+).*?(?:\((\d+) in (?:the|your) (?:messages|prompt)|(?:has|contains) (\d+) input tokens)",
    re.S,
)


def read_output(reply: object) -> Output:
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
    text, cut = _text(message.get("content", choice.get("text"))), finish == "length"
    reasoned = (
        message.get("reasoning")
        or message.get("reasoning_content")
        or _mapping(usage.get("completion_tokens_details")).get("reasoning_tokens")
        or (cut and not text)
    )
    return Output(text, cut, prompt_tokens, _count(usage.get("completion_tokens")), bool(reasoned))


def has_too_few_tokens(prompt: str, tokens_read: int) -> bool:
    """Whether a server's count of tokens proves that it dropped a part of the prompt."""
    words = len(prompt.split())
    return words >= _SMALLEST_CONTEXT and 0 < tokens_read < words


def may_be_cut_by_ollama(reply: object, tokens_read: int) -> bool:
    """Whether the count of tokens is one that Ollama cuts a prompt to. A whole prompt can have it by chance."""
    is_round = any((tokens_read - over) % step == 0 for over in _OVER_A_ROUND_NUMBER for step in _ROUND_NUMBERS)
    return (
        is_round and tokens_read >= _SMALLEST_CONTEXT // 2 and _mapping(reply).get("system_fingerprint") == "fp_ollama"
    )


def first_token_probabilities(reply: object) -> dict[str, float]:
    """The probability of each token that a chat reply was likeliest to open with, white space aside."""
    odds: Counter[str] = Counter()
    match reply:
        case {"choices": [{"logprobs": {"content": [{"top_logprobs": [*candidates]}, *_]}}, *_]}:
            for candidate in candidates:
                match candidate:
                    case {"token": str(token), "logprob": int(logprob) | float(logprob)} if logprob < 1:
                        odds.update({token.strip(): math.exp(logprob)})
    return dict(odds)


def option_log_probabilities(odds: Mapping[str, float], options: Sequence[str]) -> list[float] | None:
    """The log-probability of each option, or None if the model would sooner open with something else."""
    shares = [odds.get(option, 0.0) for option in options]
    return [math.log(max(share, _UNLISTED)) for share in shares] if sum(shares) > 0.5 else None


def error_message(body: object) -> str:
    """The words of an error reply."""
    match body:
        case {"error": inner} | {"message": inner} | {"detail": inner} | [{"error": inner}] if inner:
            return error_message(inner)
    return str(body or "no reason given")


def smaller_limit(message: str, limit: int) -> int:
    """The token limit to try after a server has refused `limit` with `message`. 0 if the limit was not the cause."""
    if counts := _CONTEXT_AND_PROMPT.search(message):
        room = int(counts[1]) - int(counts[2] or counts[3])
        if room < limit:
            return room
    return limit // 2 if _OVER_THE_LIMIT.search(message) else 0


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in map(_mapping, content) if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: object) -> int:
    return value if isinstance(value, int) else 0
