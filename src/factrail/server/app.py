"""The server: its routes, its middleware, and what they share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, nullcontext

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from factrail import __version__
from factrail.checking.checker import Checker
from factrail.guard.guard import Guard
from factrail.guard.llm import Llm
from factrail.knowledge.base import KnowledgeBase
from factrail.models.load import DEFAULT_MODEL, load_nli_model
from factrail.server import pages
from factrail.server.api import alignscore, check, health, knowledge
from factrail.server.audits import routes as audits
from factrail.server.audits.manager import AuditManager
from factrail.server.errors import documented, explain_errors
from factrail.server.metrics import Measured, Metrics
from factrail.server.pages import checking as check_page
from factrail.server.pages import knowledge as knowledge_page
from factrail.server.proxy import routes as proxy
from factrail.server.proxy.upstream import Upstream
from factrail.server.runs import internal
from factrail.server.runs import routes as runs
from factrail.server.runs.manager import RunManager
from factrail.server.scheduler import PatientLlm
from factrail.server.security import SecurityMiddleware
from factrail.server.settings import Settings
from factrail.server.work import WorkQueue


def create_app(checker: Checker, settings: Settings, llm: Llm | None = None) -> FastAPI:
    """The ASGI app that `factrail serve` runs."""
    app = FastAPI(
        title="factrail",
        summary="Check whether an answer is supported by its evidence.",
        version=__version__,
        lifespan=_lifespan,
        # Both of FastAPI's documentation pages load their code from another site.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # Its OpenTelemetry logs would quote requests.
        telemetry={"logs": False, "auto_configure": False},
    )
    app.state.settings = settings
    app.state.queue = WorkQueue(checker.threads, settings.max_request_bytes, settings.max_pending)
    app.state.checker = app.state.queue.sharing(checker)
    app.state.guard = Guard(
        app.state.checker,
        on_fail=settings.on_fail,
        fallback=settings.fallback,
        llm=PatientLlm(llm) if llm else None,
        review=settings.review,
    )
    app.state.upstream = Upstream(settings) if settings.upstream else None
    app.state.kb = KnowledgeBase(settings.kb)
    app.state.run_manager = RunManager(app.state.checker, settings)
    app.state.audits = AuditManager(app.state.guard, app.state.kb)
    app.state.metrics = Metrics(app.state.queue)

    # This only tells the OpenAPI document of the key. `SecurityMiddleware` demands it.
    key = [Depends(HTTPBearer(auto_error=False))] if settings.api_key else []
    for router in (check.router, knowledge.router, runs.router):
        app.include_router(router, dependencies=key, responses=documented(400, 401, 403, 408, 413, 415, 422, 500, 503))
    for router in (alignscore.router, health.metrics_router):
        app.include_router(router, dependencies=key)
    for router in (
        health.router,
        pages.router,
        internal.router,
        check_page.router,
        knowledge_page.router,
        audits.router,
    ):
        app.include_router(router)
    if settings.upstream:
        app.include_router(proxy.router)
    explain_errors(app)
    # From the inside out. The metrics see a failure's true status, before it becomes a score of 0.
    app.add_middleware(SecurityMiddleware, access=settings, is_keyless=_is_keyless)
    app.add_middleware(Measured, metrics=app.state.metrics, log_json=settings.log_json)
    app.add_middleware(alignscore.FailClosed)
    return app


def warm_up(checker: Checker) -> None:
    """Do before the first request what it would otherwise wait for."""
    checker.check("It is ready.", "It is ready.")
    if checker.settings["model"] != DEFAULT_MODEL:
        load_nli_model()  # Questions and edits use the default model, whichever the checker has.


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with app.state.kb, closing(app.state.queue):
        async with app.state.upstream.client if app.state.upstream else nullcontext():
            try:
                yield
            finally:
                await asyncio.to_thread(app.state.audits.jobs.close)
                await asyncio.to_thread(app.state.run_manager.close)


def _is_keyless(path: str) -> bool:
    """The pages hold no data, and must load before they can ask for the key."""
    return path in ("/", "/healthz", "/readyz", "/openapi.json") or path.startswith("/static/")
