"""The query parameters that choose a page of a list."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query

from factrail.errors import InputError

Offset = Annotated[int, Query(ge=0, le=10**9)]
Limit = Annotated[int, Query(ge=1, le=200)]


@dataclass
class _Selection:
    by: Annotated[str | None, Query(description="A breakdown, such as subcase. It needs `group`.")] = None
    group: Annotated[str | None, Query(description="Only the items in this group of `by`.")] = None
    offset: Offset = 0
    limit: Limit = 50

    def only(self) -> tuple[str, str] | None:
        if self.by is None and self.group is None:
            return None
        if self.by is None or self.group is None:
            raise InputError("Give both by and group, or neither.")
        return self.by, self.group


Selection = Annotated[_Selection, Depends()]
