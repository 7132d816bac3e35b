"""Word documents, with tracked changes accepted and without comments or hidden text."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from factrail.errors import InputError
from factrail.files import limits
from factrail.files.formats.markdown import CHECKBOX, RAISED, grid_to_markdown, tidy
from factrail.files.formats.tables import Merged
from factrail.files.opening import damage_errors, open_bytes

_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_BOXES = str.maketrans({"☐": f"{CHECKBOX[False]} ", "☒": f"{CHECKBOX[True]} "})
_DINGBATS = {
    "Wingdings": str.maketrans("\xa8oq\xfe\xfdx\xfc\xfb\xe0", "☐☐☐☒☒☒✓✗→"),
    "Wingdings 2": str.maketrans("\xa3*RSTPO", "☐☐☒☒☒✓✗"),
}
_EQUATIONS = {
    "f": "{}/{}",
    "sSup": "{}^{}",
    "sSub": "{}_{}",
    "sSubSup": "{}_{}^{}",
    "rad": "{}√{}",
    "nary": "_{}^{} {}",
}
_PAGE_NUMBER = "\ue003"
# With the word before it and any total, as in "Page 2 of 9".
_PAGE_LABEL = re.compile(rf"(?:\b[^\W\d]+\.? )?{_PAGE_NUMBER}+(?:(?: \w{{2,3}} | ?/ ?)\d+$)?")
_ROMAN = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_OFF = (None, "0", "false", "off")


def read_word(path: Path, require_short: Callable[[int], None]) -> str:
    """The page headers, the body, the notes and the footers, as Markdown."""
    with open_bytes(path) as stream, damage_errors(path, "Word file"), zipfile.ZipFile(stream) as archive:
        names = (re.fullmatch(r"word/(?:_rels/)?(\w+)\.xml(\.rels)?", name) for name in archive.namelist())
        parts = {name[1] + (name[2] or ""): archive.read(name[0]) for name in names if name}
        if sum(part.count(b"<") for part in parts.values()) * 4 > limits.ROW.size:
            raise limits.ROW.error(f"The markup of {path}")
        roots = {name: _parsed(part, name.startswith(("header", "footer"))) for name, part in parts.items()}
        main = next((name for name, root in roots.items() if root.tag == "document"), None)
        if main is None:
            raise ValueError("it has no body")
        if roots[main].find(".//altChunk") is not None:
            raise InputError(f"{path} embeds another document, which Word has yet to convert. Save it from Word.")
        text = re.sub(r"\n{3,}", "\n\n", _Reader(roots, limits.Growth(path), require_short).document(main)).strip()
    if not text and roots[main].find(".//blip") is not None:
        raise InputError(f"{path} has pictures but no text, so it is probably a scan. Run OCR on it first.")
    return text


def _parsed(xml: bytes, is_margin: bool) -> Element:
    """Without namespaces, which differ between the strict and the transitional format."""
    root = fromstring(xml)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    _resolve_fields(root, is_margin)
    for parent in root.iter():
        for first, second in pairwise(parent):
            # A deleted paragraph mark joins two paragraphs.
            if first.tag == second.tag == "p" and first.find("pPr/rPr/del") is not None:
                second[:0] = [child for child in first if child.tag not in _UNSEEN]
                first.tag = "del"
    return root


def _resolve_fields(root: Element, is_margin: bool) -> None:
    """Empty the text within a field's instruction, and mark page numbers, which are saved as on some one page."""
    is_shown: list[bool] = []  # For each open field.
    is_page_number = False
    for element in root.iter():
        kind = element.get("fldCharType")
        instruction = element.text if element.tag == "instrText" else element.get("instr")
        if kind == "begin":
            is_shown.append(False)
        elif kind:
            is_shown[-1:] = [not is_page_number] * (kind == "separate")
            is_page_number = False
        elif is_margin and re.match(r"\s*(?:NUM|SECTION)?PAGES?\b", instruction or ""):
            is_page_number = element.tag == "instrText"
            element.clear()
            element.tag, element.text = "t", _PAGE_NUMBER
        elif element.tag == "t" and not all(is_shown[-20:]):
            element.text = ""


def _sign(element: Element) -> str | None:
    """What an element that holds no text shows, such as a symbol or the state of a form field."""
    if element.tag in ("sym", "symEx"):
        return _symbols(chr(int(element.get("char", ""), 16)), element.get("font"))
    if element.tag == "checkBox":
        return CHECKBOX[(_value(element, "checked") or _value(element, "default")) not in _OFF] + " "
    if element.tag == "ddList":
        chosen = int(_value(element, "result") or _value(element, "default") or 0)
        return "".join(entry.get("val", "") for entry in element.findall("listEntry")[chosen : chosen + 1])
    return _SIGNS.get(element.tag)


def _equation(element: Element, parts: list[str]) -> str | None:
    """A fraction, a power, a root, a sum or a bracket on one line, so that its digits do not run together."""
    if element.tag == "d":
        return f"{_value(element, 'dPr/begChr') or '('}{', '.join(parts)}{_value(element, 'dPr/endChr') or ')'}"
    form = _EQUATIONS.get(element.tag)
    if not form or form.count("{}") != len(parts):  # Drawings have an `f` too.
        return None
    sign = (_value(element, "naryPr/chr") or "∫") * (element.tag == "nary")
    return sign + form.format(*(part if re.fullmatch(r"[\w.]*", part) else f"({part})" for part in parts))


def _symbols(text: str, font: str | None) -> str:
    """What the letters of a symbol font show, such as "μ" for "m". Word stores them with or without U+F000 added."""
    from playa.encodingdb import cid2unicode_from_encoding
    from playa.encodings import SYMBOL_BUILTIN_ENCODING

    shown = cid2unicode_from_encoding(SYMBOL_BUILTIN_ENCODING) if font == "Symbol" else _DINGBATS.get(font or "", {})
    signs = {code + 0xF000: sign for code, sign in shown.items()} | shown
    return re.sub("[\uf020-\uf0ff]", "\ufffd", text.translate(signs)).translate(_BOXES)


def _value(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "on")


class _Reader:
    def __init__(self, parts: dict[str, Element], growth: limits.Growth, require_short: Callable[[int], None]) -> None:
        self._parts = defaultdict(lambda: Element("absent"), parts)
        self._growth, self._require_short, self._size = growth, require_short, 0
        self._styles = {style.get("styleId"): style for style in self._parts["styles"]}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._notes: list[tuple[str, str | None]] = []
        self._links: dict[str | None, str] = {}
        self._text_boxes: list[str] = []

    def document(self, main: str) -> str:
        body = self._part(main)
        # Word keeps the headers of first and even pages when they are switched off.
        is_on = {
            "first": any(each.get("val", "on") not in _OFF for each in self._parts[main].iter("titlePg")),
            "even": _value(self._parts["settings"], "evenAndOddHeaders") not in _OFF,
        }
        above, below = (
            [
                Path(self._links.get(reference.get("id"), "")).stem
                for reference in self._parts[main].iter(f"{kind}Reference")
                if is_on.get(reference.get("type", ""), True)
            ]
            for kind in ("header", "footer")
        )
        notes = [f"[{n}] {tidy(self._part(f'{kind}s', key))}" for n, (kind, key) in enumerate(self._notes[:], 1)]
        texts = [*map(self._part, dict.fromkeys(above)), body, *notes, *map(self._part, dict.fromkeys(below))]
        return "\n\n".join(dict.fromkeys(text.strip() for text in texts))

    def _part(self, name: str, note: str | None = None) -> str:
        self._links = {link.get("Id"): link.get("Target", "") for link in self._parts[f"{name}.rels"]}
        return "".join(self._text(child) for child in self._parts[name] if note in (None, child.get("id")))

    def _text(self, element: Element, paragraph: Element | None = None) -> str:
        tag = element.tag
        if tag == "t":
            self._size += len(element.text or "")
            self._require_short(self._size)
            return (element.text or "").translate(_BOXES)
        if tag in ("footnoteReference", "endnoteReference"):
            self._notes.append((tag.removesuffix("Reference"), element.get("id")))
            return f" [{len(self._notes)}]"
        if tag == "tbl":
            return f"\n\n{self._table(element)}\n\n"
        if tag == "p":
            start = len(self._text_boxes)
            text = self._paragraph(element, "".join(self._text(child, element) for child in element))
            return text + "".join(self._text_boxes.pop(start) for _ in self._text_boxes[start:])
        if tag in _UNSEEN or element.find("sdtPr/showingPlcHdr") is not None:
            return ""
        if tag == "r":
            return self._run(element, element if paragraph is None else paragraph)
        texts = [self._text(child, paragraph) for child in element if not child.tag.endswith("Pr")]
        text = _sign(element) or _equation(element, texts) or "".join(texts)
        if tag == "txbxContent":  # It is anchored anywhere in a sentence, and is read after the paragraph.
            self._text_boxes.append(f"\n{text}\n")
            return ""
        if tag == "hyperlink" and (target := self._links.get(element.get("id"), text)) != text and text.strip():
            return f"[{text}]({target})"
        return text

    def _run(self, run: Element, paragraph: Element) -> str:
        def look(name: str) -> str | None:
            return self._property(run, f"rPr/{name}") or self._property(paragraph, f"rPr/{name}")

        is_blacked_out = look("highlight") == "black" and look("color") in (None, "auto", "000000")
        if is_blacked_out or any(look(way) not in _OFF for way in ("vanish", "strike", "dstrike")):
            return ""
        text = "".join(map(self._text, run))
        font = next((fonts.get("ascii") for fonts in run.iterfind("rPr/rFonts")), None)
        if font in ("Symbol", *_DINGBATS) and run.find("t") is not None:
            text = _symbols(text, font)
        return RAISED.format(text) if self._property(run, "rPr/vertAlign") == "superscript" else text

    def _property(self, element: Element, path: str) -> str | None:
        """A run's or a paragraph's own value, or else the one that it inherits from its style."""
        value, style = _value(element, path), _value(element, f"{element.tag}Pr/{element.tag}Style")
        for _ in range(10):
            if value is not None or not style:
                break
            value, style = _value(self._styles.get(style), path), _value(self._styles.get(style), "basedOn")
        return value

    def _paragraph(self, paragraph: Element, text: str) -> str:
        if _PAGE_NUMBER in text:
            text = _PAGE_LABEL.sub("", text).strip(" \t,·•|/-–")
        text = tidy(text)
        if not text and paragraph.find("pPr/rPr/del") is not None:
            return ""
        marker, level = self._marker(paragraph), int(self._property(paragraph, "pPr/outlineLvl") or 9)
        if heading := re.fullmatch(r"(?i)heading ([1-6])|title", self._property(paragraph, "name") or ""):
            level = int(heading[1] or 1) - 1
        if text and level < 6:
            return f"\n\n{'#' * (level + 1)} {marker.lstrip(' -')}{text}\n\n"
        return f"{marker}{text}\n" if marker and text else f"\n{text}\n\n"

    def _marker(self, paragraph: Element) -> str:
        """The bullet or the number, such as "4.2" or "(b)", which Word works out as it lays out the page."""
        key, depth = self._property(paragraph, "pPr/numPr/numId"), int(self._property(paragraph, "pPr/numPr/ilvl") or 0)
        numbering = self._parts["numbering"]
        if key is None or (instance := numbering.find(f"num[@numId='{int(key)}']")) is None:
            return ""
        shared = _value(instance, "abstractNumId")
        definitions = numbering.findall(f"abstractNum[@abstractNumId='{shared}']/lvl")
        levels = {int(level.get("ilvl", 0)): level for level in definitions + instance.findall("lvlOverride/lvl")}
        counts = self._counts[shared]
        for above in range(min(depth, 9)):
            counts.setdefault(above, int(_value(levels.get(above), "start") or 1))
        counts[depth] = counts.get(depth, int(_value(levels.get(depth), "start") or 1) - 1) + 1
        if (restart := instance.find(f"lvlOverride[@ilvl='{depth}']/startOverride")) is not None:
            counts[depth] = int(restart.attrib.pop("val", counts[depth]))  # It applies to the first item only.
        for deeper in range(depth + 1, 9):
            counts.pop(deeper, None)

        def number(place: re.Match[str]) -> str:
            count, form = counts.get(int(place[1]) - 1, 1), _value(levels.get(int(place[1]) - 1), "numFmt") or ""
            if form == "decimalZero" or _value(levels.get(depth), "isLgl") not in _OFF:
                return str(count).zfill(2 * (form == "decimalZero"))
            spelled = {"Letter": chr(97 + (count - 1) % 26), "Roman": "x" * (count % 40 // 10) + _ROMAN[count % 10]}
            return (str.upper if form.startswith("upper") else str)(spelled.get(form[5:], str(count)))

        label = _value(levels.get(depth), "lvlText") or ""
        label = re.sub(r"%(\d)", number, label) + " " if "%" in label else ""
        return "  " * min(depth, 8) + ("" if re.fullmatch(r"\d+[.)] ", label) else "- ") + label

    def _table(self, table: Element) -> str:
        grid: list[list[str]] = []
        rows = [row for row in _children(table, "tr") if row.find("trPr/del") is None]
        if len(rows) == 1 and table.find(".//tbl") is not None:  # It only lays out the page.
            return "".join(map(self._text, _children(rows[0], "tc")))
        for row in rows:
            cells = [""] * min(int(_value(row, "trPr/gridBefore") or 0), 63)
            for cell in _children(row, "tc"):
                text = tidy(self._text(cell))
                if grid and _value(cell, "tcPr/vMerge") in ("on", "continue") and len(cells) < len(grid[-1]):
                    text = Merged(grid[-1][len(cells)])
                width = min(int(_value(cell, "tcPr/gridSpan") or 1), 63)
                self._growth.add(width * len(text))
                cells += [text, *[Merged(text)] * (width - 1)]
            grid.append(cells)
        runs = [run for row in rows[:1] for cell in list(_children(row, "tc"))[-1:] for run in cell.iter("r")]
        is_bold = any(self._property(run, "rPr/b") not in _OFF for run in runs)
        return grid_to_markdown(grid, is_bold or _value(table, "tr/trPr/tblHeader") not in _OFF)


def _children(parent: Element, tag: str) -> Iterator[Element]:
    """Also those inside content controls."""
    for child in parent:
        yield from [child] if child.tag == tag else _children(child, tag)
