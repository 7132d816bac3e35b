"""What kind of question this is."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from factrail import bundled
from factrail.answering.multihop.verification import last_sentence
from factrail.models.protocols import Embedder, Vectors
from factrail.text.lexicon import word_list

_QUESTION_WORD = re.compile(r"(?:\w+ )?(?:wh(?:o|om|ose|at|ich|y)|how)\b|wh(?:en|ere)(?!.*,)|\w+ you\b.* (?:wh|how)")
_AROUND_OR = re.compile(r"\S+ or(?: \S+){1,2}", re.IGNORECASE)
_RIDGE = 0.3
_OPENING_WORDS = 3
# How far another kind must lead a plain lookup before it is named.
_MIN_LEAD = 0.2


def is_yes_or_no(question: str) -> bool:
    """Whether its main clause opens with an auxiliary verb: "Can I ...?", "If I move, must I ...?"."""
    asked = last_sentence(question).lower().replace("’", "'")
    for clause in re.finditer(r"(?:^\W*|, )(?=([\w']+))", asked):
        if _QUESTION_WORD.match(asked, clause.end()):
            return False
        if clause[1] in word_list("auxiliaries"):
            return True
    return False


def offers_alternatives(question: str, embedder: Embedder) -> bool:
    """Whether a question that looks like one for yes or no asks which of its options holds: "Is it red or blue?"."""
    asked = last_sentence(question)
    if not _AROUND_OR.search(asked):
        return False
    alternative, polar = _features_with_or([asked], embedder)[0] @ _alternatives_classifier(embedder)
    return bool(alternative > polar)


def unsupported_kind(question: str, embedder: Embedder) -> tuple[str, str] | None:
    """The kind in kinds.toml that the question is of, and the reason to give, unless it is a plain lookup."""
    kinds = bundled.read_toml(__package__, "kinds.toml")
    scores = dict(zip(kinds, _features([last_sentence(question)], embedder)[0] @ _classifier(embedder), strict=True))
    best = max(scores, key=scores.__getitem__)
    return (best, kinds[best]["reason"]) if scores[best] - scores["lookup"] > _MIN_LEAD else None


@lru_cache(maxsize=2)
def _classifier(embedder: Embedder) -> Vectors:
    kinds = bundled.read_toml(__package__, "kinds.toml")
    return _fit([kind["examples"] for kind in kinds.values()], _features, embedder)


@lru_cache(maxsize=2)
def _alternatives_classifier(embedder: Embedder) -> Vectors:
    kinds = bundled.read_toml(__package__, "alternatives.toml")
    return _fit([kinds["alternative"], kinds["polar"]], _features_with_or, embedder)


def _fit(kinds: list[str], describe: Callable[[list[str], Embedder], Vectors], embedder: Embedder) -> Vectors:
    """Ridge regression from examples to their kinds. Each kind is given as its examples, one on each line."""
    groups = [examples.strip().splitlines() for examples in kinds]
    features = describe([example for group in groups for example in group], embedder)
    targets = np.repeat(np.eye(len(groups)), list(map(len, groups)), axis=0)
    weights: Vectors = features.T @ np.linalg.solve(features @ features.T + _RIDGE * np.eye(len(features)), targets)
    return weights


def _features(questions: list[str], embedder: Embedder) -> Vectors:
    """An embedding mostly says what a question is about. Its form shows better in its opening and its bare words."""
    openings = [" ".join(question.split()[:_OPENING_WORDS]) for question in questions]
    return np.hstack([embedder.embed(questions), embedder.embed(openings) / 2, embedder.static_embed(questions)])


def _features_with_or(questions: list[str], embedder: Embedder) -> Vectors:
    around = [_AROUND_OR.findall(question)[-1] for question in questions]
    return np.hstack([_features(questions, embedder), embedder.embed(around)])
