"""The API of evaluations: what can be run, running it, and reading the stored runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI

from factrail.server.runs import choices, control, reading
from factrail.server.runs.manager import RunManager


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.run_manager = RunManager(app.state.checker, app.state.settings)
    try:
        yield
    finally:
        await asyncio.to_thread(app.state.run_manager.close)


router = APIRouter(prefix="/v1", tags=["runs"], lifespan=_lifespan)
for routes in (choices, control, reading):
    router.include_router(routes.router)
