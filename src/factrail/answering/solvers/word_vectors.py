"""The `word-vectors` solver: Aristo mini's cosine between the words of the stem and the other words of a choice."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.parsing.porter import PorterStemmer
from gensim.parsing.preprocessing import STOPWORDS
from gensim.utils import SaveLoad, simple_preprocess

from factrail.answering.solvers.question import Question, Solution, require_question
from factrail.errors import InputError, ModelError, first_line
from factrail.files.opening import open_bytes
from factrail.files.writing import file_sha256

_PICKLE_MARK = b"\x80"
_HEAD = 1 << 16


class WordVectorsSolver:
    """A word is looked up as it is, and failing that by its Porter stem, which Aristo mini's models are keyed by."""

    name = "word-vectors"

    def __init__(self, vectors: str | os.PathLike[str], allow_pickle: bool = False) -> None:
        self.settings = {"vectors": file_sha256(Path(vectors))}
        self._vectors = read_vectors(Path(vectors), allow_pickle)

    def solve(self, question: Question) -> Solution:
        require_question(question)
        asked = self._keys(question.stem)
        return Solution({label: self._cosine(asked, self._keys(text) - asked) for label, text in question.choices})

    def _keys(self, text: str) -> set[str]:
        spellings = ((word, stem(word), word.title(), word.upper()) for word in content_tokens(text))
        return {next((key for key in keys if key in self._vectors), "") for keys in spellings} - {""}

    def _cosine(self, first: set[str], second: set[str]) -> float:
        if not first or not second:
            return 0.0
        one, other = (np.mean(self._vectors[sorted(keys)], axis=0, dtype=np.float64) for keys in (first, second))
        return float(np.dot(one, other) / (np.linalg.norm(one) * np.linalg.norm(other) or 1))


def content_tokens(text: str) -> list[str]:
    """The words of `text` in lower case, without stop words."""
    return [word for word in simple_preprocess(text, max_len=40) if word not in STOPWORDS]


def stem(word: str) -> str:
    """The Porter stem. A stemmer keeps state, so threads cannot share one."""
    return str(PorterStemmer().stem(word))


def read_vectors(path: Path, allow_pickle: bool) -> Any:
    """The vectors in a file of word2vec's, as text or binary, of GloVe's, or of gensim's own."""
    with open_bytes(path) as stream:
        header, first = stream.readline(_HEAD), stream.readline(_HEAD)
    is_pickle = header.startswith(_PICKLE_MARK)
    if is_pickle and not allow_pickle:
        raise InputError(
            f"{path} is in gensim's own format, a pickle, which can run code. If you trust it, pass --allow-pickle."
        )
    has_header = len(header.split()) == 2 and all(map(bytes.isdigit, header.split()))
    try:
        # An absolute path, because gensim would take some relative ones for URLs.
        if is_pickle:
            model = SaveLoad.load(str(path.absolute()))
            vectors = getattr(model, "wv", model)
        else:
            is_binary = has_header and not _is_text_row(first, int(header.split()[1]))
            vectors = KeyedVectors.load_word2vec_format(
                str(path.absolute()), binary=is_binary, no_header=not has_header
            )
        if not len(vectors) or not vectors.vector_size or not np.isfinite(vectors.vectors).all():
            raise ValueError("it has no vectors, or some are not finite")
    except Exception as error:  # A damaged pickle can raise anything.
        raise ModelError(
            f"{path} cannot be read as word vectors ({first_line(error)}). Make some with factrail solver train-vectors"
        ) from error
    return vectors


def _is_text_row(row: bytes, size: int) -> bool:
    try:
        return len(list(map(float, row.split()[1:]))) == size
    except ValueError:
        return False
