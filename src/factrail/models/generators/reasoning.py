"""Telling a model's reasoning from its reply."""

import re

_NAMES = "think|thinking|thought|reasoning"
_OPENING = re.compile(rf"<(?:{_NAMES})>|\[THINK\]", re.IGNORECASE)
_CLOSING = re.compile(rf"</(?:{_NAMES})>|\[/THINK\]", re.IGNORECASE)


def has_reasoning(text: str) -> bool:
    return bool(_OPENING.search(text) or _CLOSING.search(text))


def without_reasoning(text: str) -> str:
    """`text` less its reasoning blocks. Some chat templates open the block, so that only its end is in the text."""
    first, *rest = _CLOSING.split(text)
    parts = [first, *rest] if not rest or _OPENING.search(first) else rest
    return "".join(_OPENING.split(part)[0] for part in parts)


def end_of_reasoning(text: str) -> int:
    """Where the reasoning before a reply ends. A block that is never closed, or starts in mid-reply, is none."""
    if not (closing := _CLOSING.search(text)):
        return 0
    opening = _OPENING.search(text, 0, closing.start())
    return 0 if opening and text[: opening.start()].strip() else closing.end()


def is_reasoning(draft: str) -> bool:
    """Whether an unfinished text is still inside the reasoning block that it began with."""
    return bool(_OPENING.match(draft.lstrip())) and not _CLOSING.search(draft)
