"""The syntax of an answer: what is no prose at all, and how the rest reads once it is rendered."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from factrail.models.generators.reasoning import end_of_reasoning, is_reasoning
from factrail.text.excerpt import Excerpt
from factrail.text.markdown import plain
from factrail.text.records import EmbeddedRecord, records_in
from factrail.text.spans import Span, replaced

# A fence may open a list item, and one in a quotation ends with it. Words after the marks are left to be read.
_FENCE = re.compile(
    r"^[ \t]*+(?P<quoted>>[ \t>]*+)?(?:(?:[-*+]|\d{1,3}[.)])[ \t]++)?(?P<marks>`{3,}+|~{3,}+)[ \t]*+"
    r"(?P<language>[\w+#.-]*+)(?P<info>[^`\n]*+)\n"
    r"(?P<content>.*?)(?:^[ \t>]*+(?P=marks)[`~]*+(?!\S)|\Z|(?(quoted)^(?![ \t]*+>)|(?!)))",
    re.MULTILINE | re.DOTALL,
)
_INLINE_CODE = r"(?<!`)(?P<ticks>`++)[^`\n]++(?P=ticks)(?!`)"
_SUBSCRIPT = r"(?<![\w.])[a-z]++(?:[._][a-z]|[A-Z])\w*+(?:\[\d++\])++"
# Code, an identifier's subscript as in "sys.argv[2]", and what only looks like a tag, as in "a <b and c> d".
_LITERAL = re.compile(rf"{_INLINE_CODE}|{_SUBSCRIPT}|<(?=[a-z]++ ++\w[^<>=]*+>)")
# While markup is removed, Unicode's noncharacters stand in for the signs that are meant literally.
_SIGNS = "<[(*_~$\\"
_MASK = {ord(sign): 0xFDD0 + place for place, sign in enumerate(_SIGNS)}
_UNMASK = {mask: sign for sign, mask in _MASK.items()}
_MENTIONED_TAG = re.compile(r"""[^\n][ `"'“(][<\[]/\w+[>\]][ \t]*+\S""")
_STRING_OR_EMPTY = re.compile(
    r'"(?:[^"\\]++|\\.)*+"|:(?! ?\[\])\s*+(?P<empty>\{\s*+\}|\[(?:[\s,]|\[\s*+\]|\{\s*+\})*+\])', re.DOTALL
)
_LINE = re.compile(r"\S[^\r\n]*")
# Pygments has lexers for these too.
_PROSE_LANGUAGES = {"text", "markdown", "md", "email", "eml", "rst", "output", "json"}
_CODE_SIGN = re.compile(r"[{};=]|\w[(_\[]\w|\w\(\)|^\$ |\s--?[a-z]")
_SENTENCE = re.compile(r"[A-Z][^{}=<>_]* [^{}=<>_]*[.!?]\s*")
_BLOCK_TAG = re.compile(
    rf"{_INLINE_CODE}|</?(?:p|div|ul|ol|li|h[1-6]|table|tr|details|summary|blockquote)>", re.IGNORECASE
)

_SOURCE = r"(?:doc(?:ument)?|source|passage|ref(?:erence)?|context|chunk|citation)s?[ :_#-]{0,2}"
_NUMBERS = rf"[1-9]\d{{0,2}}(?:(?:, ?| and | & | ?[-–] ?)(?:{_SOURCE})?\d{{1,3}})*"
# After these, numbers in brackets are a list of values.
_NO_VALUE = r"(?<!\bis)(?<!\bis )(?<!\bare)(?<!\bare )(?<!returns)(?<!returns )(?<![=:])(?<![=:] )"
_NUMBERED_MARKER = re.compile(
    rf"{_NO_VALUE} ?\[(?:\^|{_SOURCE})?{_NUMBERS}\]| ?<sup>\[{_NUMBERS}\]</sup>|(?<=[a-z.]{{3}})<sup>{_NUMBERS}</sup>"
    rf"| ?\({_SOURCE}{_NUMBERS}\)",
    re.IGNORECASE,
)
# Numbers further apart are values, as in "ages [18-65]".
_WIDEST_RANGE, _WIDEST_LIST = 10, 50
_FILE_STEM = r"[\w./-]{1,80}"
_OTHER_MARKER = re.compile(
    r" ?【[\d:]+(?:†[^】]{0,100})?】| ?\[\^[\w-]{1,20}\]"
    r"| ?\ue200?(?:file)?cite(?:\ue202?turn\d+[a-z]+\d+(?:\ue202L\d+-L\d+)?)+\ue201?"
    # A bare "(config.json)" may be what the sentence is about, so it is a marker only if a passage has that name.
    rf"| ?(?!\({_FILE_STEM}\.(?:md|txt|html?|csv|json)\))"
    rf"[\[(](?:source: )?{_FILE_STEM}\.(?:pdf|md|txt|html?|docx?|csv|json)(?:,? (?:pp?\.|page) ?[\d-]{{1,9}})?[\])]",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r" ?[(\[](?:source: )?((?:[^()\[\]]|\([^()]*\)){1,300})[)\]]", re.IGNORECASE)
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\(<?((?:[^()\s]|\([^()\s]*\)){1,2000}?)>?( \"[^\"]{0,200}\")?\)")
_ANCHOR = re.compile(
    r"<a [^<>]{0,300}?href=[\"']([^\"'<>]{1,2000})[\"'][^<>]{0,300}>((?:(?!</?a\b).){0,300}+)</a>", re.DOTALL
)
_WORD = re.compile(r"[^\W_]+")
_FOLDER_OR_SUFFIX = re.compile(r"\A.*[/\\]|\.[a-z]{2,4}\Z")
_PLAIN_WORDS = re.compile(r"[a-z\d $€£%,]+")
_STRIKE = re.compile(r"~~|</?(?:s|del|strike)>")
_MATH = re.compile(
    r"\\\((.{1,300}?)\\\)|\\\[(.{1,300}?)\\\]|(?<!\\)\$\$?(?=[^$]{0,300}[\\^])(\S[^$]{0,300})(?<![\s\\])\$\$?"
)
_LATEX = re.compile(
    r"\{,\}|\^\{?\\circ\}?|\\(?:times|cdot|approx|pm|leq?|geq?|left|right)(?![a-z])|\\[,;! %]"
    r"|\\(?:text|math)[a-z]{0,2}|[{}]"
)
_LATEX_SIGNS = {"times": "×", "cdot": "×", "approx": "≈", "pm": "±", "circ": "°", "le": "≤", "ge": "≥"}
_FRACTION = re.compile(r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}")


class Layout(NamedTuple):
    """An answer, sorted by how each part is read."""

    prose: str
    """The answer with spaces in the place of everything else, so that its offsets hold."""
    records: list[EmbeddedRecord]
    code: list[str]
    """The lines of code, which are not checked."""


class SourceNames:
    """The names of the passages, by which an answer may cite them in brackets."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._whole: set[frozenset[str]] = set()
        self._with_word: dict[str, set[int]] = defaultdict(set)
        for number, name in enumerate(names):
            self._whole |= {_words(name), _words(_FOLDER_OR_SUFFIX.sub("", name))}
            for word in _words(name):
                self._with_word[word].add(number)

    def __contains__(self, text: str) -> bool:
        """Part of a name will do, unless it is written as prose is: "(free)" does not cite "Free parking"."""
        if not (words := _words(text)) or _PLAIN_WORDS.fullmatch(text):
            return bool(words) and words in self._whole
        rarest, *others = sorted((self._with_word.get(word, set()) for word in words), key=len)
        return any(all(number in names for names in others) for number in rarest)


def lay_out(answer: str, max_depth: int) -> Layout:
    """Set reasoning, JSON and code apart from the prose."""
    records = find_records(answer, max_depth)
    text = _blanked(_blanked(answer, [(0, _start_of_reply(answer))]), [record.span for record in records])
    fences = list(_FENCE.finditer(text))
    code = [line for fence in fences for line in _code_lines(fence)]
    text = _blanked(text, [*(span for fence in fences for span in _fence_marks(fence)), *code])
    prose = _BLOCK_TAG.sub(lambda tag: tag[0] if tag["ticks"] else "\n" * len(tag[0]), text)
    return Layout(prose, records, [answer[start:end] for start, end in code])


def find_records(answer: str, max_depth: int) -> list[EmbeddedRecord]:
    """The JSON records after the reasoning. An empty object or list is a blank string, so that its key has a field."""

    def filled(match: re.Match[str]) -> str:
        empty = match["empty"]
        return match[0].removesuffix(empty) + f'"{" " * (len(empty) - 2)}"' if empty else match[0]

    text = _blanked(answer, [(0, _start_of_reply(answer))])
    records = records_in(text, max_depth)
    spans = [record.span for record in records]
    whole = replaced(text, ((span, _STRING_OR_EMPTY.sub(filled, text[slice(*span)])) for span in spans))
    return records if whole == text else records_in(whole, max_depth)


def render_inline(text: Excerpt, sources: SourceNames) -> Excerpt:
    """What a reader sees of `text`, with each link's target, and without citation markers."""

    def group(match: re.Match[str], number: int) -> Excerpt:
        return text[slice(*match.span(number))] if match[number] else text[:0]

    def link(label: Excerpt, target: Excerpt, title: Excerpt) -> Excerpt:
        return target if label.text == target.text and not title else Excerpt.join([label, " (", target, title, ")"])

    text = Excerpt(_masked(text.text), text.origins)
    text = text.replace(
        _LINK,
        lambda m: link(
            group(m, 0)[: m.end(1) - m.start() + 1] if _is_number(m[1]) else group(m, 1), group(m, 2), group(m, 3)
        ),
    )
    text = text.replace(_ANCHOR, lambda m: link(group(m, 2), group(m, 1), text[:0]))
    text = text.replace(_NUMBERED_MARKER, lambda m: "" if _passage_numbers(m[0]) else group(m, 0))
    text = text.remove(_OTHER_MARKER).remove(_STRIKE)
    text = text.replace(_BRACKETED, lambda m: "" if m[1].translate(_UNMASK) in sources else group(m, 0))
    text = plain(text.replace(_MATH, lambda m: _formula(group(m, m.lastindex or 0))))
    return Excerpt(text.text.translate(_UNMASK), text.origins)


def cited_numbers(text: str) -> tuple[int, ...]:
    """The passage numbers in the citation markers of `text`."""
    return tuple(number for marker in _NUMBERED_MARKER.findall(_masked(text)) for number in _passage_numbers(marker))


def _passage_numbers(marker: str) -> list[int]:
    """The numbers in a marker, unless they are rather an interval or a list of values."""
    numbers = [int(number) for number in re.findall(r"\d+", marker)]
    is_range = len(numbers) == 2 and re.search(r"\d ?[-–]", marker)
    return numbers if max(numbers) - min(numbers) <= (_WIDEST_RANGE if is_range else _WIDEST_LIST) else []


def _masked(text: str) -> str:
    # In a table, even code escapes its pipes.
    return _LITERAL.sub(lambda match: "\\|".join(part.translate(_MASK) for part in match[0].split("\\|")), text)


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def _start_of_reply(answer: str) -> int:
    """After the reasoning. A closing tag alone ends none in mid-sentence, in a fence, or with no reply after it."""
    end = end_of_reasoning(answer)
    if not end or is_reasoning(answer[: end - 1]):
        return end
    start = max(answer.rfind("<", 0, end), answer.rfind("[", 0, end))
    is_mentioned = _MENTIONED_TAG.match(answer, max(start - 2, 0)) or answer.count("```", 0, end) % 2
    return 0 if is_mentioned or not answer[end:].strip() else end


def _fence_marks(fence: re.Match[str]) -> list[Span]:
    """Its first and last lines, less any words that are neither a language nor attributes such as `title="a.py"`."""
    has_words = fence["info"].startswith(" ") and fence["info"].strip() and not re.search(r"[={]", fence["info"])
    opened = fence.end("marks") if has_words else fence.start("content")
    return [(fence.start(), opened), (fence.end("content"), fence.end())]


def _is_number(label: str) -> bool:
    return label.isdecimal() and len(label) < 3


def _code_lines(fence: re.Match[str]) -> Iterator[Span]:
    """A fence is code if it names a programming language or is mostly code signs. A sentence in it is still prose."""
    lines = list(_LINE.finditer(fence.string, *fence.span("content")))
    language = fence["language"].lower()
    if language not in _PROSE_LANGUAGES and (
        language in _languages() or 2 * sum(bool(_CODE_SIGN.search(line[0])) for line in lines) > len(lines)
    ):
        yield from (line.span() for line in lines if len(line[0]) > 2_000 or not _SENTENCE.fullmatch(line[0]))


@cache
def _languages() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


def _formula(latex: Excerpt) -> Excerpt:
    def sign(command: re.Match[str]) -> Excerpt:
        spaced = {"\\%": "%", "\\,": " ", "\\;": " ", "\\ ": " ", "{,}": ","}
        shown = _LATEX_SIGNS.get(command[0].strip("\\^{}q"), spaced.get(command[0], ""))
        return flat[slice(*command.span())].spelled(shown)

    flat = latex.replace(_FRACTION, lambda m: Excerpt.join([latex[slice(*m.span(1))], "/", latex[slice(*m.span(2))]]))
    return flat.replace(_LATEX, sign)


def _blanked(text: str, spans: list[Span]) -> str:
    return replaced(text, ((span, re.sub(r"[^\r\n]", " ", text[slice(*span)])) for span in spans))
