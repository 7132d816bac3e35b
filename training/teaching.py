"""Distillation: a teacher's judgements as targets for the other models."""

from itertools import islice

import torch

from factrail.models.adapter import CLAIM_HEAD, TOKEN_HEAD
from factrail.models.onnx.weights import Weights
from factrail.models.protocols import TokenRisk
from factrail.progress import in_steps
from factrail.tuning.examples import Example, Target
from factrail.tuning.lora import hardware
from factrail.tuning.lora.base import find_base
from factrail.tuning.lora.deberta import Deberta
from factrail.tuning.lora.loss import head_logits, pooled_risks

_EXAMPLES_A_STEP = {"cpu": 4, "cuda": 64}
_LEAST_RISK = 0.02


class Teacher:
    """An adapter with both heads, on the trainer's engine, which uses a GPU if there is one."""

    def __init__(self, adapter):
        self._base, self._device = find_base(adapter.base, adapter), hardware.best_device()
        weights = Weights(self._base.checkpoint.folder, adapter)
        self._model = Deberta(self._base.config, weights, self._device, hardware.fastest_dtype(self._device))
        self._heads = {
            name: torch.tensor(tensor, dtype=torch.float32, device=self._device)
            for name, tensor in adapter.tensors.items()
            if name.startswith((CLAIM_HEAD, TOKEN_HEAD))
        }

    def teach(self, examples):
        """`examples`, with targets that are the mean of the teacher's opinion and of the label, where there is one."""
        by_length = sorted(examples, key=lambda example: len("".join([example.input.premise, *example.input.segments])))
        taught = {}
        for some in in_steps(by_length, "Asking the teacher", _EXAMPLES_A_STEP[self._device.type], len(by_length)):
            opinions = self._judge([self._base.encode(example.input) for example in some])
            for example in some:
                targets = tuple(_mixed(target, next(opinions)) for target in example.targets)
                taught[example] = Example(example.input, targets, example.hides_error)
        return [taught[example] for example in examples]

    @torch.no_grad()
    def _judge(self, sequences):
        """A target for each segment. Its support is the mean of what its `[CLS]` and its riskiest tokens say."""
        output, segments = self._model.run(sequences, {}), [words for tokens in sequences for words in tokens.words]
        logits = dict(zip(self._base.meanings, output.logits.T, strict=True))
        risks = head_logits(output.states, TOKEN_HEAD, self._heads)
        support = logits["entailment"] - logits["neutral"].logaddexp(logits["contradiction"])
        support = (support - pooled_risks(risks, list(map(len, segments)))) / 2
        claim = head_logits(output.firsts, CLAIM_HEAD, self._heads)
        chances = torch.stack([support, logits["contradiction"] - logits["neutral"], claim], 1).sigmoid().tolist()
        by_token = iter(risks.sigmoid().tolist())
        for own, words in zip(chances, segments, strict=True):
            found = zip(words, islice(by_token, len(words)), strict=True)
            yield Target(*own, tuple(TokenRisk(token.start, token.end, risk) for token, risk in found))


def _mixed(label, opinion):
    risks = opinion.risks
    if label.risks is not None:
        risks = [t._replace(risk=(t.risk + label.risk_at(t.start, t.end)) / 2) for t in risks]
    return Target(
        _mean(label.support, opinion.support),
        _mean(label.contradiction, opinion.contradiction),
        _mean(label.claim, opinion.claim),
        tuple(token for token in risks if token.risk >= _LEAST_RISK),
        label.weight,
    )


def _mean(label, opinion):
    return opinion if label is None else (label + opinion) / 2
