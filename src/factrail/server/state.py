"""What the routes share, as dependencies that read `app.state`."""

from typing import Annotated, Any

from fastapi import Depends, Request

from factrail.checking.checker import Checker
from factrail.knowledge.base import KnowledgeBase
from factrail.server.settings import Settings
from factrail.server.work import WorkQueue


def shared(name: str) -> Any:
    """A dependency that gives a route what `app.state` holds under this name."""

    async def get(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(get)


TheChecker = Annotated[Checker, shared("checker")]
TheBase = Annotated[KnowledgeBase, shared("kb")]
TheSettings = Annotated[Settings, shared("settings")]
TheQueue = Annotated[WorkQueue, shared("queue")]
