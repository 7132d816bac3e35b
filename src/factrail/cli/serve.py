"""`factrail serve`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from factrail.cli.checker_options import CheckerOptions
from factrail.cli.option_groups import with_option_groups

app = typer.Typer()

Port = Annotated[int, typer.Option("--port", min=0, max=65535, metavar="N", help="0 takes any free port.")]


@dataclass(frozen=True)
class AccessOptions:
    """Whom a server answers. Each field has the name of `Access`'s."""

    host: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="Where to listen. Beyond this machine, it needs a key.")
    ] = "127.0.0.1"
    api_key: Annotated[
        str | None,
        typer.Option("--api-key", envvar="FACTRAIL_API_KEY", metavar="KEY", help="Demand this Bearer token."),
    ] = None
    no_api_key: Annotated[bool, typer.Option("--no-api-key", help="Let other machines in without a key.")] = False
    allowed_hosts: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="A name that clients reach the server by. Repeatable."),
    ] = None
    max_request_bytes: Annotated[
        int, typer.Option("--max-request-bytes", min=1, metavar="N", help="Refuse a larger body.")
    ] = 16 * 2**20

    def keywords(self) -> dict[str, Any]:
        """The keywords of `Access`."""
        return {**vars(self), "allowed_hosts": tuple(self.allowed_hosts or ())}


@app.command()
@with_option_groups
def serve(
    *,
    port: Port = 9000,
    access: AccessOptions,
    kb: Annotated[
        Path | None,
        typer.Option("--kb", metavar="DIR", help="The knowledge base, made if missing. [default: in FACTRAIL_HOME]"),
    ] = None,
    questions: Annotated[
        Path | None, typer.Option("--questions", metavar="DIR", help="A folder of exams, for the Exams page.")
    ] = None,
    solver_url: Annotated[
        str, typer.Option("--solver-url", metavar="URL", help="The solver that the Exams page offers.")
    ] = "http://localhost:8000",
    max_pending: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Requests running or waiting. [default: 16 a thread, at least 32]"),
    ] = None,
    max_batch_rows: Annotated[int, typer.Option(min=1, metavar="N", help="Refuse a longer batch.")] = 1000,
    checker: CheckerOptions,
) -> None:
    """Serve the HTTP API, the AlignScore routes for NeMo Guardrails, and the web pages."""
    from factrail.server import listening
    from factrail.server.app import create_app, warm_up
    from factrail.server.settings import Settings, default_kb

    settings = Settings(
        port=port,
        kb=kb or default_kb(),
        questions=questions,
        solver_url=solver_url,
        max_pending=max_pending,
        max_batch_rows=max_batch_rows,
        **access.keywords(),
    )
    with listening.listen(settings) as listener:
        loaded = checker.load()
        warm_up(loaded)
        listening.serve(create_app(loaded, settings), listener)
