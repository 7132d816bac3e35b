"""The public surface is pinned in the text files here, as headings with one promise a line beneath each.

`UPDATE_PROMISES=1 pytest tests/promises` adds what is new, and writes docs/cli.md. It never takes a promise back.
"""

import os
from pathlib import Path

import pytest


@pytest.fixture
def is_updating():
    return bool(os.environ.get("UPDATE_PROMISES"))


@pytest.fixture
def pin(is_updating):
    """`pin(name, promises)` compares pairs of a heading and a line with those in the file of that name."""

    def compare(name, promises):
        path, offered = Path(__file__).with_name(name), dict.fromkeys(promises)
        pinned = _read(path)
        broken = [": ".join(promise) for promise in pinned if promise not in offered]
        assert not broken, f"Users rely on these lines of {name}, which no longer hold:\n" + "\n".join(broken)
        if is_updating:
            _write(path, offered)
            return
        new = [": ".join(promise) for promise in offered if promise not in pinned]
        assert not new, "To promise these for ever, run UPDATE_PROMISES=1 pytest tests/promises:\n" + "\n".join(new)

    return compare


def _read(path):
    promises, heading = [], None
    for line in filter(None, path.read_text("utf-8").splitlines()):
        if line.startswith(" "):
            promises.append((heading, line.strip()))
        else:
            heading = line
    return promises


def _write(path, promises):
    sections = {}
    for heading, line in promises:
        sections.setdefault(heading, [heading]).append(f"    {line}")
    path.write_text("\n".join("\n".join(lines) + "\n" for lines in sections.values()), "utf-8")
