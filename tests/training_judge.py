"""Predictions straight from the training code, to hold against the compiled graph's and those of transformers."""

from dataclasses import replace

from factrail.models.adapter import CLAIM_HEAD, TOKEN_HEAD
from factrail.models.labels import to_prediction
from factrail.models.onnx.weights import Weights
from factrail.models.protocols import TokenRisk
from factrail.tuning.lora.base import find_base

_INPUTS_A_RUN = 4


def judge_pairs(inputs, base_name, adapter=None, *, threads=None):
    """The judgement of each segment of each input, end to end."""
    import torch

    from factrail.tuning.lora import hardware
    from factrail.tuning.lora.deberta import Deberta
    from factrail.tuning.lora.loss import head_logits

    base = find_base(base_name, adapter)
    device = hardware.best_device()
    tensors, heads = (adapter.tensors, adapter.heads) if adapter else ({}, {})
    parameters = {name: torch.tensor(value, dtype=torch.float32, device=device) for name, value in tensors.items()}

    def judge_some(first):
        sequences = list(map(base.encode, inputs[first : first + _INPUTS_A_RUN]))
        output = model.run(sequences, parameters)
        found = [to_prediction(base.checkpoint.name, logits, base.meanings) for logits in output.logits.cpu().numpy()]
        if TOKEN_HEAD in heads:
            risks = iter(head_logits(output.states, TOKEN_HEAD, parameters).sigmoid().tolist())
            marks = [tuple(TokenRisk(t.start, t.end, next(risks)) for t in ts) for s in sequences for ts in s.words]
            found = [replace(one, token_risks=some) for one, some in zip(found, marks, strict=True)]
        if CLAIM_HEAD in heads:
            claims = head_logits(output.firsts, CLAIM_HEAD, parameters).sigmoid().tolist()
            found = [replace(one, claim=claim) for one, claim in zip(found, claims, strict=True)]
        return found

    firsts = range(0, len(inputs), _INPUTS_A_RUN)
    with hardware.worker_pool(device, threads, max(len(firsts), 1)) as pool:
        model = Deberta(base.config, Weights(base.checkpoint.folder), device, hardware.fastest_dtype(device))
        return [prediction for some in pool.map(judge_some, firsts) for prediction in some]
