"""An LLM as the checker under test."""

import inspect
from dataclasses import asdict
from pathlib import Path
from typing import Any

from factrail.evaluation.judge import judge_with_llm, read_template
from factrail.evaluation.types import Item, Output, System
from factrail.models.generators import Generator, load_generator


def open_generator(
    llm: str | None = None,
    model_name: str | None = None,
    base_url: str | None = None,
    llm_concurrency: int | None = None,
    llm_timeout: float | None = None,
    llm_cache: bool = True,
    threads: int | None = None,
) -> Generator:
    """`load_generator`, under the names of the command line's options."""
    return load_generator(
        llm, model_name, base_url, concurrency=llm_concurrency, timeout=llm_timeout, cache=llm_cache, threads=threads
    )


LLM_OPTIONS = frozenset(inspect.signature(open_generator).parameters)


def open_judge(judge_prompt: str | Path | None = None, **options: Any) -> System:
    """A judge that says yes or no, so that its scores are 1 or 0."""
    template = None if judge_prompt is None else read_template(judge_prompt)
    generator = open_generator(**options)

    def ask(item: Item) -> Output:
        supported = judge_with_llm(generator, **item.inputs, template=template)
        return {"passed": supported, "score": float(supported)}

    settings = {"system": "llm", **generator.settings, **({"prompt": template} if template else {})}
    return System(f"{generator.name} as judge", settings, ask, generator.concurrency, lambda: asdict(generator.usage))
