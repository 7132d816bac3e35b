"""Telling which language a text is in."""

import re
import threading
from functools import cache, lru_cache
from typing import Any

from factrail.text.lexicon import word_list

ENGLISH = "en"

_SAMPLE_CHARACTERS = 2_000
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
# Prose has words in a row, or letters of another script. The keys of a record and the cells of a table seldom do.
_PROSE = re.compile(r"""[^\n|{}"]+""")
_LEAST_WORDS = 3
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7af]")
# Code, links, identifiers and capitalised names within a sentence are alike in every language.
_NEUTRAL = re.compile(r"`[^`\n]*`|(?<![!-~])[!-~]*?[a-z][_/@.][a-z][!-~]*|(?<=[^\s.!?] )[A-ZÀ-Ý]\w*")
_LEAST_LETTERS = 6
# The identifier takes half a second to load, which a text with this share of everyday English words is spared.
_PLAINLY_ENGLISH = 0.3
_SURE = 0.99
_LIKELY = 0.25
_NO_LANGUAGE = "zxx"
_loading = threading.Lock()


def language_of(text: str) -> str:
    """The ISO 639 code of the language that `text` opens in: English, unless the identifier is sure that it is not."""
    return _language_of(text[:_SAMPLE_CHARACTERS])


@lru_cache(maxsize=256)
def _language_of(sample: str) -> str:
    prose = [
        run for run in _PROSE.findall(sample) if len(_WORD.findall(run)) >= _LEAST_WORDS or _OTHER_SCRIPT.search(run)
    ]
    words = _WORD.findall(_NEUTRAL.sub(" ", "\n".join(prose)))
    everyday = sum(word in word_list("function") or word in word_list("common") for word in map(str.lower, words))
    if everyday >= _PLAINLY_ENGLISH * len(words) or len("".join(words).encode()) < _LEAST_LETTERS:
        return ENGLISH
    with _loading:
        identifier = _identifier()
    chances = dict(identifier.rank(" ".join(words)))
    best: str = max(chances, key=chances.__getitem__)
    is_sure = 1 - chances[ENGLISH] - chances.get(_NO_LANGUAGE, 0) >= _SURE and chances[best] >= _LIKELY
    return best if is_sure else ENGLISH


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
