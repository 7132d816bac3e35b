"""Telling whether a file is unchanged, and how much it resembles a source."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

import factrail
from factrail.errors import InputError
from factrail.files.encoding import chosen_encoding
from factrail.files.opening import require_file
from factrail.knowledge.facts import Statement
from factrail.knowledge.store.queries import PRESENT
from factrail.knowledge.store.sources import StoredSource

# Raise it when files come to be read differently, so that unchanged files are read again.
_READER_VERSION = 2
_SAMPLED_STATEMENTS = 500
_CHUNK = 1 << 16


class Fingerprints:
    """The digests and the sentences of files and sources during one `add`. Each is worked out at most once."""

    def __init__(self, database: sqlite3.Connection, format: str) -> None:
        self._database, self._format = database, format
        self._settings = repr((_READER_VERSION, factrail.__version__, format, chosen_encoding.get()))
        self._digests: dict[str, str] = {}
        self._openings: dict[str, list[Statement]] = {}
        self._stored: dict[int, set[str]] = {}

    def digest(self, file: str, *, afresh: bool = False) -> str:
        """A hash of a file's bytes and of how they are read. Times are not trusted: copies and archives keep them."""
        if afresh or file not in self._digests:
            if not os.path.isfile(file):  # noqa: PTH113
                require_file(Path(file))
            suffix = file.lower().removesuffix(".gz").rpartition("/")[2].rpartition(".")[2]
            digest = hashlib.sha256(f"{self._settings}{suffix}\0".encode())
            try:
                with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
                    while chunk := stream.read(_CHUNK):
                        digest.update(chunk)
            except OSError as error:
                raise InputError(f"{file} cannot be read: {error.strerror}. Nothing was changed.") from error
            self._digests[file] = digest.hexdigest()
        return self._digests[file]

    def statements(self, file: str) -> Iterator[Statement]:
        """All the statements of a file."""
        from factrail.knowledge.ingest.readers import read_statements

        opening = self._openings.pop(file, None)
        if opening is not None and len(opening) < _SAMPLED_STATEMENTS:
            return iter(opening)
        return read_statements(Path(file), self._format)

    def of_file(self, file: str) -> set[str]:
        """The first sentences of a file."""
        if file not in self._openings:
            self.digest(file)  # Taken first, so that a write during the reading shows.
            self._openings[file] = list(islice(self.statements(file), _SAMPLED_STATEMENTS))
        return _without_headings((statement.text, statement.context) for statement in self._openings[file])

    def of_source(self, source: StoredSource) -> set[str]:
        """The first sentences of a source, as its file last had them."""
        if source.id not in self._stored:
            query = (
                f"SELECT text, context FROM facts WHERE source = ? AND ({PRESENT} OR NOT ?) ORDER BY ordinal LIMIT ?"
            )
            rows = self._database.execute(query, (source.id, source.has_facts, _SAMPLED_STATEMENTS))
            self._stored[source.id] = _without_headings(rows)
        return self._stored[source.id]


def dice(first: set[str], second: set[str]) -> float:
    """The Dice coefficient: 1 for equal sets, and 0 for sets with nothing in common."""
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def bigrams(sentences: Iterable[str]) -> set[str]:
    """The pairs of neighbouring words, most of which survive the editing of a sentence."""
    return {" ".join(pair) for sentence in sentences for pair in pairwise(sentence.split())}


def _without_headings(texts_and_contexts: Iterable[tuple[str, str]]) -> set[str]:
    """Unrelated pages often share their headings."""
    pairs = list(texts_and_contexts)
    return {text for text, _ in pairs} - {part for _, context in pairs for part in context.split(": ")}
