"""Telling whether a file is unchanged, how much it resembles a source, and which source it is a renaming of."""

import hashlib
import os
import posixpath
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

import factrail
from factrail.errors import InputError
from factrail.files.encoding import chosen_encoding
from factrail.files.opening import require_file
from factrail.knowledge.facts import Statement
from factrail.knowledge.store.queries import PRESENT
from factrail.knowledge.store.sources import StoredSource, is_gone

# Raise it when files come to be read differently, so that unchanged files are read again.
_READER_VERSION = 2
_SAMPLED_STATEMENTS = 500
_CHUNK = 1 << 16

_MIN_SIMILARITY = 0.5
# A sentence that more pages have is boilerplate, and would pair every page with every other.
_MAX_PAGES_PER_SENTENCE = 50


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


def find_renames(
    files: dict[str, str], vanished: list[StoredSource], elsewhere: list[StoredSource], fingerprints: Fingerprints
) -> dict[str, StoredSource]:
    """The source that each new file continues, by the file's location. `files` gives the path to read for each.

    `vanished` are missing from the folders that are being added. Of the sources `elsewhere`, only one with the same
    bytes or in the same folder can be a file's earlier self, since users also add files and then delete them.
    """
    if not files:
        return {}
    digests = {location: fingerprints.digest(file) for location, file in files.items()}
    folders, contents = set(map(posixpath.dirname, files)), set(digests.values())
    near = [each for each in elsewhere if each.digest in contents or posixpath.dirname(each.path) in folders]
    sources = [source for source in vanished + [each for each in near if is_gone(each.path)] if source.is_held]

    by_digest = defaultdict(list)
    for source in sources:
        by_digest[source.digest].append(source)
    renames = {location: by_digest[digest].pop(0) for location, digest in digests.items() if by_digest[digest]}
    unpaired = {source for same in by_digest.values() for source in same}

    by_sentence = defaultdict(list)
    for source in unpaired:
        for sentence in fingerprints.of_source(source):
            by_sentence[sentence].append(source)
    pairs = []
    for location in files.keys() - renames.keys() if unpaired else ():
        sentences = fingerprints.of_file(files[location])
        sharing = (by_sentence.get(sentence, []) for sentence in sentences)
        candidates = {source for some in sharing if len(some) <= _MAX_PAGES_PER_SENTENCE for source in some}
        pairs += [(dice(sentences, fingerprints.of_source(source)), location, source) for source in candidates]
    for similarity, location, source in sorted(pairs, reverse=True):
        if similarity >= _MIN_SIMILARITY and location not in renames and source in unpaired:
            renames[location] = source
            unpaired.remove(source)
    return renames
