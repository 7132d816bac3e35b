"""What the routes share. It is also on `app.state`, as `checker`, `kb`, `settings` and `queue`."""

from typing import Annotated, Any

from fastapi import Depends, Request

from factrail.checking.checker import Checker
from factrail.knowledge.base import KnowledgeBase
from factrail.server.settings import Settings
from factrail.server.work import WorkQueue


def _shared(name: str) -> Any:
    async def get(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(get)


TheChecker = Annotated[Checker, _shared("checker")]
TheBase = Annotated[KnowledgeBase, _shared("kb")]
TheSettings = Annotated[Settings, _shared("settings")]
TheQueue = Annotated[WorkQueue, _shared("queue")]
