"""The default models, loaded once for the process, for the parts of factrail that take no model as an argument."""

from functools import cache

from factrail.models.load import DEFAULT_MODEL, find_recipe, in_use, load_embedder, load_entailer
from factrail.models.presets import EMBEDDER
from factrail.models.protocols import Embedder, Entailer, Judgement, Pair


@cache
def shared_embedder() -> Embedder:
    """The sentence embedder."""
    return in_use.get(find_recipe(EMBEDDER.hub_name).entry) or load_embedder()


def judge_briefly(premise: str, claim: str) -> Judgement:
    """The default model's judgement of two sentences. If they are too long for it, that is a `LimitError`."""
    return shared_entailer().judge([Pair(premise, claim)])[0]


@cache
def shared_entailer() -> Entailer:
    """The default entailment model."""
    return in_use.get(find_recipe(DEFAULT_MODEL).entry) or load_entailer()
