"""The syntax of an answer: what is no prose at all, and how the rest reads once it is rendered."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from factrail.models.generators.reasoning import end_of_reasoning
from factrail.text.embedded import Record, records_in
from factrail.text.excerpt import Excerpt
from factrail.text.markdown import plain
from factrail.text.spans import Span
from factrail.text.words import lower_words

_FENCE = re.compile(
    r"^[ \t>]*(?P<marks>`{3,}+|~{3,}+)[ \t]*(?P<language>[\w+#.-]*)[ \t]*\r?\n"
    r"(?P<content>.*?)(?:^[ \t>]*(?P=marks)[`~]*[ \t]*\r?$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_LINE = re.compile(r"\S[^\r\n]*")
# Pygments has lexers for these too.
_PROSE_LANGUAGES = {"text", "markdown", "md", "email", "eml", "rst", "output", "json"}
_CODE_SIGN = re.compile(r"[{};=]|\w[(_\[]\w|\w\(\)|^\$ |\s--?[a-z]")
_SENTENCE = re.compile(r"[A-Z][^{}=<>_]* [^{}=<>_]*[.!?]\s*")
_BLOCK_TAG = re.compile(r"</?(?:p|div|ul|ol|li|h[1-6]|table|tr|details|summary|blockquote)>", re.IGNORECASE)

_SOURCE = r"(?:doc(?:ument)?|source|passage|ref(?:erence)?|context|chunk|citation)s?[ :_#-]{0,2}"
_NUMBERS = rf"[1-9]\d{{0,2}}(?:(?:, ?| and | & | ?[-–] ?)(?:{_SOURCE})?\d{{1,3}})*"
# After these, numbers in brackets are a list of values.
_NO_VALUE = r"(?<!\bis)(?<!\bis )(?<!\bare)(?<!\bare )(?<!returns)(?<!returns )(?<![=:])(?<![=:] )"
_NUMBERED_MARKER = re.compile(
    rf"{_NO_VALUE} ?\[(?:\^|{_SOURCE})?{_NUMBERS}\]| ?<sup>\[{_NUMBERS}\]</sup>|(?<=[a-z.]{{3}})<sup>{_NUMBERS}</sup>"
    rf"| ?\({_SOURCE}{_NUMBERS}\)",
    re.IGNORECASE,
)
_OTHER_MARKER = re.compile(
    r" ?【[\d:]+(?:†[^】]{0,100})?】| ?\[\^[\w-]{1,20}\]"
    r"| ?\ue200?(?:file)?cite(?:\ue202?turn\d+[a-z]+\d+(?:\ue202L\d+-L\d+)?)+\ue201?"
    r"| ?[\[(](?:source: )?[\w./-]{1,80}\.(?:pdf|md|txt|html?|docx?|csv|json)(?:,? (?:pp?\.|page) ?[\d-]{1,9})?[\])]",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r" ?[(\[](?:source: )?((?:[^()\[\]]|\([^()]*\)){1,300})[)\]]", re.IGNORECASE)
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\(<?((?:[^()\s]|\([^()\s]*\)){1,2000}?)>?( \"[^\"]{0,200}\")?\)")
_ANCHOR = re.compile(r"<a [^<>]{0,300}?href=[\"']([^\"'<>]{1,2000})[\"'][^<>]{0,300}>([^<>]{0,300})</a>")
_STRIKE = re.compile(r"~~|</?(?:s|del|strike)>")
_MATH = re.compile(
    r"\\\((.{1,300}?)\\\)|\\\[(.{1,300}?)\\\]|(?<!\\)\$\$?(?=[^$]{0,300}[\\^])(\S[^$]{0,300})(?<![\s\\])\$\$?"
)
_LATEX = re.compile(r"\{,\}|\^\{?\\circ\}?|\\(?:times|cdot|approx|pm|leq?|geq?|[,;! %])|\\(?:text|math)[a-z]{0,2}|[{}]")
_LATEX_SIGNS = {"{,}": ",", "times": "×", "cdot": "×", "approx": "≈", "pm": "±", "circ": "°", "le": "≤", "ge": "≥"}
_FRACTION = re.compile(r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}")


class Layout(NamedTuple):
    """An answer, sorted by how each part is read."""

    prose: str
    """The answer with spaces in the place of everything else, so that its offsets hold."""
    records: list[Record]
    code: list[str]
    """The lines of code, which are not checked."""


def lay_out(answer: str, max_depth: int) -> Layout:
    """Set reasoning, JSON and code apart from the prose."""
    text = _blanked(answer, [(0, end_of_reasoning(answer))])
    records = records_in(text, max_depth)
    text = _blanked(text, [record.span for record in records])
    fences = list(_FENCE.finditer(text))
    code = [line for fence in fences for line in _code_lines(fence)]
    marks = [span for f in fences for span in ((f.start(), f.start("content")), (f.end("content"), f.end()))]
    prose = _BLOCK_TAG.sub(lambda tag: "\n" * len(tag[0]), _blanked(text, sorted([*marks, *code])))
    return Layout(prose, records, [answer[start:end] for start, end in code])


def as_rendered(text: Excerpt, sources: Collection[str]) -> Excerpt:
    """What a reader sees of `text`, with each link's target, and without citation markers."""

    def group(match: re.Match[str], number: int) -> Excerpt:
        return text[slice(*match.span(number))] if match[number] else text[:0]

    def unless_source(match: re.Match[str]) -> Excerpt:
        words = set(lower_words(match[1]))
        return text[:0] if words and any(words <= set(lower_words(name)) for name in sources) else group(match, 0)

    def link(label: Excerpt, target: Excerpt, title: Excerpt) -> Excerpt:
        return target if label.text == target.text else Excerpt.join([label, " (", target, title, ")"])

    text = text.replace(
        _LINK,
        lambda m: link(
            group(m, 0)[: m.end(1) - m.start() + 1] if _is_number(m[1]) else group(m, 1), group(m, 2), group(m, 3)
        ),
    )
    text = text.replace(_ANCHOR, lambda m: link(group(m, 2), group(m, 1), text[:0]))
    text = text.remove(_NUMBERED_MARKER).remove(_OTHER_MARKER).remove(_STRIKE)
    if sources:
        text = text.replace(_BRACKETED, unless_source)
    text = text.replace(_MATH, lambda m: _formula(group(m, m.lastindex or 0)))
    return plain(text)


def cited_numbers(text: str) -> tuple[int, ...]:
    """The passage numbers in the citation markers of `text`."""
    return tuple(int(number) for marker in _NUMBERED_MARKER.findall(text) for number in re.findall(r"\d+", marker))


def _is_number(label: str) -> bool:
    return label.isdecimal() and len(label) < 3


def _code_lines(fence: re.Match[str]) -> Iterator[Span]:
    """A fence is code if it names a programming language or is mostly code signs. A sentence in it is still prose."""
    lines = list(_LINE.finditer(fence.string, *fence.span("content")))
    language = fence["language"].lower()
    if language not in _PROSE_LANGUAGES and (
        _is_language(language) or 2 * sum(bool(_CODE_SIGN.search(line[0])) for line in lines) > len(lines)
    ):
        yield from (line.span() for line in lines if len(line[0]) > 2_000 or not _SENTENCE.fullmatch(line[0]))


def _is_language(name: str) -> bool:
    from pygments.lexers import get_all_lexers

    return any(name in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))


def _formula(latex: Excerpt) -> Excerpt:
    def sign(command: re.Match[str]) -> Excerpt:
        known = (shown for name, shown in _LATEX_SIGNS.items() if name in command[0])
        shown = next(known, {"\\%": "%", "\\,": " ", "\\;": " ", "\\ ": " "}.get(command[0], ""))
        return flat[slice(*command.span())].spelled(shown)

    flat = latex.replace(_FRACTION, lambda m: Excerpt.join([latex[slice(*m.span(1))], "/", latex[slice(*m.span(2))]]))
    return flat.replace(_LATEX, sign)


def _blanked(text: str, spans: list[Span]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], re.sub(r"[^\r\n]", " ", text[start:end])]
        position = end
    return "".join([*parts, text[position:]])
