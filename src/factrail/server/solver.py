"""A solver as a server of Aristo mini's protocol: `GET /solver-info` and `POST /answer`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse

from factrail.answering.solvers.aristo import write_reply
from factrail.answering.solvers.question import Question, Solver
from factrail.errors import ModelError
from factrail.execution.cpus import usable_cpus
from factrail.server.bodies import parse_json
from factrail.server.errors import ApiError, explain_errors, log
from factrail.server.security import SecurityMiddleware
from factrail.server.settings import Access
from factrail.server.work import Job, WorkQueue

# Aristo mini's own page calls the solver from the browser.
_ARISTO_PAGES = ("http://localhost:9000", "http://127.0.0.1:9000")


def create_solver_app(solver: Solver, access: Access) -> FastAPI:
    """The ASGI app that `factrail solver serve` runs."""
    queue = WorkQueue(getattr(solver, "concurrency", usable_cpus()), access.max_request_bytes)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(queue):
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None, telemetry={"logs": False, "auto_configure": False})

    @app.get("/")
    @app.get("/solver-info")
    async def solver_info() -> PlainTextResponse:
        return PlainTextResponse(solver.name)

    @app.post("/answer")
    async def answer(request: Request) -> JSONResponse:
        question = _read_question(parse_json(await request.body(), access.max_request_bytes))
        return await queue.run(request, lambda job: _answer(solver, question, job))

    explain_errors(app, routes="A solver has GET /solver-info and POST /answer.")
    app.add_middleware(SecurityMiddleware, access=access, origins=_ARISTO_PAGES)
    app.add_middleware(CORSMiddleware, allow_origins=_ARISTO_PAGES, allow_methods=["GET", "POST"], allow_headers=["*"])
    return app


def _read_question(given: object) -> Question:
    """The protocol takes any content type, and ignores further keys, such as an answer key."""
    if not isinstance(given, dict):
        raise ApiError(422, "The body must be an object with a stem and choices.")
    if missing := [key for key in ("stem", "choices") if key not in given]:
        raise ApiError(422, f"The question has no {' and no '.join(missing)}.")
    return Question(given["stem"], given["choices"])


def _answer(solver: Solver, question: Question, job: Job) -> JSONResponse:
    try:
        with job.checking():
            return JSONResponse(write_reply(solver.name, question, solver.solve(question)))
    except ModelError as error:
        # Unlike the checker's server, this one logs the cause: its reader is the solver's author, at work on it.
        log.error("error: %s", error)
        raise ApiError(500, str(error)) from None
