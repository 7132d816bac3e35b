"""The terms that a fact is found by, and that a query asks for. Every keyword index uses the same."""

import re

import tantivy

from factrail.knowledge.facts import Fact
from factrail.text.lexicon import word_list

_WORD = re.compile(r"[^\W_]+")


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
