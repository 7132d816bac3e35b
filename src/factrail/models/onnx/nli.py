"""An entailment model on ONNX Runtime."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from factrail.models.adapter import CLAIM_HEAD, TOKEN_HEAD, Adapter
from factrail.models.hub import is_multilingual, read_config
from factrail.models.labels import label_meanings, label_names, to_prediction
from factrail.models.onnx.runtime import Input, Outputs, Runtime
from factrail.models.protocols import ModelInput, NLIModel, Pair, Prediction, TokenRisk
from factrail.models.tokens import MAX_TOKENS, Tokens, attention_mask, encode, require_fit

# A mask takes a megabyte, so only this many are made at a time.
_INPUTS_AT_ONCE = 64


class OnnxNLIModel(NLIModel):
    """The `NLIModel` for a compiled DeBERTa-v3 classifier."""

    max_tokens = MAX_TOKENS

    def __init__(
        self,
        folder: Path,
        name: str,
        revision: str,
        *,
        labels: Sequence[str] | None,
        adapter: Adapter | None,
        threads: int,
    ) -> None:
        self.name = name
        self.revision = revision
        self.max_segments = adapter.max_segments if adapter else 1
        config = read_config(folder)
        self.is_multilingual = is_multilingual(config)
        self._meanings = label_meanings(name, label_names(config), labels)
        self._heads = list(adapter.heads) if adapter else []
        self._runtime = Runtime(folder, threads, spread=True)

    def count_tokens(self, item: ModelInput | Pair) -> int:
        return len(encode(self._runtime.tokenizer, item).ids)

    def score(self, inputs: Sequence[ModelInput | Pair]) -> list[list[Prediction]]:
        encoded = [encode(self._runtime.tokenizer, item) for item in inputs]
        require_fit(self.name, max((len(tokens.ids) for tokens in encoded), default=0), self.max_tokens)
        outputs = []
        for start in range(0, len(encoded), _INPUTS_AT_ONCE):
            outputs += self._runtime.run(list(map(self._input, encoded[start : start + _INPUTS_AT_ONCE])))
        return list(map(self._predictions, encoded, outputs))

    def _input(self, tokens: Tokens) -> Input:
        read = tokens.words if TOKEN_HEAD in self._heads else []
        return graph_input(tokens, (token.place for words in read for token in words))

    def _predictions(self, tokens: Tokens, outputs: Outputs) -> list[Prediction]:
        logits, heads = outputs[0], dict(zip(self._heads, outputs[1:], strict=True))
        # The heads' rows are each segment's `[CLS]`, then the tokens of the segments in order.
        risks = iter(heads[TOKEN_HEAD][len(logits) :].tolist()) if TOKEN_HEAD in heads else None
        predictions = []
        for place, words in enumerate(tokens.words):
            prediction = to_prediction(self.name, logits[place], self._meanings)
            token_risks = tuple(TokenRisk(token.start, token.end, next(risks)) for token in words) if risks else ()
            claim = float(heads[CLAIM_HEAD][place]) if CLAIM_HEAD in heads else prediction.claim
            predictions.append(replace(prediction, token_risks=token_risks, claim=claim))
        return predictions


def graph_input(tokens: Tokens, places: Iterable[int]) -> Input:
    """The classifier's inputs, with the last layer run for each `[CLS]` and for the tokens at `places`."""
    count = len(tokens.words)
    rows = np.array([*range(count), *places], np.int64)
    return tokens.ids, {"rows": rows, "segments": np.array([count], np.int64), "mask": attention_mask(tokens.owners)}
