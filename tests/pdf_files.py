"""Small PDFs, written operator by operator."""

import zlib


def text(x, y, words, size=11, font="F1"):
    """The operators that draw `words`. F1 is Helvetica, F2 its bold, and F3 Courier."""
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def lines(*texts, x=60, y=700, size=11):
    """The operators that draw one line under another."""
    return "".join(text(x, y - 14 * number, line, size) for number, line in enumerate(texts))


def pdf(*pages, drawing="", entries="", font="", appended=()):
    """A file with these pages. Each can paint `drawing` with "/Drawing Do", and has `entries` in its dictionary.

    `font` defines F4. The `appended` objects follow those of the last page.
    """

    def stream(content, keys=""):
        packed = zlib.compress(content.encode("cp1252"))
        return f"<< {keys} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n".encode() + packed + b"\nendstream"

    fonts = "".join(
        f"/F{number} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for number, name in enumerate(["Helvetica", "Helvetica-Bold", "Courier"], 1)
    )
    fonts += f"/F4 << /Type /Font {font} >>" if font else ""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>".encode(),
        stream(drawing, f"/Type /XObject /Subtype /Form /BBox [0 0 600 800] /Resources << /Font << {fonts} >> >>"),
    ]
    for content in pages:
        page = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents {len(objects) + 2} 0 R {entries}"
        resources = f"/Resources << /Font << {fonts} >> /XObject << /Drawing 3 0 R >> >>"
        objects += [f"<< {page} {resources} >>".encode(), stream(content)]
    objects += appended
    body, table = b"%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    return (
        body + f"{table}trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode()
    )
