"""The `text-search` solver."""

from collections.abc import Mapping
from typing import Any

from factrail.answering.solvers.question import Question, Solution, require_question
from factrail.answering.solvers.retrieval import TOP_K, Search, as_evidence, find_matches, mean_of_best
from factrail.answering.solvers.stems import read_stem


class TextSearchSolver:
    """A choice's confidence is the mean BM25 score of the three sentences that best tie it to the stem."""

    name = "text-search"

    def __init__(self, search: Search, settings: Mapping[str, Any]) -> None:
        self._search = search
        self.settings = settings

    def solve(self, question: Question) -> Solution:
        require_question(question)
        stem = read_stem(question.stem)
        matches = [found[:TOP_K] for found in find_matches(stem.text, question, self._search)]
        scores = [mean_of_best(each.score for each in found) for found in matches]
        if stem.is_negative:
            scores = [max(scores) - score for score in scores]
        return Solution(dict(zip(question.labels, scores, strict=True)), as_evidence(question, matches))
