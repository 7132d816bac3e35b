"""Options that name a generative model. Their values go to `load_generator` as they are, None included."""

from dataclasses import dataclass
from typing import Annotated

import typer

from factrail.cli.option_groups import Keywords

Llm = Annotated[
    str | None,
    typer.Option(
        "--llm",
        metavar="KIND",
        help="Where the LLM runs: openai (any OpenAI-compatible server) or transformers (here).",
    ),
]
ModelName = Annotated[
    str | None,
    typer.Option("--model-name", metavar="NAME", help="The LLM: its name on the server or the hub, or a folder."),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--base-url",
        metavar="URL",
        help="The LLM's server, such as http://localhost:11434/v1. [default: OPENAI_BASE_URL, else OpenAI]",
    ),
]
Concurrency = Annotated[
    int | None, typer.Option("--llm-concurrency", min=1, metavar="N", help="Calls to the server at once. [default: 4]")
]
Timeout = Annotated[
    float | None, typer.Option("--llm-timeout", metavar="SECONDS", help="How long to wait for a reply. [default: 120]")
]
Cache = Annotated[
    bool, typer.Option("--llm-cache/--no-llm-cache", help="Keep the LLM's replies on disk, and reuse them.")
]


@dataclass(frozen=True)
class LlmOptions(Keywords):
    """The keywords of `open_generator`."""

    llm: Llm = None
    model_name: ModelName = None
    base_url: BaseUrl = None
    llm_concurrency: Concurrency = None
    llm_timeout: Timeout = None
    llm_cache: Cache = True
