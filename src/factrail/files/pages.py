"""Text that knows the pages that it came from, so that a citation can name its page."""

from bisect import bisect


class PagedText(str):
    """The text of a PDF."""

    starts: list[tuple[int, int]]
    """Each offset at which the page changes, with the new page's number."""


def page_at(text: str, offset: int) -> int | None:
    """The page that `offset` is on, from 1, if the text has pages."""
    if not isinstance(text, PagedText):
        return None
    return text.starts[bisect(text.starts, offset, key=lambda start: start[0]) - 1][1]
