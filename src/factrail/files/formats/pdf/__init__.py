"""A PDF as Markdown. PLAYA gives glyphs and rules; from those come phrases, then tables and paragraphs."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import playa
from playa.pdftypes import resolve1

from factrail.errors import InputError
from factrail.files import limits
from factrail.files.confinement import OverrunError, run_confined
from factrail.files.formats.pdf.layout import read_layout
from factrail.files.formats.pdf.paragraphs import join_pages
from factrail.files.formats.pdf.phrases import Page, Phrase, count_content, read_page
from factrail.files.opening import damage_errors, open_bytes

# Content is interpreted in Python, so it may grow less than a file that is only unpacked.
_MAX_GROWTH = 30
# For each byte that it may grow to.
_MEMORY_A_BYTE, _SECONDS_A_BYTE = 20, 2e-6
_MARGIN = 0.14
_PAGES_NAMED = 20

# PLAYA logs each flaw that it repairs, and without a handler Python prints them.
logging.getLogger("playa").addHandler(logging.NullHandler())


def read_pdf(path: Path, require_short: Callable[[int], None], warn: Callable[[str], None]) -> str:
    """The text in reading order. `warn` is told of what was left out."""
    growth = limits.Growth(path, _MAX_GROWTH)
    with open_bytes(path) as stream:
        job = partial(_read, path, stream.read(), growth, require_short)
    try:
        # A few bytes of a stream, a font or an index can make PLAYA fill any amount of memory.
        text, warnings = run_confined(job, memory=_MEMORY_A_BYTE * growth.room, seconds=_SECONDS_A_BYTE * growth.room)
    except OverrunError as error:
        raise limits.ROW.error(f"{path} takes too much memory or time for its size: what it unpacks to") from error
    for warning in warnings:
        warn(f"{path} has {warning}.")
    return text


def _read(
    path: Path, data: bytes, growth: limits.Growth, require_short: Callable[[int], None]
) -> tuple[str, list[str]]:
    """The text, and warnings of what was left out."""
    pages: list[Page] = []
    notes: dict[str, list[int]] = defaultdict(list)
    with damage_errors(path, "PDF"):
        # PLAYA would read the pages, or the older revision, that it can find.
        if data.rfind(b"%%EOF") <= data.rfind(b" 0 obj"):
            raise ValueError("its end is missing")
        try:
            document = playa.parse(data)
        except playa.exceptions.PDFEncryptionError as error:
            raise InputError(f"{path} is encrypted. Save a copy without a password.") from error
        if resolve1(document.catalog.get("NeedsRendering")):
            raise InputError(f"{path} is an XFA form, which only Adobe's programs show. Print it to PDF from one.")
        names: Any = resolve1(document.catalog.get("Names")) or {}
        files: Any = resolve1(names.get("EmbeddedFiles")) or {}
        warnings = ["attachments that were not read. Save them, and name them too"] * any(map(resolve1, files.values()))
        count_content(document, growth)
        size = 0
        for number, page in enumerate(document.pages, 1):
            found, remarks = read_page(page)
            pages += found
            for remark in remarks:
                notes[remark].append(number)
            require_short(size := size + sum(len(phrase.text) for each in found for phrase in each.phrases))
    if not pages:
        raise InputError(f"{path} has no text that can be read, so it is probably a scan. Run OCR on it first.")
    _drop_running_text(pages)
    for remark, numbers in notes.items():
        named = ", ".join(map(str, numbers[:_PAGES_NAMED])) + ", ..." * (len(numbers) > _PAGES_NAMED)
        warnings.append(remark.format(f"page{'s' * (len(numbers) > 1)} {named}"))
    return join_pages([(page.number, block) for page in pages for block in read_layout(page)]), warnings


def _drop_running_text(pages: list[Page]) -> None:
    """Drop page numbers, and all but the first of a running header or footer."""
    marginal = [(page, phrase) for page in pages for phrase in _in_margins(page)]
    counts: dict[object, set[int]] = defaultdict(set)
    for page, phrase in marginal:
        for key in _keys(phrase, page.number):
            counts[key].add(page.number)
    body = Counter(round(phrase.size) for page in pages for phrase in page.phrases).most_common(1)[0][0]
    for page, phrase in marginal:
        same, *numbered = (counts[key] for key in _keys(phrase, page.number))
        is_heading = round(phrase.size) > body or phrase.is_bold
        is_bare = re.fullmatch(
            rf"\W*{page.number}\W*|(?i:page) \d+(?: ?(?:of|/) ?\d+)?|\d+/{pages[-1].number}", phrase.text
        )
        is_label = not re.search(r"[^\W\d]", phrase.text) or (str(page.number) in phrase.text and not is_heading)
        if is_bare or (is_label and any(len(found) > 1 for found in numbered)) or min(same) < page.number:
            page.phrases.remove(phrase)
        phrase.is_aside = len(same) > 1 or round(phrase.size) < body


def _keys(phrase: Phrase, page: int) -> list[object]:
    """What it has in common with itself on other pages: its words, or those around a number that counts the pages."""
    text, height = phrase.text, round(phrase.y / 8)
    numbers = re.finditer(r"(?<![\d.,])\d{1,4}(?![\d,]|\.\d)", text)
    return [(text, height), *((text[: n.start()], int(n[0]) - page, text[n.end() :], height) for n in numbers)]


def _in_margins(page: Page) -> list[Phrase]:
    """The phrases of the outermost lines, if a gap sets them apart from the body."""
    found: list[Phrase] = []
    for edge in 0, page.height:
        distances = sorted({abs(phrase.y - edge) for phrase in page.phrases})
        for distance, following in zip(distances[:3], [*distances[1:], page.height], strict=False):
            outer = [phrase for phrase in page.phrases if abs(phrase.y - edge) <= distance]
            if distance < _MARGIN * page.height and following - distance > 2.2 * outer[0].size and len(outer) < 7:
                found += outer
                break
    return found if len(found) < len(page.phrases) else []
