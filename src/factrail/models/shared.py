"""The default models, loaded once for the process, for the parts of factrail that take no model as an argument."""

from functools import cache

from factrail.models.load import DEFAULT_MODEL, find_spec, in_use, load_embedder, load_nli_model
from factrail.models.presets import EMBEDDER
from factrail.models.protocols import Embedder, NLIModel


@cache
def shared_embedder() -> Embedder:
    """The sentence embedder."""
    return in_use.get(find_spec(EMBEDDER.hub_name).entry) or load_embedder()


@cache
def shared_nli_model() -> NLIModel:
    """The default entailment model."""
    return in_use.get(find_spec(DEFAULT_MODEL).entry) or load_nli_model()
