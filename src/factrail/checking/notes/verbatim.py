"""What must be copied exactly: identifiers and quotations."""

import re
from collections.abc import Iterator

from factrail.checking.notes.note import Mismatch, Note, no_source
from factrail.checking.notes.sources import Sources

_IDENTIFIER = re.compile(
    r"(?P<link>\b(?:https?://|www\.)[^\s<>\"'`|)\]]*[\w/])"
    r"|(?<![\w.+-])(?:(?P<address>[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5})"
    r"|(?P<number>\+\d{1,3}(?=(?:[-.() ]{0,2}\d){7})(?:[-. ]?\(?\d{1,4}\)?){2,6}"
    r"|(?:1-)?\(?\d{3}\)?[-. ]\d{3}[-. ]\d{4}|0\d{2,4}(?: \d{3,6}){2})(?!\d)"
    r"|(?P<option>--[a-z][\w.-]{0,60}\w)"
    r"|(?:\w{1,40}\.){0,4}(?P<function>[A-Za-z]\w{2,40})(?=\(\))"
    r"|(?P<version>v?\d{1,4}(?:\.\d{1,4}){2,3})(?!\.?\w)"
    r"|(?P<code>(?=[a-f]*\d)(?=\d*[a-f])[a-f\d]{7,64}"
    r"|[A-Za-z][A-Za-z\d]{0,40}(?:_[A-Za-z\d]{1,40}){1,9}|[A-Z]{1,8}-?\d[A-Z\d]{1,40}(?:-[A-Z\d]{1,40}){0,6})(?!\w))",
    re.A,
)
_QUOTATION = re.compile(r"(?<!\w)[\"“](\w[^\"“”]{8,600})[\"”]")
_OMISSION = re.compile(r"\.\.\.|…|\[[^\]]*\]")
_WORD = re.compile(r"\w+")
_NOT_AN_IDENTIFIER = re.compile(r"\d{1,3}(?:\.\d{3})+|\d\d?\.\d\d?\.\d{4}|(?:FY|USD|EUR|GBP|CHF|UTC|GMT)-?\d+")
_MIN_QUOTED_WORDS = 3
_MAX_SPELLING = 40
# Enough to tell phone numbers apart, and too few to include a country's or a trunk's prefix.
_PHONE_DIGITS = 8


def find_identifiers(segment: str) -> list[re.Match[str]]:
    """Each identifier, with its kind as `lastgroup`."""
    return [match for match in _IDENTIFIER.finditer(segment) if not _NOT_AN_IDENTIFIER.fullmatch(match[0])]


def identifiers(segment: str, sources: Sources) -> Iterator[Note]:
    """A note for each link, address, phone number, option, function, version or code that no source has."""
    for match in find_identifiers(segment):
        kind = match.lastgroup or ""
        token = match[kind]
        if _has_source(kind, token.casefold(), sources):
            continue
        certain = kind in ("address", "number") or (kind == "link" and not _is_assembled(token.casefold(), sources))
        spelling = "the link" if kind == "link" else token[:_MAX_SPELLING]
        yield Note(
            no_source(spelling), Mismatch(*match.span(), f"the evidence does not give this {kind}", False, certain)
        )


def quotations(segment: str, sources: Sources) -> Iterator[Note]:
    """A note for each quotation whose words no source has in that order."""
    for match in _QUOTATION.finditer(segment):
        stretches = [_WORD.findall(stretch) for stretch in _OMISSION.split(match[1].casefold())]
        if sum(map(len, stretches)) >= _MIN_QUOTED_WORDS and not all(
            " ".join(words) in sources.words for words in stretches
        ):
            reason = "the evidence does not have these exact words"
            yield Note("Quotation not verbatim.", Mismatch(*match.span(1), reason, conflict=False, certain=False))


def _has_source(kind: str, token: str, sources: Sources) -> bool:
    if kind == "number":
        return re.search(r"[-.() /]{0,3}".join(re.findall(r"\d", token)[-_PHONE_DIGITS:]), sources.text) is not None
    token = _without_scheme(token) if kind == "link" else token.removeprefix("v") if kind == "version" else token
    is_written = token in sources.text and re.search(rf"{re.escape(token)}(?![^\W_])", sources.text) is not None
    return is_written or (kind == "code" and " ".join(re.findall(r"[a-z]+|\d+", token)) in sources.words)


def _without_scheme(link: str) -> str:
    return re.sub(r"^(?:https?://)?(?:www\.)?", "", link).rstrip("/")


def _is_assembled(link: str, sources: Sources) -> bool:
    """Whether the link may be an example, or a host and a path that are given apart."""
    host, _, path = _without_scheme(link).partition("/")
    if host.startswith(("localhost", "127.0.0.1", "example.")) or "{" in link:
        return True
    return host in sources.text and all(part in sources.text for part in re.split(r"[/?#&=]", path))
