"""`factrail models`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from factrail.cli import options

app = typer.Typer(name="models", help="List models, and fetch and compile them ahead of time.", no_args_is_help=True)


@app.command("list")
def list_(as_json: options.Json = False) -> None:
    """List the presets, and the models that are ready offline."""
    from factrail.locations import cache_folder
    from factrail.models.inventory import list_models

    models = list_models()
    if as_json:
        print(json.dumps({"cache": cache_folder(), "models": list(map(asdict, models))}, indent=2, default=str))
        return
    width = max(len(model.name) for model in models if model.source)
    for model in models:
        state = "ready" if model.ready else "damaged" if model.size_bytes else "not pulled"
        size = f"{model.size_bytes / 1e6:,.0f} MB" if model.size_bytes else ""
        name, source = (model.name, model.source.partition("@")[0]) if model.source else ("", model.name)
        print(f"{name:{width}}  {state:10}  {size:>8}  {source}: {model.description}")
    print(f"\nCache: {cache_folder()}")


@app.command()
def pull(
    models: Annotated[
        list[str] | None,
        typer.Argument(metavar="MODEL", help="Presets, hub names or folders. [default: base]"),
    ] = None,
    for_ask: Annotated[
        bool, typer.Option("--ask", help="Also the reranker and the reader, which `ask` needs.")
    ] = False,
    labels: options.Labels = None,
    trust_remote_code: options.TrustRemoteCode = False,
    allow_pickle: options.AllowPickle = False,
    threads: options.Threads = None,
) -> None:
    """Fetch and compile models ahead of time.

    The embedder comes too, so that later runs start at once and need no network.
    """
    from factrail.models.inventory import pull_for_ask, pull_model
    from factrail.models.load import DEFAULT_MODEL

    for model in models or [DEFAULT_MODEL]:
        nli_model = pull_model(
            model,
            threads=threads,
            labels=options.split_labels(labels),
            trust_remote_code=trust_remote_code,
            allow_pickle=allow_pickle,
        )
        print(f"{nli_model.name} is ready (revision {nli_model.revision}).")
    if for_ask:
        pull_for_ask(threads)
        print("The reranker and the reader are ready.")
