"""An email as its reader sees it: the sender, the subject and the body."""

import email
import email.policy
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from factrail.files.encoding import encoding_of
from factrail.files.formats.html import html_to_markdown
from factrail.files.opening import damage_errors, open_bytes

_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read_mail(path: Path, require_short: Callable[[int], None], warn: Callable[[str], None]) -> str:
    """The message and any that it forwards. `warn` is told of other attachments."""

    def blocks(part: Any) -> Iterator[str]:
        yield "\n".join(f"{name}: {part[name]}" for name in _HEADERS if part[name])
        kind = part.get_content_type()
        if part.is_multipart():
            inner = part.get_payload()
            # Of alternatives the last is the richest, and only that shows what is struck out.
            shown = [each for each in inner if each.is_multipart() or each.get_content_subtype() in ("plain", "html")]
            for each in shown[-1:] if kind == "multipart/alternative" else inner:
                yield from blocks(each)
        elif kind in ("text/plain", "text/html") and not part.is_attachment():
            data = part.get_payload(decode=True)
            text = data.decode(encoding_of(iter([data]), f"The body of {path}", part.get_content_charset()))
            text = text.replace("\r\n", "\n")
            if part.get_param("format") == "flowed":
                text = re.sub(r"(?<!\n--) \n(?:>+ ?)?(?=.)", "" if part.get_param("delsp") == "yes" else " ", text)
            yield html_to_markdown(text, path, require_short) if kind == "text/html" else text.strip()
        elif part.is_attachment() or not kind.startswith("image/"):
            warn(f"{path} has an attachment that was not read: {part.get_filename(kind)}. Save it, and name it too.")

    with open_bytes(path) as stream, damage_errors(path, "email"):
        # Python's decoder cuts quoted-printable short at a bare carriage return, and keeps a soft break with padding.
        data = re.sub(rb"(?:(?<==)[ \t]++)?(?:\r\n?|\n)", b"\n", stream.read().removeprefix(b"\xef\xbb\xbf"))
        message = email.message_from_bytes(data, policy=email.policy.default)
        if not message.keys():
            raise ValueError("it does not begin with headers such as From and Subject")
        return "\n\n".join(filter(None, blocks(message)))
