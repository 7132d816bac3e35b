"""`factrail serve`."""

from pathlib import Path
from typing import Annotated

import typer

from factrail.cli.access_options import AccessOptions, Port
from factrail.cli.checker_options import CheckerOptions
from factrail.cli.option_groups import with_option_groups

app = typer.Typer()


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
        typer.Option(
            min=1, metavar="N", help="Requests to hold before answering 429. [default: 16 a thread, at least 32]"
        ),
    ] = None,
    max_batch_rows: Annotated[int, typer.Option(min=1, metavar="N", help="Refuse a longer batch.")] = 1000,
    checker: CheckerOptions,
) -> None:
    """Serve the HTTP API and the web pages.

    The API includes the AlignScore routes, which NeMo Guardrails calls.
    """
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
