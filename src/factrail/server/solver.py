"""A solver as a server of Aristo mini's protocol: `GET /solver-info` and `POST /answer`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic_core import from_json

from factrail.answering.solvers.aristo import write_reply
from factrail.answering.solvers.question import Question, Solver
from factrail.execution.cpus import usable_cpus
from factrail.server.gate import Gate
from factrail.server.problems import ApiError, explain_errors
from factrail.server.settings import Access, Settings
from factrail.server.work import WorkQueue

# Aristo mini's own page calls the solver from the browser.
_ARISTO_PAGES = ("http://localhost:9000", "http://127.0.0.1:9000")


def create_solver_app(solver: Solver, access: Access) -> FastAPI:
    """The ASGI app that `factrail solver serve` runs."""
    queue = WorkQueue(usable_cpus(), Settings(max_request_bytes=access.max_request_bytes))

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
        question = _read_question(await request.body())
        solution = await queue.run(request, lambda _: solver.solve(question))
        return JSONResponse(write_reply(solver.name, question, solution))

    explain_errors(app)
    app.add_middleware(Gate, access=access, origins=_ARISTO_PAGES)
    app.add_middleware(CORSMiddleware, allow_origins=_ARISTO_PAGES, allow_methods=["GET", "POST"], allow_headers=["*"])
    return app


def _read_question(body: bytes) -> Question:
    """The protocol takes any content type, and ignores further keys, such as an answer key."""
    try:
        given = from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise ApiError(400, f"The body is not valid JSON in UTF-8: {error}.") from None
    if not isinstance(given, dict):
        raise ApiError(422, "The body must be an object with a stem and choices.")
    if missing := [key for key in ("stem", "choices") if key not in given]:
        raise ApiError(422, f"The question has no {' and no '.join(missing)}.")
    return Question(given["stem"], given["choices"])
