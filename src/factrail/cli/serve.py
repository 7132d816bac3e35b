"""`factrail serve`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from factrail.cli.options import AccessOptions, CheckerOptions, GuardOptions, Port, with_option_groups

app = typer.Typer()


@dataclass(frozen=True)
class ProxyOptions:
    """Each field has the name of `Settings`'."""

    upstream: Annotated[
        str | None,
        typer.Option("--upstream", metavar="URL", help="Be a guarding proxy for this OpenAI-compatible base URL."),
    ] = None
    upstream_key: Annotated[
        str | None,
        typer.Option(
            "--upstream-key", envvar="FACTRAIL_UPSTREAM_KEY", metavar="KEY", help="Its key. [default: the client's own]"
        ),
    ] = None
    kb_evidence: Annotated[
        bool, typer.Option("--kb-evidence", help="Count the knowledge base as evidence in every proxied call.")
    ] = False
    user_evidence: Annotated[
        bool, typer.Option("--user-evidence", help="Count the user's messages as evidence in every proxied call.")
    ] = False


@app.command()
@with_option_groups
def serve(
    *,
    port: Port = 9000,
    access: AccessOptions,
    check_key: Annotated[
        str | None,
        typer.Option(
            "--check-key", envvar="FACTRAIL_CHECK_KEY", metavar="KEY", help="A second key, which can only check."
        ),
    ] = None,
    log_json: Annotated[
        bool, typer.Option("--log-json", help="Log each request to standard error as JSON, without its text.")
    ] = False,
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
    proxy: ProxyOptions,
    guard: GuardOptions,
    checker: CheckerOptions,
) -> None:
    """Serve the HTTP API and the web pages.

    With --upstream it is also a proxy for OpenAI's APIs. The API includes the AlignScore routes, which NeMo
    Guardrails calls.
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
        check_key=check_key,
        log_json=log_json,
        **access.keywords(),
        **vars(proxy),
        **guard.policy(),
    )
    with listening.listen(settings) as listener:
        llm, loaded = guard.load_llm(), checker.load()
        warm_up(loaded)
        listening.serve(create_app(loaded, settings, llm), listener)
