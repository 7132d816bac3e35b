"""Evidence as a person sees it: without comments, colour codes, escapes, tags, cue timings or struck-out words."""

import html
import re
import unicodedata

from factrail.text.excerpt import Excerpt
from factrail.text.markdown import plain

_HIDDEN = re.compile(
    r"\x1b\[[0-9;?]*+[A-Za-z]|\\(?:x1b|u001b|033)\[[0-9;]*+m|\x1b\][^\x07\x1b]*+(?:\x07|\x1b\\)|\ufeff|\u200b|\u00ad"
    r"|~(?<![~`]~)~(?=[^\s~])(?:[^~\n]|~(?!~)|\n(?!\s*\n))++~~"
    r"|<(?<!`<)(?:del|s|strike)(?: [^<>]*+)?>(?:(?!</?(?:del|s|strike)\b)[\s\S])*+</(?:del|s|strike)>"
)
_CODE_COMMENT_OR_TASK = re.compile(
    r"(?ms)^ *+(`{3,}+|~{3,}+).*?(?:^ *+\1|\Z)|(?<!`)(`++)[^`\n]*+\2|(?P<comment>^ {0,3}<!--.*?(?:-->|\Z)"
    r"|<!--(?:(?!<!--|\n\n).)*?-->)|^[ \t>]*+(?P<task>(?:[-*+]|\d++[.)]) ++(?P<box>\[ \]))"
)
OPEN_TASK = "TODO:"
_ESCAPED_TEXT = re.compile(r"[.!?]\\n|\\n\\n")
_QUOTED_VALUE = re.compile(r"""[\[{(=]["']""")
_ESCAPED_BREAK = re.compile(r"(?:\\r)?\\n")

_HTML_TABLE = re.compile(r"<table\b(?:(?!</?table\b).)*+</table>", re.DOTALL)
_TABLE_MARKUP = re.compile(r"<(/?(?:table|caption|thead|tbody|tfoot|tr|t[dh]))\b([^<>]*+)>\s*|</?(?:p|div)>|[\r\n]")
_COLUMN_SPAN = re.compile(r"colspan=\W?(\d\d?)")
_HTML_BLOCK = re.compile(r"<(?<!`<)(/?(?:p|div|ul|ol|li|h[1-6]))(?: [^<>]*+)?>")

_TIME = r"(?:\d+:)?\d\d:\d\d[.,]\d{3}"
_CUE = re.compile(rf"^{_TIME} --> {_TIME}.*\n((?:.*\S.*\n?)*)", re.MULTILINE)
_SUBTITLES = re.compile(rf"\s*+(?:WEBVTT\b|(?:\d+\s+)?{_TIME} --> )")
_CUE_MARKUP = re.compile(r"<v(?:\.[\w.]+)? (?P<voice>[^<>]+)>|<[^<>]*>|^(?:- ?|>> ?)", re.MULTILINE)
_CUE_LINE = re.compile(r"(?:(?P<speaker>[^\W\d][\w ,.'-]{0,40}): )?(?P<words>[^\r\n]+)")

_LINK = re.compile(
    r"!?\[([^\[\]]{0,300})\]\(((?:[^()\s]|\([^()\s]*\)){1,2000})(?: \"[^\"]{0,200}\")?\)"
    r"|<a\s[^<>]{0,200}?href=[\"']([^\"'<>]+)[\"'][^<>]{0,200}>(.{0,300}?)</a>"
)
_VERBATIM = re.compile(r"`([^`]+)`|<?(https?://[^\s<>`*]+)>?")
_MARKUP = re.compile(r"[<*_`~\\]| ' ")
_ENCODED = re.compile(r"&#?\w{1,30};|(?:\\u[0-9a-fA-F]{4})+|[\ufb00-\ufb06]")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|\\[\\/'\"bfnrt]")


def visible(text: str) -> Excerpt:
    """A whole text without what is hidden or struck out, and with HTML's blocks and subtitles laid out in lines."""
    shown = Excerpt.of(text)
    if "<!--" in text or "[ ]" in text:
        shown = shown.replace(_CODE_COMMENT_OR_TASK, _as_shown)
    shown = shown.remove(_HIDDEN)
    if "\n" not in text.strip() and _ESCAPED_TEXT.search(text) and not _QUOTED_VALUE.search(text):
        shown = shown.replace(_ESCAPED_BREAK, lambda _: "\n")
    if _SUBTITLES.match(shown.text) and _CUE.search(shown.text):
        return _join_cues(shown)
    if "</" in text and "```" not in text:
        shown = shown.replace(_HTML_TABLE, lambda table: _as_pipe_table(shown[slice(*table.span())]))
        shown = shown.replace(_HTML_BLOCK, lambda tag: _as_markdown(tag[1]))
    return shown


def as_rendered(markdown: str) -> str:
    """A Markdown file with its comments blanked and its open tasks marked as such. No offset changes."""
    return _CODE_COMMENT_OR_TASK.sub(lambda match: _as_shown(match, keeps_length=True).text, markdown)


def readable(markdown: str) -> str:
    """A sentence or a cell on one line, without inline markup. Code and the targets of links stay as they are."""
    if "](" in markdown or "<a" in markdown:
        markdown = _LINK.sub(_link_in_words, markdown)
    if not _MARKUP.search(markdown):
        return decoded(markdown)
    # Placeholders, so that emphasis around code is still paired.
    kept = [match[1] or decoded(match[2]) for match in _VERBATIM.finditer(markdown)]
    around = decoded(plain(Excerpt.of(_VERBATIM.sub("\0", markdown.replace("\0", "")))).text).split("\0")
    return "".join(part + verbatim for part, verbatim in zip(around, [*kept[: len(around) - 1], ""], strict=False))


def decoded(value: str) -> str:
    """A value on one line, with its entities, escapes and ligatures as the characters that they stand for."""
    return " ".join(_ENCODED.sub(_character, _HIDDEN.sub("", value)).split())


def unescaped(string: Excerpt) -> Excerpt:
    """The inside of a JSON or Python string, with its escapes resolved."""
    if "\\" not in string.text:
        return string
    return string.replace(_ESCAPE, lambda escape: string[slice(*escape.span())].spelled(_unescape(escape[0])))


def _as_shown(match: re.Match[str], keeps_length: bool = False) -> Excerpt:
    """A comment as spaces, and an open task after a word for its box. That word needs the bullet's room too."""
    whole = Excerpt(match[0], range(*match.span()))
    if match["task"]:
        part = "task" if keeps_length else "box"
        place = match.start(part) - match.start()
        return Excerpt.join([whole[:place], whole[place:].spelled(OPEN_TASK.ljust(len(match[part])))])
    return Excerpt(re.sub(r".", " ", match[0]), whole.origins) if match["comment"] else whole


def _unescape(escape: str) -> str:
    characters = "/" if escape == "\\/" else escape.encode().decode("unicode_escape")
    return characters.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(code: re.Match[str]) -> str:
    if code[0][0] == "&":
        return html.unescape(code[0])
    return _unescape(code[0]) if code[0][0] == "\\" else unicodedata.normalize("NFKC", code[0])


def _link_in_words(link: re.Match[str]) -> str:
    words, target = link[1] or link[4] or "", link[2] or link[3]
    if target.startswith(("#", "data:")) or target == words:
        return words
    return f"{words} (`{target}`)"


def _as_markdown(tag: str) -> str:
    if tag[0] == "h":
        return f"\n\n{'#' * int(tag[1])} "
    return {"li": "\n- ", "/li": ""}.get(tag, "\n\n")


def _as_pipe_table(table: Excerpt) -> Excerpt:
    columns = 1

    def border(markup: re.Match[str]) -> str:
        nonlocal columns
        if markup[1] in ("td", "th"):
            columns = int(span[1]) if (span := _COLUMN_SPAN.search(markup[2])) else 1
        if markup[1] in ("/td", "/th"):
            return " |" * columns
        return {"tr": "\n|", "table": "\n\n", "/table": "\n\n"}.get(markup[1], " ")

    return table.replace(_TABLE_MARKUP, border)


def _join_cues(subtitles: Excerpt) -> Excerpt:
    """WebVTT or SRT as one paragraph for each turn, since cues break anywhere in a sentence."""
    parts: list[Excerpt | str] = []
    speaker = None
    for cue in _CUE.finditer(subtitles.text):
        lines = subtitles[slice(*cue.span(1))].replace(_CUE_MARKUP, lambda tag: f"{tag[1]}: " if tag[1] else "")
        for line in _CUE_LINE.finditer(lines.text):
            if line["speaker"] not in (None, speaker):
                speaker = line["speaker"]
                parts.append(f"\n\n{speaker}: ")
            parts += [lines[slice(*line.span("words"))], " "]
    return Excerpt.join(parts)
