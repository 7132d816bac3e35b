"""Turning `--llm` and `--model-name` into a generator."""

import math

from factrail.errors import InputError, require_extra
from factrail.locations import cache_folder
from factrail.models.generators.address import find_address
from factrail.models.generators.cached import CachedGenerator, ReplyCache
from factrail.models.generators.protocol import Backend, Generator

DEFAULT_CONCURRENCY = 4
DEFAULT_TIMEOUT = 120.0


def load_generator(
    llm: str | None,
    model_name: str | None,
    base_url: str | None = None,
    *,
    concurrency: int | None = None,
    timeout: float | None = None,
    cache: bool = True,
    threads: int | None = None,
) -> Generator:
    """The model `model_name`, on an OpenAI-compatible server (`llm="openai"`) or in this process ("transformers").

    `base_url`, `concurrency` and `timeout` (seconds a try) are for servers; `threads` is for local models.
    """
    if llm not in ("openai", "transformers"):
        raise InputError(
            f"--llm must be openai or transformers{f', not {llm!r}' if llm else ''}. "
            "For Ollama, vLLM or any other OpenAI-compatible server, use --llm openai with --base-url."
        )
    if not model_name or not model_name.strip():
        example = "gpt-4o-mini" if llm == "openai" else "google/flan-t5-base"
        raise InputError(f"--llm {llm} needs --model-name, such as {example}.")
    for option, value in (("--llm-concurrency", concurrency), ("--llm-timeout", timeout), ("--threads", threads)):
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"{option} must be a number above 0, not {value}.")

    if llm == "openai":
        backend, at_once = _served(model_name, base_url, timeout or DEFAULT_TIMEOUT), concurrency or DEFAULT_CONCURRENCY
    else:
        backend, at_once = _local(model_name, base_url, threads), 1
    replies = ReplyCache(cache_folder() / "replies", backend.settings) if cache else None
    return CachedGenerator(backend, at_once, replies)


def _served(model_name: str, base_url: str | None, timeout: float) -> Backend:
    require_extra("openai", "--llm openai", "openai")
    address = find_address(base_url)
    from factrail.models.generators.openai_backend import OpenAIBackend

    return OpenAIBackend(model_name, address, timeout)


def _local(model_name: str, base_url: str | None, threads: int | None) -> Backend:
    if base_url:
        raise InputError(
            "--llm transformers runs the model here, and takes no --base-url. Use --llm openai for a server."
        )
    require_extra("torch", "--llm transformers", "torch", "transformers")
    from factrail.models.generators.transformers_backend import TransformersBackend

    return TransformersBackend(model_name, threads)
