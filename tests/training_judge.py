"""Judgements straight from the training code, to hold against the compiled graph's and those of transformers."""

from factrail.models.labels import to_judgement
from factrail.models.onnx.weights import Weights
from factrail.models.protocols import TokenRisk
from factrail.tuning.lora.base import find_base

_PAIRS_A_RUN = 4


def judge_pairs(pairs, base_name, adapter=None, *, threads=None):
    import torch

    from factrail.tuning.lora import hardware
    from factrail.tuning.lora.deberta import Deberta
    from factrail.tuning.lora.loss import token_logits

    base = find_base(base_name, adapter)
    device = hardware.best_device()
    tensors = adapter.tensors if adapter else {}
    parameters = {name: torch.tensor(value, dtype=torch.float32, device=device) for name, value in tensors.items()}
    token_head = bool(adapter and adapter.token_head)

    def judge_some(first):
        ids, claims = zip(*map(base.encode, pairs[first : first + _PAIRS_A_RUN]), strict=True)
        scored = [tokens if token_head else [] for tokens in claims]
        output = model.run(ids, [[token.place for token in tokens] for tokens in scored], parameters)
        risks = iter(token_logits(output, parameters).sigmoid().tolist() if token_head else ())
        marked = [tuple(TokenRisk(token.start, token.end, next(risks)) for token in tokens) for tokens in scored]
        rows = zip(output.logits.cpu().numpy(), marked, strict=True)
        return [to_judgement(base.checkpoint.name, logits, base.meanings, marks) for logits, marks in rows]

    firsts = range(0, len(pairs), _PAIRS_A_RUN)
    with hardware.worker_pool(device, threads, max(len(firsts), 1)) as pool:
        model = Deberta(base.config, Weights(base.checkpoint.folder), device, hardware.fastest_dtype(device))
        return [judgement for some in pool.map(judge_some, firsts) for judgement in some]
