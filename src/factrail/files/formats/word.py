"""Word documents, with tracked changes accepted and without comments or hidden text."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from factrail.files import limits
from factrail.files.formats.markdown import CHECKBOX, RAISED, grid_to_markdown, tidy
from factrail.files.formats.tables import Merged
from factrail.files.opening import damage_errors, open_bytes

_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_SIGNS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_BOXES = str.maketrans({"☐": f"{CHECKBOX[False]} ", "☒": f"{CHECKBOX[True]} "})
_ROMAN = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_OFF = (None, "0", "false", "off")


def read_word(path: Path, require_short: Callable[[int], None]) -> str:
    """The page headers, the body, the notes and the footers, as Markdown."""
    with open_bytes(path) as stream, damage_errors(path, "Word file"), zipfile.ZipFile(stream) as archive:
        names = (re.fullmatch(r"word/(?:_rels/)?(\w+)\.xml(\.rels)?", name) for name in archive.namelist())
        parts = {name[1] + (name[2] or ""): archive.read(name[0]) for name in names if name}
        if sum(part.count(b"<") for part in parts.values()) * 4 > limits.ROW.size:
            raise limits.ROW.error(f"The markup of {path}")
        reader = _Reader({name: _parsed(part) for name, part in parts.items()}, limits.Growth(path), require_short)
        return re.sub(r"\n{3,}", "\n\n", reader.document()).strip()


def _parsed(xml: bytes) -> Element:
    """Without namespaces, which differ between the strict and the transitional format."""
    root = fromstring(xml)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    return root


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

    def document(self) -> str:
        names = sorted(self._parts)
        body = self._part(min(name for name in names if name.startswith("document")))
        notes = [f"[{n}] {tidy(self._part(f'{kind}s', key))}" for n, (kind, key) in enumerate(self._notes[:], 1)]
        above, below = (
            [self._part(name) for name in names if re.fullmatch(rf"{kind}\d*", name)] for kind in ("header", "footer")
        )
        return "\n\n".join(dict.fromkeys(text.strip() for text in [*above, body, *notes, *below]))

    def _part(self, name: str, note: str | None = None) -> str:
        self._links = {link.get("Id"): link.get("Target", "") for link in self._parts[f"{name}.rels"]}
        children = [child for child in self._parts[name] if note in (None, child.get("id"))]
        if name.startswith(("header", "footer")):  # A page number is saved as it stood on some one page.
            children = [child for child in children if not _has_page_number(child)]
        return "".join(map(self._text, children))

    def _text(self, element: Element) -> str:
        tag = element.tag
        if tag == "t":
            self._size += len(element.text or "")
            self._require_short(self._size)
            return (element.text or "").translate(_BOXES)
        if tag in ("footnoteReference", "endnoteReference"):
            self._notes.append((tag.removesuffix("Reference"), element.get("id")))
            return f" [{len(self._notes)}]"
        if tag == "checkBox":
            return CHECKBOX[(_value(element, "checked") or _value(element, "default")) not in _OFF] + " "
        if tag == "tbl":
            return f"\n\n{self._table(element)}\n\n"
        is_hidden = tag == "r" and any(
            self._property(element, f"rPr/{way}") not in _OFF for way in ("vanish", "strike", "dstrike")
        )
        if is_hidden or tag in _UNSEEN or element.find("sdtPr/showingPlcHdr") is not None:
            return ""
        text = _SIGNS.get(tag) or "".join(map(self._text, element))
        if tag == "r" and self._property(element, "rPr/vertAlign") == "superscript":
            return RAISED.format(text)
        if tag == "hyperlink" and (target := self._links.get(element.get("id"), text)) != text and text.strip():
            return f"[{text}]({target})"
        return self._paragraph(element, tidy(text)) if tag == "p" else text

    def _property(self, element: Element, path: str) -> str | None:
        """A run's or a paragraph's own value, or else the one that it inherits from its style."""
        value, style = _value(element, path), _value(element, f"{element.tag}Pr/{element.tag}Style")
        for _ in range(10):
            if value is None and style:
                value, style = _value(self._styles.get(style), path), _value(self._styles.get(style), "basedOn")
        return value

    def _paragraph(self, paragraph: Element, text: str) -> str:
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
        levels = {
            int(level.get("ilvl", 0)): level
            for level in numbering.iterfind(f"abstractNum[@abstractNumId='{shared}']/lvl")
        }
        restart = _value(instance, f"lvlOverride[@ilvl='{depth}']/startOverride")
        counts = self._counts[f"list {key}" if instance.find("lvlOverride") is not None else shared]
        counts[depth] = counts.get(depth, int(restart or _value(levels.get(depth), "start") or 1) - 1) + 1
        for deeper in range(depth + 1, 9):
            counts.pop(deeper, None)

        def number(place: re.Match[str]) -> str:
            count, form = counts.get(int(place[1]) - 1, 1), _value(levels.get(int(place[1]) - 1), "numFmt") or ""
            spelled = {"Letter": chr(97 + (count - 1) % 26), "Roman": "x" * (count % 40 // 10) + _ROMAN[count % 10]}
            return (str.upper if form.startswith("upper") else str)(spelled.get(form[5:], str(count)))

        label = _value(levels.get(depth), "lvlText") or ""
        label = re.sub(r"%(\d)", number, label) + " " if "%" in label else ""
        return "  " * min(depth, 8) + ("" if re.fullmatch(r"\d+[.)] ", label) else "- ") + label

    def _table(self, table: Element) -> str:
        grid: list[list[str]] = []
        rows = [row for row in _children(table, "tr") if row.find("trPr/del") is None]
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


def _has_page_number(element: Element) -> bool:
    fields = (part.get("instr") or part.text or "" for part in element.iter() if part.tag != "t")
    return bool(re.search(r"\bPAGE\b", " ".join(fields)))


def _children(parent: Element, tag: str) -> Iterator[Element]:
    """Also those inside content controls."""
    for child in parent:
        yield from [child] if child.tag == tag else _children(child, tag)
