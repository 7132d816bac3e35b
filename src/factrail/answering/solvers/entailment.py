"""The `entailment` solver: each choice is a claim, and the one that its evidence best supports wins."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from factrail import bundled
from factrail.answering.solvers.claims import claim_of
from factrail.answering.solvers.question import Question, Solution, from_logits, require_question
from factrail.answering.solvers.retrieval import TOP_K, Found, Search, as_evidence, find_matches, mean_of_best
from factrail.answering.solvers.stems import Stem, read_stem
from factrail.answering.solvers.yes_no import solve_yes_no, yes_no_labels
from factrail.checking.checker import Checker
from factrail.models.protocols import Embedder, NLIModel, Pair, Prediction
from factrail.text.sentences import estimate_tokens
from factrail.text.words import content_terms

# By model. `benchmarks/solver_weights.py` fits them.
_WEIGHTS: dict[str, dict[str, float]] = json.loads(bundled.read_text(__package__, "weights.json"))
_CANDIDATES = 12
# What the best match by words gains, on top of its cosine.
_WORDS_WEIGHT = 0.3
_MIN_PROBABILITY = 1e-7
_SETTLED_ABOVE = 0.9
_UNIFORM = Prediction(1 / 3, 1 / 3, 1 / 3)


class Study(NamedTuple):
    """What speaks for one choice."""

    evidence: list[Found]
    features: dict[str, float]


class EntailmentSolver:
    """Weighs the model's judgement of each choice with how near its evidence is, by words and by meaning."""

    def __init__(
        self,
        search: Search,
        settings: Mapping[str, Any],
        model: NLIModel,
        embedder: Embedder,
        checker: Callable[[], Checker],
    ) -> None:
        self.name = f"entailment ({model.name})"
        self._search, self._model, self._embedder, self._checker = search, model, embedder, checker
        self._weights = _WEIGHTS.get(model.name, _WEIGHTS["base"])
        self.settings = {**settings, "model": model.name, "revision": model.revision, "weights": self._weights}

    def solve(self, question: Question) -> Solution:
        require_question(question)
        if yes_no_labels(question):
            return solve_yes_no(question, self._search, self._checker())
        studies = self.study(question)
        logits = [sum(weight * each.features[name] for name, weight in self._weights.items()) for each in studies]
        return Solution(from_logits(question, logits), as_evidence(question, [each.evidence for each in studies]))

    def study(self, question: Question) -> list[Study]:
        """Each choice's evidence and features. Where the odd one out is wanted, every feature counts against."""
        stem, texts = read_stem(question.stem), [choice.text for choice in question.choices]
        studies = self._by_meaning(stem, texts, find_matches(stem.text, question, self._search))
        claims = [claim_of(stem.asked, text) for text in texts]
        with_evidence = [
            self._pair([found.text for found in study.evidence], stem.situation, claim)
            for study, claim in zip(studies, claims, strict=True)
        ]
        predictions = self._model.judge(with_evidence)
        # With no evidence, the model has only what it learnt in training. That makes up for gaps in the corpus, but
        # must not outvote a fact that settles the question, such as a correction.
        proven = [p for study, p in zip(studies, predictions, strict=True) if study.evidence]
        is_settled = not stem.is_negative and sum(each.entailment > _SETTLED_ABOVE for each in proven) == 1
        from_memory = [self._pair([], stem.situation, claim) for claim in claims]
        memories = [_UNIFORM] * len(claims) if is_settled else self._model.judge(from_memory)
        for study, judged, recalled in zip(studies, predictions, memories, strict=True):
            study.features.update(_log_odds("evidence", judged) | _log_odds("memory", recalled))
        sign = -1 if stem.is_negative else 1
        return [Study(each.evidence, {name: sign * value for name, value in each.features.items()}) for each in studies]

    def _by_meaning(self, stem: Stem, texts: list[str], matches: list[list[Found]]) -> list[Study]:
        matches = [found[:_CANDIDATES] for found in matches]
        best = max((each.score for found in matches for each in found), default=0) or 1
        queries = [f"{stem.text} {text}" for text in texts]
        wanted = list({stem.text, *texts, *queries, *(each.text for found in matches for each in found)})
        vectors = dict(zip(wanted, self._embedder.embed(wanted), strict=True))

        def cosine(first: str, second: str) -> float:
            return max(0.0, float(vectors[first] @ vectors[second]))

        studies = []
        for text, query, found in zip(texts, queries, matches, strict=True):
            nearness = {each: cosine(each.text, query) + _WORDS_WEIGHT * each.score / best for each in found}
            features = {
                "words": mean_of_best(each.score / best for each in found),
                "nearness": mean_of_best(nearness.values()),
                "bridge": mean_of_best(cosine(each.text, stem.text) * cosine(each.text, text) for each in found),
                "topic": cosine(stem.text, text),
            }
            studies.append(Study(sorted(found, key=lambda each: -nearness[each])[:TOP_K], features))
        return studies

    def _pair(self, evidence: Sequence[str], situation: Sequence[str], claim: str) -> Pair:
        """If they do not all fit the model, the premise is those sentences that share most words with the claim."""
        sentences = [*evidence, *situation]
        pair, asked, budget = Pair(" ".join(sentences) or ".", claim), content_terms(claim), self._model.max_tokens
        while self._model.count_tokens(pair) > self._model.max_tokens and budget:
            kept, room = set(), (budget := budget * 2 // 3)
            for place in sorted(range(len(sentences)), key=lambda at: -len(asked & content_terms(sentences[at]))):
                if (size := estimate_tokens(sentences[place])) <= room:
                    kept.add(place)
                    room -= size
            pair = Pair(" ".join(sentences[place] for place in sorted(kept)) or ".", claim)
        return pair


def _log_odds(name: str, prediction: Prediction) -> dict[str, float]:
    entailment, neutral, contradiction = (
        math.log(max(probability, _MIN_PROBABILITY))
        for probability in (prediction.entailment, prediction.neutral, prediction.contradiction)
    )
    # A two-way model never gives a contradiction.
    return {
        f"{name}_for": entailment - neutral,
        f"{name}_against": (contradiction - neutral) * bool(prediction.contradiction),
    }
