"""Which text of a page cannot be seen. Where that is in doubt, the text is kept."""

import math
from typing import Any

from playa.pdftypes import resolve1

# In the other colour spaces, such as a spot colour or a palette, the numbers do not say which colour is meant.
_PLAIN_SPACES = ("DeviceGray", "DeviceRGB", "DeviceCMYK", "CalGray", "CalRGB", "ICCBased")
_FILLING_MODES, _STROKING_MODES = (0, 2, 4, 6), (1, 2, 5, 6)
_THICK_LINE = 4


def has_ink(state: Any) -> bool:
    """Whether text in this graphics state would show on white paper."""
    return (state.render_mode in _FILLING_MODES and _shows(state.ncolor, state.ncs, state.nalpha)) or (
        state.render_mode in _STROKING_MODES and _shows(state.scolor, state.scs, state.salpha)
    )


class Background:
    """The images and coloured shapes of a page. White text shows on those, and an OCR layer lies over a scan."""

    def __init__(self, page: Any) -> None:
        # PLAYA does not say where a gradient is painted, so it could be anywhere.
        self._boxes = [(-math.inf, -math.inf, math.inf, math.inf)] if _has_gradient(page.resources, set()) else []

    def add(self, item: Any) -> None:
        """Take note of an image or a path."""
        state = item.gstate
        reach = state.linewidth * math.hypot(*item.ctm[:2]) / 2
        if item.object_type == "image" or (item.fill and _shows(state.ncolor, state.ncs, state.nalpha)):
            self._boxes.append(item.bbox)
        elif item.stroke and 2 * reach > _THICK_LINE and _shows(state.scolor, state.scs, state.salpha):
            left, top, right, bottom = item.bbox
            self._boxes.append((left - reach, top - reach, right + reach, bottom + reach))

    def touches(self, start: complex, end: complex) -> bool:
        """Whether any of it lies at the line from `start` to `end`."""
        (x0, x1), (y0, y1) = sorted((start.real, end.real)), sorted((start.imag, end.imag))
        return any(
            left <= x1 and x0 <= right and top <= y1 and y0 <= bottom for left, top, right, bottom in self._boxes
        )


def _shows(colour: Any, space: Any, opacity: float) -> bool:
    family: Any = resolve1(space.spec[0]) if space.spec else space
    if colour.pattern or family.name not in _PLAIN_SPACES:
        return opacity > 0
    darkness: float = max(colour.values) if len(colour.values) == 4 else 1 - min(colour.values)
    return darkness * opacity > 0.02


def _has_gradient(resources: Any, seen: set[int]) -> bool:
    resources = resolve1(resources)
    if not resources or id(resources) in seen:
        return False
    seen.add(id(resources))
    forms: Any = resolve1(resources.get("XObject")) or {}
    streams: list[Any] = [resolve1(form) for form in forms.values()]
    return bool(resources.get("Shading")) or any(_has_gradient(each.get("Resources"), seen) for each in streams if each)
