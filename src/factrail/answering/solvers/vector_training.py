"""Training word vectors on a file of sentences."""

import tempfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from gensim.models import Word2Vec
from gensim.models.word2vec import LineSentence

from factrail.answering.solvers.word_vectors import content_tokens, stem
from factrail.errors import InputError
from factrail.execution.cpus import usable_cpus
from factrail.files.opening import lines_of, open_text
from factrail.files.writing import atomic_path, require_distinct
from factrail.progress import Advance, progress

_WINDOW = 10
_MIN_COUNT = 3


def train_vectors(
    sentences: Path, output: Path, *, size: int = 100, epochs: int = 10, seed: int = 0, threads: int | None = None
) -> int:
    """Train skip-gram vectors of Porter stems, and save them in word2vec's binary format. Returns how many there are.

    `sentences` has one a line, and may be gzipped. Only with one thread does a seed give the same vectors each time.
    """
    require_distinct(output, sentences)
    with atomic_path(output) as draft, tempfile.TemporaryDirectory(prefix="factrail-") as folder:
        draft.touch()  # Learn now, and not after the training, that it cannot be written.
        stems = Path(folder, "stems.txt")
        _write_stems(sentences, stems)
        workers = threads or usable_cpus()
        model = Word2Vec(
            vector_size=size, window=_WINDOW, min_count=_MIN_COUNT, sg=1, seed=seed % 2**32, workers=workers
        )
        model.build_vocab(LineSentence(stems))
        if not len(model.wv):
            raise InputError(f"No word is in {sentences} {_MIN_COUNT} times, so there is nothing to learn from.")
        with progress("Training", model.corpus_count * epochs) as advance:
            model.train(_Counted(stems, advance), total_examples=model.corpus_count, epochs=epochs)
        model.wv.save_word2vec_format(str(draft), binary=True)
    return len(model.wv)


def _write_stems(sentences: Path, stems: Path) -> None:
    """Once, because stemming takes longer than a pass of training."""
    known_stem = lru_cache(1 << 18)(stem)
    with open_text(sentences) as text, stems.open("w", encoding="utf-8") as file, progress("Reading") as advance:
        for line in lines_of(text, sentences):
            print(*map(known_stem, content_tokens(line)), file=file)
            advance(1)


class _Counted:
    """The sentences of a file, as many times as gensim wants them."""

    def __init__(self, path: Path, advance: Advance) -> None:
        self._path, self._advance = path, advance

    def __iter__(self) -> Iterator[list[str]]:
        for sentence in LineSentence(self._path):
            self._advance(1)
            yield sentence
