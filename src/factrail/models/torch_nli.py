"""Any sequence classifier that transformers can load, on a GPU where there is one."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from factrail.errors import ModelError, first_line
from factrail.models.hub import is_multilingual
from factrail.models.labels import label_meanings, label_names, to_prediction
from factrail.models.protocols import ModelInput, NLIModel, Pair, Prediction
from factrail.models.tokens import MAX_TOKENS, encodable, plain_tokenizer, require_fit


class TorchNLIModel(NLIModel):
    """The `NLIModel` for a checkpoint that has no graph of ours. It runs in fp32, one pair at a time."""

    max_segments = 1

    def __init__(
        self,
        folder: Path,
        name: str,
        revision: str,
        *,
        labels: Sequence[str] | None,
        threads: int,
        trust_remote_code: bool,
        allow_pickle: bool,
    ) -> None:
        import torch

        torch.set_num_threads(threads)
        self.name = name
        self.revision = revision
        self._tokenizer, model = _load(folder, name, trust_remote_code, allow_pickle)
        self.is_multilingual = is_multilingual(model.config.to_dict())
        self._meanings = label_meanings(name, label_names(model.config.to_dict()), labels)
        self._model = model.to(torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu")
        self.max_tokens: int = min(MAX_TOKENS, self._tokenizer.model_max_length, _positions(model))
        self._tokenizing = threading.Lock()
        self._running = threading.Lock()

    def count_tokens(self, item: ModelInput | Pair) -> int:
        return int(self._encode(item)["input_ids"].shape[1])

    def score(self, inputs: Sequence[ModelInput | Pair]) -> list[list[Prediction]]:
        encoded = [self._encode(item) for item in inputs]
        require_fit(self.name, max((item["input_ids"].shape[1] for item in encoded), default=0), self.max_tokens)
        return [[to_prediction(self.name, self._logits(item), self._meanings)] for item in encoded]

    def _encode(self, item: ModelInput | Pair) -> Any:
        premise, claim = map(encodable, (item.premise, *item.segments))
        with self._tokenizing:
            # As lists, because an empty string would be taken for "no second text".
            return self._tokenizer([premise], [claim], split_special_tokens=True, return_tensors="pt", verbose=False)

    def _logits(self, inputs: Any) -> Any:
        import torch

        try:
            with self._running, torch.inference_mode():
                return self._model(**inputs.to(self._model.device)).logits[0].cpu().numpy()
        except (RuntimeError, ValueError, IndexError, TypeError) as error:
            raise ModelError(f"{self.name} failed on a pair ({first_line(error)}). Try another --model.") from error


def _positions(model: Any) -> int:
    """How many tokens the model has positions for. RoBERTa's count starts after its padding token."""
    count = getattr(model.config, "max_position_embeddings", None) or 0
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return MAX_TOKENS if count <= 0 else int(count if padding is None else count - padding - 1)


def _load(folder: Path, name: str, trust_remote_code: bool, allow_pickle: bool) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code)
        model, report = AutoModelForSequenceClassification.from_pretrained(
            folder,
            dtype=torch.float32,
            trust_remote_code=trust_remote_code,
            use_safetensors=None if allow_pickle else True,
            output_loading_info=True,
        )
    except Exception as error:  # Each architecture, and a repository's own code, fails in its own way.
        if not trust_remote_code and "trust_remote_code" in str(error):
            raise ModelError(
                f"{name} needs code of its own to run. If you trust it, add --trust-remote-code."
            ) from error
        raise ModelError(f"{name} cannot be loaded as a sequence classifier ({first_line(error)}).") from error
    if report["missing_keys"]:  # transformers fills them with random numbers.
        raise ModelError(f"The weights of {name} lack {min(report['missing_keys'])}. Name a complete, trained model.")
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        backend.model = plain_tokenizer(backend.to_str()).model
    return tokenizer, model.eval()
