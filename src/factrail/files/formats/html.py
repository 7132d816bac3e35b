"""The text that a reader of a web page sees, with its headings, lists and tables as Markdown."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from factrail.errors import LimitError
from factrail.files import limits
from factrail.files.formats.markdown import CHECKBOX, RAISED, grid_to_markdown, tidy
from factrail.files.formats.tables import Merged

_UNSEEN = "script, style, template, iframe, noscript, datalist, option:not([selected]), del, s, strike"
# A `nav` that was never closed holds the rest of the page.
_NAVIGATION = ":is(nav, [role=navigation]):not(:has(main, article))"
_MENU_LINK = "li > a:only-child:not([href^='tel:'], [href^='mailto:'])"
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "main", "nav"),
    *("p", "section", "summary", "td", "th", "tr"),
}
_HEADINGS = {"title": "# "} | {f"h{level}": "#" * level + " " for level in range(1, 7)}
_NOT_ON_SCREEN = re.compile(r"(?s)/\*.*?(?:\*/|\Z)|@media[^{@]*?(?:print|max-w)[^{@]*+\{(?:[^{}]*+\{[^{}]*+\})*+")
_RULE = re.compile(r"(?<![^{};])([^{};]++)\{([^{}]*+)\}")
_DECLARATION = re.compile(r"(?<![\w-])(display|visibility|text-decoration|vertical-align)(?:-line)?\s*:([^;]*)")
_HIDING = {"display": "none", "visibility": "hidden", "text-decoration": "line-through"}
# The tags that nest: these others close themselves, or have no end.
_NESTING_TAG = re.compile(r"(?i)<(/?)(?!(?:p|a|li|d[dt]|t[dhr]|[bh]r|img|input|option|meta|link|col|path|wbr)\b)[a-z]")
_MAX_NESTING = 10_000
_BYTES_A_TAG = 16
_MAX_SPAN = 1000


def html_to_markdown(html: str, path: Path, require_short: Callable[[int], None]) -> str:
    """The page as Markdown, without its menus and what is hidden or struck out."""
    if html.count("<") * _BYTES_A_TAG > limits.ROW.size:
        raise limits.ROW.error(f"The markup of {path}")
    # The parser's time grows with the square of the depth.
    if max(accumulate(-1 if slash else 1 for slash in _NESTING_TAG.findall(html)), default=0) > _MAX_NESTING:
        raise LimitError(f"{path} nests its tags past the limit of {_MAX_NESTING:,} levels.")
    page = LexborHTMLParser(re.sub(r"(?i)<(script|title|iframe)\b[^<>]*/>", "", html))
    styles = _styles(page)
    assert page.root
    unseen = {node.mem_id for node in page.css(f"{_UNSEEN}, {_NAVIGATION}")}
    links = page.css(f"header {_MENU_LINK}, footer {_MENU_LINK}, body > a[href^='#']")
    unseen |= {link.mem_id for link in links if link.parent and not link.parent.text(deep=False).strip()}
    unseen |= {key for key, style in styles.items() if any(_HIDING[name] in style.get(name, "") for name in _HIDING)}
    # Scripts hide the whole page until it has loaded.
    for node in [node for node in page.root.traverse() if node.mem_id in unseen and node.tag not in ("html", "body")]:
        for child in list(node.iter(include_text=True)):
            child.decompose(recursive=False)
        node.attrs["data-unseen"] = styles[node.mem_id].get("display", "")
    require_short(sum(map(len, page.root.text().split())))
    growth = limits.Growth(path)
    texts: dict[int, str] = {}
    # From the leaves up, because pages nest deeper than Python recurses.
    for node in reversed(list(page.root.traverse(include_text=True))):
        if not node.is_element_node:
            texts[node.mem_id] = re.sub(r"\s+", " ", node.text_content or "")
        elif node.tag == "table":
            texts[node.mem_id] = _table(node, texts, growth)
        elif node.attrs.get("role") == "row" and node.tag != "tr" and "data-unseen" not in node.attrs:
            texts[node.mem_id] = _aria_row(node, texts)
        else:
            text = "" if "data-unseen" in node.attrs else _element(node, texts)
            is_raised = node.tag == "sup" or "super" in styles.get(node.mem_id, {}).get("vertical-align", "")
            texts[node.mem_id] = RAISED.format(text) if is_raised else text
    return _trimmed(texts[page.root.mem_id]).replace("\ue002", " ")


def _styles(page: LexborHTMLParser) -> dict[int, dict[str, str]]:
    """The few properties that change what an element says, by the cascade of the page's own style sheets."""
    sheets = " ".join(sheet.text() for sheet in page.css("style:not([media=print], noscript *)"))
    rules = [rule for rule in _RULE.findall(_NOT_ON_SCREEN.sub("", sheets)) if _DECLARATION.search(rule[1])]
    selectors = [(one, body) for group, body in rules for one in group.split(",") if not re.search("::|:[ab][fe]", one)]
    selectors.sort(key=lambda rule: ("!important" in rule[1], rule[0].count("#"), len(re.findall(r"[.\[:]", rule[0]))))
    styles: dict[int, dict[str, str]] = defaultdict(dict)
    for selector, body in [("[hidden]", "display:none"), *selectors, ("[style]", None)]:
        try:
            nodes = page.css(selector.strip())
        except SelectolaxError:
            continue  # A browser ignores it too.
        for node in nodes:
            styles[node.mem_id].update(_DECLARATION.findall((body or node.attrs.get("style") or "").lower()))
    return styles


def _element(node: LexborNode, texts: dict[int, str]) -> str:
    """Its Markdown, from its children's. U+E002 stands for a space that `tidy` must leave."""
    tag, get = node.tag, node.attrs.get
    children = list(node.iter(include_text=True))
    if tag in ("ul", "ol"):
        items = _items(node, [(child, _trimmed(texts.pop(child.mem_id))) for child in children])
        return "\n\n" + "\n".join(items) + "\n\n"
    text = "".join(
        texts[child.mem_id] if child.tag in ("td", "th", "tr") else texts.pop(child.mem_id) for child in children
    )
    if tag == "pre":
        return "\n\n```\n" + node.text().strip("\n").replace(" ", "\ue002") + "\n```\n\n"
    if tag == "input" and get("type") in ("checkbox", "radio"):
        return f" {CHECKBOX['checked' in node.attrs]} "
    if tag == "input":
        return "" if get("type") in ("hidden", "password") else f" {get('value') or ''} "
    if tag == "br":
        return "\n"
    if tag == "svg" or (len(text) < 9 and not text.strip() and tag not in ("a", "button")):
        label = get("alt") or get("aria-label") or get("title") or (text.replace("# ", "") if tag == "svg" else "")
        text = f" {tidy(label)} " if label.strip() else text
    if tag == "a" and re.match("https?:|mailto:|tel:", target := get("href") or "") and "\n" not in text.strip():
        words, target = text.strip(), target.strip().replace(" ", "%20")
        return text.replace(words, f"[{words}]({target})", 1) if words and words != target else text
    if tag in _HEADINGS and text.strip():
        return f"\n\n{_HEADINGS[tag]}{tidy(text)}\n\n"
    is_reply = tag == "blockquote" and (get("type") == "cite" or get("class") == "gmail_quote")
    text = re.sub(r"(?m)^(?=.)", "> ", _trimmed(text)) if is_reply else text
    is_block = (tag in _BLOCKS and get("role") != "rowgroup") or (tag == "li" and text.strip())
    return f"\n\n{text.strip()}\n\n" if is_block else text


def _items(parent: LexborNode, children: list[tuple[LexborNode, str]]) -> Iterator[str]:
    number = _integer(parent, "start", 1)
    for child, text in children:
        marker = "\ue002" * 4
        if child.tag == "li" and text:
            number = _integer(child, "value", number) + 1
            marker = f"{number - 1}. " if parent.tag == "ol" else "- "
        if text:
            yield marker + re.sub("\n+(?!\ue002{32})", "\n" + "\ue002" * 4, text)


def _table(table: LexborNode, texts: dict[int, str], growth: limits.Growth) -> str:
    """A merged cell's text fills every place that it covers. A table that lays out the page is read cell by cell."""
    groups = [[list(filter(_is_cell, row.iter())) for row in part.iter()] for part in table.iter()]
    rows = [row for group in groups for row in group if row]
    is_layout = table.attrs.get("role") == "presentation" or len(rows) < 2 or max(map(len, rows)) < 2
    if is_layout or any(
        re.search(r"\n(?:\| --- |#+ )", texts[cell.mem_id]) for row in rows for cell in row if cell.tag == "td"
    ):
        return "\n\n" + "".join(texts[part.mem_id] for part in table.iter()) + "\n\n"
    grid: list[list[str]] = []
    for group in groups:
        places: list[dict[int, str]] = [{} for _ in group]
        for number, row in enumerate(group):
            column = 0
            for cell in row:
                while column in places[number]:
                    column += 1
                text, width = tidy(texts[cell.mem_id]), min(_integer(cell, "colspan", 1), _MAX_SPAN) or 1
                for below in places[number : number + (_integer(cell, "rowspan", 1) or len(group))]:
                    growth.add(width * (len(text) + _BYTES_A_TAG))
                    below |= dict.fromkeys(range(column, column + width), Merged(text))
                places[number][column] = text
        growth.add(len(places) * max(map(len, places), default=0))
        grid += [[row.get(column, "") for column in range(max(row) + 1)] for row in places if row]
    last = next(row for row in rows if len(row) > 1)[-1]
    has_header = last.tag == "th" or bool(last.css_first("b, strong") or table.css_first("thead"))
    caption = "".join(texts[part.mem_id] for part in table.iter() if part.tag == "caption")
    return f"{caption}\n\n{grid_to_markdown(grid, has_header)}\n\n".replace("|  ", "|\ue002 ")


def _aria_row(row: LexborNode, texts: dict[int, str]) -> str:
    """A row of a table that is built from other elements than `table`."""
    cells = [tidy(texts.pop(cell.mem_id)) for cell in row.iter() if cell.is_element_node]
    rule = "| --- " * len(cells) + "|\n" if row.css_first("[role=columnheader]") else ""
    return f"| {' | '.join(cells)} |\n{rule}" if cells else row.text()


def _is_cell(node: LexborNode) -> bool:
    """A cell that is not displayed leaves no gap, as one that is merely invisible or struck out does."""
    return node.tag in ("td", "th") and "none" not in (node.attrs.get("data-unseen") or "")


def _integer(node: LexborNode, name: str, default: int) -> int:
    value = (node.attrs.get(name) or "").strip()
    return int(value[:9]) if value.isdecimal() else default


def _trimmed(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(tidy, text.split("\n")))).strip()
