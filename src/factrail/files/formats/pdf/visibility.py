"""Which text of a page cannot be seen. Where that is in doubt, the text is kept."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from playa.pdftypes import KWD, LIT, resolve1
from playa.utils import apply_matrix_pt

Box = tuple[float, float, float, float]

FAINTEST = 0.02
"""The least darkness that shows on white paper."""

# In the other colour spaces, such as a spot colour or a palette, the numbers do not say which colour is meant.
_PLAIN_SPACES = ("DeviceGray", "DeviceRGB", "DeviceCMYK", "CalGray", "CalRGB", "ICCBased")
_FILLING_MODES, _STROKING_MODES = (0, 2, 4, 6), (1, 2, 5, 6)
_THICK_LINE = 4
_BAND = 16
_EVERYWHERE: Box = (-math.inf, -math.inf, math.inf, math.inf)
_NOWHERE: Box = (math.inf, math.inf, -math.inf, -math.inf)


def drawn(page: Any) -> Iterator[Any]:
    """The text, paths and images of a page in the order of drawing, without the layers that are switched off."""
    layers: Any = resolve1(page.doc.catalog.get("OCProperties")) or {}
    view: Any = resolve1(layers.get("D")) or {}
    switched_off: Any = resolve1(view.get("OFF")) or []
    off = {id(resolve1(layer)) for layer in switched_off}

    def items(interpreter: Any, clip: Box, parents: set[int]) -> Iterator[Any]:
        def narrow_clip() -> None:
            state = interpreter.graphicstate
            state.clipping_path = _overlap(state.clipping_path, _rectangle(interpreter.curpath, interpreter.ctm))

        # PLAYA ignores clipping, so the white ground of a cropped figure would seem to cover the text around it.
        interpreter._dispatch.update(dict.fromkeys([KWD(b"W"), KWD(b"W*")], (narrow_clip, 0)))
        interpreter.graphicstate.clipping_path = clip
        for item in interpreter:
            if off and any(id(section.props) in off for section in item.mcstack):
                continue
            if item.object_type != "xobject":
                yield item
            elif item.stream.objid not in parents and id(resolve1(item.stream.get("OC"))) not in off:
                inside = _opaque_part(item.bbox, interpreter.graphicstate)
                yield from items(item.interp(), inside, {*parents, item.stream.objid})

    return items(page.interp(), _EVERYWHERE, set())


def ink_of(state: Any) -> float:
    """How dark text in this graphics state would be on white paper, from 0 to 1."""
    fill = _darkness(state.ncolor, state.ncs) * state.nalpha if state.render_mode in _FILLING_MODES else 0
    return (
        max(fill, _darkness(state.scolor, state.scs) * state.salpha) if state.render_mode in _STROKING_MODES else fill
    )


def is_black(values: Any) -> bool:
    """Whether a grey, RGB or CMYK colour is black."""
    return bool(values) and bool(values[3] > 0.95 if len(values) == 4 else max(values) < 0.05)


def has_black_fill(state: Any) -> bool:
    """Whether shapes and text are filled in black, with no outline around the text."""
    return state.render_mode == 0 and _is_plain(state.ncolor, state.ncs) and is_black(state.ncolor.values)


def band_width(path: Any) -> float:
    """The width of a stroke that is thick enough to hold text, and so strikes none out. It is 0 for any other."""
    width: float = path.gstate.linewidth * math.hypot(*path.ctm[:2])
    return width if path.stroke and width > _THICK_LINE else 0


class _Shape(NamedTuple):
    order: int
    box: Box
    is_opaque: bool
    is_black: bool


class Background:
    """The images and shapes of a page. White text shows on those, an OCR layer lies over a scan, and a box hides."""

    def __init__(self, page: Any) -> None:
        # PLAYA does not say where a gradient is painted, so it could be anywhere.
        self._has_gradient = _has_gradient(page.resources, set())
        self._coloured = [_EVERYWHERE] * self._has_gradient
        self._bands: dict[int, list[_Shape]] = defaultdict(list)
        self._height = min(page.height, 14_400)
        self.count = 0
        """How many shapes have been drawn so far."""
        self.image_area = 0.0

    def add(self, item: Any) -> None:
        """Take note of an image or a path."""
        state = item.gstate
        if item.object_type == "image":
            self._coloured.append(box := item.bbox)
            self.image_area += (box[2] - box[0]) * (box[3] - box[1])
            self.add_box(box)
        elif item.fill:
            self.add_box(box := item.bbox)
            self._coloured += [box] * (_darkness(state.ncolor, state.ncs) * state.nalpha > FAINTEST)
            if box[3] - box[1] > _THICK_LINE and _is_plain(state.ncolor, state.ncs):
                solid = _opaque_part(_rectangle(item.raw_segments, item.ctm), state)
                self.add_box(solid, is_opaque=True, is_black=has_black_fill(state) and not self._has_gradient)
        if item.object_type == "path" and (reach := band_width(item) / 2):
            left, top, right, bottom = item.bbox
            if top == bottom and state.salpha == 1 and _is_plain(state.scolor, state.scs):
                band = _opaque_part((left, top - reach, right, bottom + reach), state)
                self.add_box(band, is_opaque=True, is_black=is_black(state.scolor.values))
            box = (left - reach, top - reach, right + reach, bottom + reach)
            self._coloured += [box] * (_darkness(state.scolor, state.scs) * state.salpha > FAINTEST)

    def add_box(self, box: Box, is_opaque: bool = False, is_black: bool = False) -> None:
        """Lay a shape over all that has been drawn."""
        self.count += 1
        top, bottom = max(box[1], 0), min(box[3], self._height)
        for band in range(int(top // _BAND), int(bottom // _BAND) + 1) if top < bottom else ():
            self._bands[band].append(_Shape(self.count, box, is_opaque, is_black))

    def touches(self, start: complex, end: complex) -> bool:
        """Whether any colour lies at the line from `start` to `end`."""
        (x0, x1), (y0, y1) = sorted((start.real, end.real)), sorted((start.imag, end.imag))
        return any(
            left <= x1 and x0 <= right and top <= y1 and y0 <= bottom for left, top, right, bottom in self._coloured
        )

    def hides(self, point: complex, order: int, is_black: bool) -> bool:
        """Whether a glyph that was drawn after `order` shapes is under an opaque one, or is black on black."""
        for shape in reversed(self._bands.get(int(point.imag // _BAND), ())):
            if shape.order <= order and not is_black:
                break
            left, top, right, bottom = shape.box
            if left < point.real < right and top < point.imag < bottom:
                if shape.order <= order:
                    return shape.is_black
                if shape.is_opaque:
                    return True
        return False


def _rectangle(segments: Any, ctm: Any) -> Box:
    """The extent of a path that is one upright rectangle. Of any other, no part is sure to be filled."""
    if not 4 <= len(segments) <= 6 or any(segment.operator not in "lh" for segment in segments[1:]):
        return _NOWHERE
    points = (apply_matrix_pt(ctm, point) for segment in segments for point in segment.points)
    corners = {(round(x, 1), round(y, 1)) for x, y in points}
    xs, ys = sorted({x for x, _ in corners}), sorted({y for _, y in corners})
    return (xs[0], ys[0], xs[1], ys[1]) if (len(corners), len(xs), len(ys)) == (4, 2, 2) else _NOWHERE


def _opaque_part(box: Box, state: Any) -> Box:
    is_opaque = state.nalpha == 1 and not state.smask and state.blend_mode is LIT("Normal")
    return _overlap(box, state.clipping_path) if is_opaque else _NOWHERE


def _overlap(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def _is_plain(colour: Any, space: Any) -> bool:
    family: Any = resolve1(space.spec[0]) if space.spec else space
    return not colour.pattern and family.name in _PLAIN_SPACES


def _darkness(colour: Any, space: Any) -> float:
    if not _is_plain(colour, space):
        return 1
    return float(max(colour.values) if len(colour.values) == 4 else 1 - min(colour.values))


def _has_gradient(resources: Any, seen: set[int]) -> bool:
    resources = resolve1(resources)
    if not resources or id(resources) in seen:
        return False
    seen.add(id(resources))
    forms: Any = resolve1(resources.get("XObject")) or {}
    streams: list[Any] = [resolve1(form) for form in forms.values()]
    return bool(resources.get("Shading")) or any(_has_gradient(each.get("Resources"), seen) for each in streams if each)
