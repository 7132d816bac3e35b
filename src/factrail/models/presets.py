"""The models that factrail knows by a short name, each pinned to a commit."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Preset:
    """A hub model at one commit, and the folder of the adapter that is merged into it, if it has one."""

    hub_name: str
    revision: str
    description: str
    adapter: Path | None = None


PRESETS = {
    "base": Preset(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        "the default checker",
        Path(__file__).with_name("grounding"),
    ),
    "fast": Preset(
        "cross-encoder/nli-deberta-v3-xsmall",
        "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        "a quicker, less accurate checker",
        Path(__file__).with_name("grounding_fast"),
    ),
    "large": Preset(
        "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
        "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
        "a slower, more accurate checker",
        Path(__file__).with_name("grounding_large"),
    ),
    "multilingual": Preset(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
        "the checker for other languages than English",
        Path(__file__).with_name("grounding_multilingual"),
    ),
}

FIXED_MODELS = {
    "embedder": Preset(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "finds evidence by meaning",
    ),
    "multilingual-embedder": Preset(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "finds evidence across languages",
    ),
    "reranker": Preset(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        "ranks passages for a question",
    ),
    "reader": Preset(
        "deepset/roberta-base-squad2",
        "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
        "finds the answer in a passage",
    ),
}
"""The models that `--model` does not choose, by their roles."""
