"""What a page draws: phrases of text, ruled lines and the values of form fields."""

import cmath
import math
import re
import unicodedata
import zlib
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from playa import pdftypes
from playa.font import CIDFont, Type3Font
from playa.pdftypes import LIT, ContentStream
from playa.utils import apply_matrix_pt, decode_text, get_bound, transform_bbox

from factrail.files.formats.markdown import CHECKBOX, RAISED, tidy
from factrail.files.formats.pdf.visibility import (
    FAINTEST,
    Background,
    band_width,
    drawn,
    has_black_fill,
    ink_of,
    is_black,
)
from factrail.files.limits import Growth

MARKER = re.compile(
    r"(?:([•◦▪‣●■\uf0b7\uf0a7]|[-–*](?= |$))"
    r"|(?:\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]|\d\d?(?:\.\d\d?)+(?= [A-Z]))(?= |$)) ?"
)
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {0xAD: "-", 0x2010: "-"}
# A value of the wrong type raises, and the file is then reported as damaged.
_resolve: Callable[[Any], Any] = pdftypes.resolve1
_HIDDEN, _PASSWORD, _PUSH_BUTTON = 2, 1 << 13, 1 << 16
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
# Hebrew and Arabic, without the Arabic digits and their separators, which run from left to right.
_RTL = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RTL_RUN = re.compile(rf"[{_RTL}](?:[\W\d]{{0,40}}[{_RTL}])*")
_LTR_RUN = re.compile(rf"[^\W\d{_RTL}](?:[^{_RTL}]*[^\W{_RTL}])?|\d+(?:[.,:/\u066b\u066c-]\d+)*%?")
_WATERMARK_SIZE = 36
_STAMP_LENGTH = 100


@dataclass(slots=True, eq=False)
class Phrase:
    """Words on one baseline with no wide gap between them. `y` grows downwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    is_bold: bool = False
    is_spaced: bool = False
    """Whether one space was drawn before it."""
    is_aside: bool = False


class Rule(NamedTuple):
    """A straight line: where it lies, and its ends on the other axis."""

    at: float
    start: float
    end: float


class _Run(NamedTuple):
    """What one operator draws. The ends of each glyph count from `origin`, along the text."""

    glyphs: list[tuple[str, float, float]]
    origin: complex
    angle: int
    """In degrees, to the nearest five."""
    size: float
    is_bold: bool
    ink: float
    is_black: bool
    order: int
    """How many shapes were drawn before it."""

    def midline(self) -> tuple[complex, complex]:
        """The start and the direction of a line through the middle of its letters."""
        direction = cmath.rect(1, math.radians(self.angle))
        return self.origin - 0.3j * self.size * direction, direction


class Page(NamedTuple):
    """The text of a page that runs in one direction, turned upright, in the order in which it was drawn."""

    number: int
    height: float
    phrases: list[Phrase]
    across: list[Rule]
    down: list[Rule]


def count_content(document: Any, growth: Growth) -> None:
    """Count all that the pages would draw, before any is drawn. A shared drawing counts once for each use."""
    costs: dict[int | None, int] = {}

    def cost(stream: Any, resources: Any) -> int:
        if not isinstance(stream, ContentStream) or stream.get("Subtype") is LIT("Image"):
            return 0
        if stream.objid not in costs:
            costs[stream.objid] = 0
            if [name for name, _ in stream.get_filters()[:1]] == [LIT("FlateDecode")] and not stream.decipher:
                # PLAYA would unpack it without bound, and would silently drop what follows any damage.
                growth.add(len(zlib.decompressobj(-15).decompress(stream.rawdata[2:], growth.room + 1)))
            resources = _resolve(stream.get("Resources")) or resources or {}
            forms = _resolve(resources.get("XObject")) or {}
            uses = (
                _resolve(forms.get(name.decode("latin-1")))
                for name in re.findall(rb"/([^\s/]++)\s+Do\b", stream.buffer)
            )
            costs[stream.objid] = len(stream.buffer) + sum(cost(form, resources) for form in uses)
        return costs[stream.objid]

    for page in document.pages:
        growth.add(sum(cost(stream, page.resources) for stream in page.streams))


def read_page(page: Any) -> tuple[list[Page], set[str]]:
    """The page once for each direction of its text, and remarks on what is left out, with {} for the page."""
    remarks: set[str] = set()
    background = Background(page)
    runs, lines = _drawing(page, background)
    # A viewer shows only what is inside both boxes.
    media, crop = transform_bbox(page.ctm, page.mediabox), transform_bbox(page.ctm, page.cropbox)
    xs, ys = (max(media[0], crop[0]), min(media[2], crop[2])), (max(media[1], crop[1]), min(media[3], crop[3]))
    found: list[Page] = []
    for texts in _layers(runs, background, remarks) or [[]]:
        angle = texts[0].angle if texts else 0
        turn = cmath.rect(1, -math.radians(angle))
        corners = [complex(x, y) * turn for x in xs for y in ys]
        (left, *_, right), (top, *_, bottom) = sorted(z.real for z in corners), sorted(z.imag for z in corners)
        ends = [(a * turn - top * 1j, b * turn - top * 1j) for a, b in lines]
        across = sorted(Rule(a.imag, *sorted((a.real, b.real))) for a, b in ends if abs(a.imag - b.imag) < 0.5)
        down = sorted(Rule(a.real, *sorted((a.imag, b.imag))) for a, b in ends if abs(a.real - b.real) < 0.5)
        words = _words(texts, turn, top, across)
        words = [w for w in words if left < w.right and w.left < right and 0 < w.y < bottom - top + 0.5 * w.size]
        phrases = _phrases(words, down)
        text = "".join(phrase.text for phrase in phrases)
        if not found:
            _add_fields(page, phrases, turn, top)
        # A font with no map to Unicode gives control characters.
        if phrases and 10 * len(re.findall("[\0-\x1f\ufffd]", text)) <= len(text):
            found.append(Page(page.page_idx + 1, bottom - top, phrases, across, down))
    length = sum(len(phrase.text) for each in found for phrase in each.phrases)
    is_picture = 2 * background.image_area > page.width * page.height
    if not found:
        remarks.add("no text on {}. If it is partly a scan, run OCR on it")
    elif length < _STAMP_LENGTH and is_picture and all(run.ink for run in runs):  # The text from OCR has no ink.
        remarks.add("a large picture and little text on {}. If that is a scan, run OCR on it")
    return found, remarks


def _drawing(page: Any, background: Background) -> tuple[list[_Run], list[tuple[complex, complex]]]:
    """The text and the straight lines. Shapes go to `background`."""
    runs, section = [], None
    lines: list[tuple[complex, complex]] = []
    for item in drawn(page):
        if item.object_type == "text" and item.gstate.font and (run := _run(item, background.count)).glyphs:
            if item.mcstack and isinstance(actual := item.mcstack[-1].props.get("ActualText"), bytes):
                if decode_text(actual) == "\xad" and run.glyphs[0][0].isspace():
                    continue  # A place where the word could have been hyphenated.
                # It spells the glyphs of a whole section, such as a ligature, which may be drawn in several runs.
                run.glyphs[:] = [(decode_text(actual) * (item.mcstack[-1] is not section), 0, run.glyphs[-1][2])]
                section = item.mcstack[-1]
            runs.append(run)
        elif item.object_type in ("path", "image"):
            background.add(item)
            lines += _lines(item) if item.object_type == "path" and not band_width(item) else ()
    return runs, [*lines, *_annotations(page, background)]


def _annotations(page: Any, background: Background) -> Iterator[tuple[complex, complex]]:
    """The lines that a reviewer has drawn through text. Boxes that black it out go to `background`."""
    for note in page.annotations:
        get = note.props.get
        numbers = _resolve(get("QuadPoints")) or []
        corners = (complex(*apply_matrix_pt(page.ctm, xy)) for xy in zip(numbers[::2], numbers[1::2], strict=False))
        quads = list(zip(*[corners] * 4, strict=False))
        is_opaque = _resolve(get("CA")) in (None, 1) and not (_resolve(get("F")) or 0) & _HIDDEN
        if note.type == "StrikeOut":
            yield from (((a + c) / 2, (b + d) / 2) for a, b, c, d in quads)
        elif note.type == "Square" and is_opaque and _resolve(get("IC")) and not get("BM"):
            background.add_box(note.bbox, is_opaque=True)
        elif note.type == "Highlight" and is_opaque and is_black(_resolve(get("C"))):
            for quad in quads:
                background.add_box(get_bound((z.real, z.imag) for z in quad), is_opaque=True)


def _layers(runs: list[_Run], background: Background, remarks: set[str]) -> list[list[_Run]]:
    """The text that can be seen, by its angle, the commonest first. A watermark is apart from the text under it."""
    layers: dict[tuple[int, bool], list[_Run]] = defaultdict(list)
    for run in runs:
        start, direction = run.midline()
        if run.ink <= FAINTEST and not background.touches(start, start + run.glyphs[-1][2] * direction):
            continue
        for place, (text, left, right) in enumerate(run.glyphs if background.count else ()):
            if text.strip() and background.hides(start + (left + right) / 2 * direction, run.order, run.is_black):
                run.glyphs[place] = "", left, right
                remarks.add("text that a box hides on {}, which was left out")
        layers[run.angle, run.size >= _WATERMARK_SIZE and FAINTEST < run.ink < 0.55].append(run)
    return sorted(layers.values(), key=lambda layer: -sum(len(run.glyphs) for run in layer))


def _lines(path: Any) -> Iterator[tuple[complex, complex]]:
    """The straight strokes of a path, and the middle of a thin filled shape."""
    if len(path.raw_segments) > 2000 or any(segment.operator in "cvy" for segment in path.raw_segments):
        return
    shapes: list[list[complex]] = []
    for operator, points in path.segments:
        shapes += [[]] if operator == "m" or not shapes else []
        shapes[-1] += [complex(*point) for point in points] or shapes[-1][:1]
    for shape in filter(None, shapes):
        xs, ys = sorted(point.real for point in shape), sorted(point.imag for point in shape)
        x, y, width, height = (xs[0] + xs[-1]) / 2, (ys[0] + ys[-1]) / 2, xs[-1] - xs[0], ys[-1] - ys[0]
        if min(width, height) < 2.5 < max(width, height):
            yield (complex(xs[0], y), complex(xs[-1], y)) if width > height else (complex(x, ys[0]), complex(x, ys[-1]))
        elif path.stroke:
            yield from pairwise(shape)


def _run(item: Any, order: int) -> _Run:
    """The glyphs, placed by section 9.4.4 of ISO 32000. PLAYA's own glyph objects cost much more."""
    state, (a, b, c, d, e, f) = item.gstate, item.matrix
    font, em, x, glyphs = state.font, math.hypot(a, b), 0.0, []
    unit = em / (state.fontsize or 1)
    spacing = state.charspace * unit
    for argument in item.args:
        if not isinstance(argument, bytes):
            x -= argument * em / 1000
            continue
        for code, text in font.decode(argument):
            end = x + font.hdisp(code) * em
            # Slight spacing is part of the word. Wide spacing sets the cells of a table apart.
            glyphs.append((text, x, end + spacing if spacing < 0.4 * em else end))
            x = end + spacing + (state.wordspace * unit if code == 32 and not font.multibyte else 0)
    if isinstance(font, CIDFont) and _is_unmapped(font):
        glyphs = [("\ufffd", start, end) for _, start, end in glyphs]  # PLAYA takes glyph numbers for characters.
    size = math.hypot(c, d)
    if size < 3 and isinstance(font, Type3Font):  # A bitmap font may keep its size in its own matrix.
        size *= max(max(font.widths.values(), default=0) * abs(font.matrix[0]), 1)
    angle = 5 * round(math.degrees(math.atan2(b, a)) / 5)
    return _Run(
        glyphs, complex(e, f), angle, size, _is_bold(font.fontname), ink_of(state), has_black_fill(state), order
    )


def _is_unmapped(font: CIDFont) -> bool:
    """Whether nothing says which characters its glyphs are. The font's own table does, unless they are renumbered."""
    is_renumbered = isinstance(_resolve(font.spec.get("CIDToGIDMap")), ContentStream)
    return "ToUnicode" not in font.spec and not font.unicode_map and (is_renumbered or not font.tounicode)


@lru_cache(maxsize=256)
def _is_bold(font_name: str) -> bool:
    return bool(re.search("(?i)bold|black|cmbx", font_name))


def _words(runs: list[_Run], turn: complex, top: float, across: list[Rule]) -> list[Phrase]:
    """Without struck-out glyphs, and without the second copy of text that is drawn twice for bold or a shadow."""
    words: list[Phrase] = []
    origins: dict[tuple[str, int], list[complex]] = defaultdict(list)
    word, spaces = Phrase("", 0, 0, -math.inf, 0), 0
    for glyphs, origin, _, size, is_bold, *_ in runs:
        origin *= turn
        x, y = origin.real, origin.imag - top
        copies = origins["".join([glyph[0] for glyph in glyphs]), round(y / 16)]
        if not size or (copies and min([abs(origin - copy) for copy in copies[-50:]]) < 0.13 * size):
            continue
        copies.append(origin)
        strikes = between(across, y - 0.5 * size, y - 0.15 * size)
        for text, start, end in glyphs:
            left, right = x + start, x + end
            gap, rise = left - word.right, word.y - y
            if len(text) > 1 and _RTL_RUN.match(text):  # The letters of a ligature are already in reading order.
                text = text[::-1]
            if text.isspace():
                spaces += 1
            elif -size < gap < -0.2 * size and word.text[-1:] in _ACCENTS and text.isalpha():
                # TeX draws an accent, and then steps back to draw its letter.
                letter = unicodedata.normalize("NFC", text.replace("ı", "i") + _ACCENTS[word.text[-1]])
                word.text, word.right = word.text[:-1] + letter, right
            elif strikes and any(rule.start < (left + right) / 2 < rule.end for rule in strikes):
                word.right = right if abs(gap) < size and abs(rise) < 1 else word.right
            elif not spaces and -0.4 * size < gap < 0.14 * size and abs(rise) < 0.65 * max(size, word.size):
                if rise < -0.2 * size and word.size < 0.9 * size:  # It began with a footnote's number.
                    word.text, word.y, word.size = RAISED.format(word.text), y, size
                word.text += RAISED.format(text) if rise > 0.18 * word.size else text
                word.right = right
            else:
                words.append(word := Phrase(text, left, right, y, size, is_bold, spaces == 1))
                spaces = 0
    return words


def between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    """The sorted `rules` that lie from `low` to `high`."""
    return rules[bisect(rules, (low,)) : bisect(rules, (high,))] if rules else rules


def _phrases(words: list[Phrase], down: list[Rule]) -> list[Phrase]:
    """Words in a row are one phrase, up to a rule or a wide gap. Justified text has wide gaps too."""
    inner = (b.left - a.right if abs(a.y - b.y) < 0.5 * max(a.size, b.size) else math.inf for a, b in pairwise(words))
    gaps = [math.inf, *inner, math.inf]
    # TeX draws no spaces. Where a program does, a gap with none is seldom between the words of a sentence.
    has_spaces = 2 * sum(word.is_spaced for word in words) > len(words)
    phrases: list[Phrase] = []
    for number, word in enumerate(words):
        gap, last = gaps[number], phrases[-1] if phrases else word
        size = max(word.size, last.size)
        widest = 0.45 if has_spaces and not word.is_spaced else 0.95
        if widest * size <= gap < math.inf:
            if last.text in ("$", "€", "£", "¥") or MARKER.fullmatch(last.text):
                widest = 3.5 if MARKER.fullmatch(last.text) else 10
            elif _is_justified(words, gaps, number):
                widest = 3.5 if word.is_spaced else widest if has_spaces else 1.5
        is_ruled_off = any(rule.start < word.y < rule.end for rule in between(down, last.right, word.left))
        if is_ruled_off or not -0.4 * size < gap < widest * size:
            phrases.append(word)
            continue
        if last.size < 0.9 * word.size and " " not in last.text:
            is_note_number = last.y < word.y - 1 and last.text.isdecimal()
            last.text, last.y, last.size = RAISED.format(last.text) if is_note_number else last.text, word.y, word.size
        last.text += " " + word.text
        last.right, last.is_bold = word.right, last.is_bold and word.is_bold
    for phrase in phrases:
        phrase.text = tidy(_in_reading_order(phrase.text).translate(_PLAIN))
    return [phrase for phrase in phrases if phrase.text]


def _in_reading_order(text: str) -> str:
    """Hebrew and Arabic are drawn from left to right too. The script with more letters gives the line's direction."""
    if not (runs := _RTL_RUN.findall(text)):
        return text
    if 2 * sum(map(str.isalpha, "".join(runs))) > sum(map(str.isalpha, text)):
        return _LTR_RUN.sub(lambda run: run[0][::-1], text[::-1])
    return _RTL_RUN.sub(lambda run: _in_reading_order(run[0]), text)


def _is_justified(words: list[Phrase], gaps: list[float], number: int) -> bool:
    """Whether the gap before a word is one of several equal gaps, among words of which some are in lower case."""
    sides = range(number - 1, number - 7, -1), range(number + 1, number + 7)
    alike = [n for side in sides for n in takewhile(lambda n: abs(gaps[n] - gaps[number]) < 0.4, side)]
    return bool(alike) and any(word.text[:1].islower() for n in (number, *alike) for word in words[n - 1 : n + 1])


def _add_fields(page: Any, phrases: list[Phrase], turn: complex, page_top: float) -> None:
    """Put the value of each form field, and text typed onto the page, after the nearest phrase, which is its label."""
    for widget in page.annotations:
        if widget.type in ("Widget", "FreeText") and (text := _field_value(widget.props)):
            left, top, right, bottom = transform_bbox(
                (turn.real, turn.imag, -turn.imag, turn.real, 0, -page_top), widget.bbox
            )
            value = Phrase(text, left, right, min(bottom - 2, top + 14), 10)
            far = [max(p.left - right, left - p.right, 0) + 20 * max(top - p.y, p.y - bottom - 2, 0) for p in phrases]
            place = far.index(min(far)) if far else 0
            if far and top < phrases[place].y < bottom + 2:
                value.y, value.size = phrases[place].y, phrases[place].size
            phrases.insert(place + 1, value)


def _field_value(widget: dict[str, Any]) -> str:
    field = {key: _resolve(value) for key, value in ((_resolve(widget.get("Parent")) or {}) | widget).items()}
    if (field.get("F") or 0) & _HIDDEN or (field.get("Ff") or 0) & (_PASSWORD | _PUSH_BUTTON):
        return ""
    if field["Subtype"] is LIT("FreeText"):  # One with a pointer is a reviewer's comment.
        return "" if field.get("IT") is LIT("FreeTextCallout") else tidy(decode_text(field.get("Contents") or b""))
    if field.get("FT") is LIT("Btn"):
        return CHECKBOX[field.get("AS", field.get("V")) not in (None, LIT("Off"))]
    shown = {pair[0]: pair[-1] for pair in map(_resolve, field.get("Opt") or []) if isinstance(pair, list)}
    values = field["V"] if isinstance(field.get("V"), list) else [field.get("V")]
    return tidy(", ".join(decode_text(shown.get(value, value)) for value in values if isinstance(value, bytes)))
