"""An email as its reader sees it: the sender, the subject and the body."""

import email
import email.errors
import email.policy
import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from factrail.files.encoding import encoding_of
from factrail.files.formats.html import html_to_markdown
from factrail.files.opening import damage_errors, open_bytes

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_CUT_SHORT = (
    email.errors.CloseBoundaryNotFoundDefect,
    email.errors.StartBoundaryNotFoundDefect,
    email.errors.InvalidBase64LengthDefect,
    email.errors.InvalidBase64PaddingDefect,
)
# A line that ends in a space goes on in the next, if that is quoted as deeply.
_FLOWED = re.compile(r"(?m)^(>*+)(?!-- $)(?:.* \n\1(?!>)(?=.))+.*")


def read_mail(path: Path, require_short: Callable[[int], None], warn: Callable[[str], None]) -> str:
    """The message and any that it forwards. `warn` is told of other attachments."""

    def blocks(part: Any) -> Iterator[str]:
        yield "\n".join(_headers(part, path))
        kind, inner = part.get_content_type(), part.get_payload() if part.is_multipart() else []
        if kind == "multipart/alternative":
            # The last is the richest, and only that shows what is struck out.
            shown = [each for each in inner if each.is_multipart() or each.get_content_subtype() in ("plain", "html")]
            yield from next(filter(any, (list(blocks(each)) for each in reversed(shown))), [])
            if any(each.get_content_type() == "text/calendar" for each in inner):
                warn(f"{path} has a calendar invitation, whose time and place were not read.")
        elif kind == "message/rfc822" and part["Content-Transfer-Encoding"] == "base64" and not inner[0].keys():
            yield from blocks(_parsed(b64decode(inner[0].get_payload())))
        elif inner:
            for each in inner[:1] if kind == "multipart/signed" else inner:
                yield from blocks(each)
        elif kind in ("text/plain", "text/html") and not part.is_attachment():
            text = _body(part, path)
            yield html_to_markdown(text, path, require_short) if kind == "text/html" else text.strip()
        elif part.is_attachment() or not (kind.startswith("image/") and part["Content-ID"]):
            warn(f"{path} has an attachment that was not read: {part.get_filename(kind)}. Save it, and name it too.")
        if any(isinstance(defect, _CUT_SHORT) for defect in part.defects):
            raise ValueError("a part of it is cut short")

    with open_bytes(path) as stream, damage_errors(path, "email"):
        return "\n\n".join(filter(None, blocks(_parsed(stream.read()))))


def _headers(part: Any, path: Path) -> Iterator[str]:
    """Each is read as plain text, because Python's parser of addresses drops what it finds invalid."""
    raw = {name.title(): value.encode("ascii", "surrogateescape") for name, value in part.raw_items()}
    for name in filter(raw.get, _HEADERS):
        text = raw[name].decode(encoding_of(iter([raw[name]]), f"The {name} header of {path}"))
        yield f"{name}: {email.policy.default.header_factory('Subject', ' '.join(text.split()))}"


def _body(part: Any, path: Path) -> str:
    data: bytes = part.get_payload(decode=True)
    text = data.decode(encoding_of(iter([data]), f"The body of {path}", part.get_content_charset()))
    text = text.replace("\r\n", "\n")
    if part.get_param("format", "").lower() != "flowed":
        return text
    joint = "" if part.get_param("delsp", "").lower() == "yes" else " "
    return _FLOWED.sub(lambda lines: re.sub(r" \n(?:>+ ?)?", joint, lines[0]), text)


def _parsed(data: bytes) -> Any:
    # Python's decoder cuts quoted-printable short at a bare carriage return, and keeps a soft break with padding.
    data = re.sub(rb"(?:(?<==)[ \t]++)?(?:\r\n?|\n)", b"\n", data.removeprefix(b"\xef\xbb\xbf"))
    # It does not know the name of an encoding that has a space after it.
    data = re.sub(rb"(?im)^(Content-Transfer-Encoding: *\S+)[ \t]+$", rb"\1", data)
    message = email.message_from_bytes(data, policy=email.policy.default)
    if not message.keys():
        raise ValueError("it does not begin with headers such as From and Subject")
    return message
