"""The README and docs/*.md, as the tests in docs/ read them."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [path.relative_to(ROOT).as_posix() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]]
SHELL = ("sh", "bash", "console")

_NOT_RUN = re.compile(r"<!-- not run: \S.* -->\s*")


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    code: str
    runs: bool

    def commands(self):
        """Each command of a shell block, with the lines that a console block shows as its output."""
        if self.language == "console":
            return [part.partition("\n")[::2] for part in re.split(r"^\$ ", self.code, flags=re.MULTILINE)[1:]]
        return [(line, "") for line in self.code.replace("\\\n", " ").splitlines() if line.strip()]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def spans(page, *kinds):
    """The page's inline tokens of these kinds."""
    return [child for token in tokens(page) for child in token.children or () if child.type in kinds]


def blocks(page):
    """The page's fenced blocks. A `<!-- not run: REASON -->` just before one keeps it from being run."""
    found = tokens(page)
    return [
        Block(f"{page}:{token.map[0] + 1}", token.info, token.content, runs=not _NOT_RUN.fullmatch(before.content))
        for before, token in zip(found[-1:] + found, found, strict=False)
        if token.type == "fence"
    ]
