"""Keyword search: BM25 with stemming, on tantivy. An OpenSearch index uses the same terms."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import tantivy

from factrail.files.writing import PRIVATE_FOLDER
from factrail.knowledge.facts import Fact
from factrail.knowledge.index.sync import LostIndexError
from factrail.knowledge.store.reader import Watermark
from factrail.text.lexicon import word_list

# An index of another version is rebuilt.
_VERSION = 1
_WRITER_BYTES = 96_000_000

_WORD = re.compile(r"[^\W_]+")


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_text_field("words", tokenizer_name="stems", index_option="freq")
    builder.add_bytes_field("mark", stored=True)
    return builder.build()


class Bm25Index:
    """The current facts' ids by their words. The document with id 0 holds the mark."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._schema, self._analyzer = _schema(), new_analyzer()
        self._index: tantivy.Index | None = None

    def mark(self) -> Watermark | None:
        try:
            # Opened afresh, in case another process has rebuilt it.
            searcher = self._adopt(tantivy.Index.open(str(self._folder))).searcher()
            ((_, address),) = searcher.search(tantivy.Query.term_query(self._schema, "id", 0), 2).hits
            version, *mark = json.loads(searcher.doc(address)["mark"][0])
        except BaseException as error:
            if not _is_fault(error):
                raise
            return None
        return Watermark(*mark) if version == _VERSION else None

    def clear(self) -> None:
        with self._translated_errors():
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            self._adopt(tantivy.Index(self._schema, str(self._folder), reuse=False))

    def update(self, dropped: Sequence[int], gained: Iterable[Fact], mark: Watermark) -> None:
        assert self._index is not None
        with self._translated_errors():
            writer = self._index.writer(_WRITER_BYTES, 1)
            try:
                for number in (0, *dropped):
                    writer.delete_documents_by_term("id", number)
                for fact in gained:
                    writer.add_document(tantivy.Document(id=fact.id, words=searched_text(fact)))
                last = tantivy.Document(id=0)
                last.add_bytes("mark", json.dumps([_VERSION, *mark]).encode())
                writer.add_document(last)
                writer.commit()
            finally:
                writer.wait_merging_threads()
            self._index.reload()

    def search(self, query: str, limit: int) -> list[tuple[int, float]]:
        """The ids and scores of the best matches."""
        assert self._index is not None
        terms = query_terms(query, self._analyzer)
        clauses = [(tantivy.Occur.Should, tantivy.Query.term_query(self._schema, "words", t, "freq")) for t in terms]
        with self._translated_errors():
            searcher = self._index.searcher()
            most = max(1, min(limit, searcher.num_docs))
            hits = searcher.search(tantivy.Query.boolean_query(clauses), most, count=False).hits
            numbers = searcher.fast_field_values("id", [address for _, address in hits])
        return [(int(number or 0), score) for number, (score, _) in zip(numbers, hits, strict=True)]

    def _adopt(self, index: tantivy.Index) -> tantivy.Index:
        index.register_tokenizer("stems", self._analyzer)
        index.config_reader("manual")
        self._index = index
        return index

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            if not _is_fault(error):
                raise
            raise LostIndexError(
                f"Cannot rebuild the search index {self._folder} ({error}). The facts are safe. Make sure that the "
                "folder can be written, and that its disk has room."
            ) from error


def _is_fault(error: BaseException) -> bool:
    """Some damage makes tantivy panic, which reaches Python as an exception that cannot be imported."""
    return isinstance(error, ValueError | OSError) or type(error).__name__ == "PanicException"


def new_analyzer() -> tantivy.TextAnalyzer:
    """What turns text into terms."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (tantivy.Filter.lowercase(), tantivy.Filter.ascii_fold(), tantivy.Filter.stemmer("english")):
        builder = builder.filter(step)
    return builder.build()


def searched_text(fact: Fact) -> str:
    """A fact is also found by its heading and its topic."""
    return f"{fact.setting} {fact.text}"


def query_terms(query: str, analyzer: tantivy.TextAnalyzer) -> list[str]:
    """The distinct terms of a query. It is only ever split into words: it has no syntax."""
    words = _WORD.findall(query)
    # "US" and "IT" are names, though "us" and "it" are not.
    telling = [word for word in words if word.lower() not in word_list("function") or _is_acronym(word)]
    return list(dict.fromkeys(analyzer.analyze(" ".join(telling or words))))


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper()
