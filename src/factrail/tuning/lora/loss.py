"""How far the model's outputs are from the examples' targets."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from factrail.models.adapter import BIAS, CLAIM_HEAD, TOKEN_HEAD, WEIGHT
from factrail.tuning.lora.batches import Encoded
from factrail.tuning.lora.deberta import Output, Tensors
from factrail.tuning.lora.recipe import Recipe

_LARGEST_LOGIT = 30


def head_logits(states: Tensor, head: str, adapter: Tensors) -> Tensor:
    return states @ adapter[head + WEIGHT] + adapter[head + BIAS]


def total_loss(
    shard: Sequence[Encoded], output: Output, adapter: Tensors, meanings: Sequence[str], recipe: Recipe
) -> Tensor:
    """The weighted sum of the losses of all the examples' segments."""
    targets = [target for example in shard for target in example.targets]
    logits = dict(zip(meanings, output.logits.T, strict=True))
    rest = logits["neutral"].logaddexp(logits["contradiction"]) if "contradiction" in logits else logits["neutral"]
    loss = _support_loss(logits["entailment"] - rest, shard)
    if "contradiction" in logits:
        # It counts as far as the segment is unsupported: with a weight of 1, the two terms are the three-way loss.
        kinds = [(target.contradiction, target.weight * (1 - (target.support or 0))) for target in targets]
        loss += recipe.contradiction_weight * _cross_entropy(logits["contradiction"] - logits["neutral"], kinds)
    if CLAIM_HEAD + WEIGHT in adapter:
        claims = head_logits(output.firsts, CLAIM_HEAD, adapter)
        loss += recipe.claim_weight * _cross_entropy(claims, [(target.claim, 1.0) for target in targets])
    if TOKEN_HEAD + WEIGHT in adapter:
        loss += recipe.token_weight * _token_loss(head_logits(output.states, TOKEN_HEAD, adapter), shard)
    return loss


def pooled_risks(risks: Tensor, lengths: Sequence[int]) -> Tensor:
    """Each segment's risk, as the mean of its tokens' logits under their softmax."""
    weights = risks.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT).exp()
    return _sums(weights * risks, lengths) / _sums(weights, lengths).clamp_min(1e-30)


def _token_loss(risks: Tensor, shard: Sequence[Encoded]) -> Tensor:
    """The loss of each token, and of each segment as its riskiest tokens score it."""
    pooled = pooled_risks(risks, [len(words) for example in shard for words in example.tokens.words])
    by_token = [
        (is_wrong, target.weight / len(wrong))
        for example in shard
        for target, wrong in zip(example.targets, example.wrong, strict=True)
        for is_wrong in wrong
    ]
    return _support_loss(-pooled, shard) / 2 + _cross_entropy(risks, by_token)


def _support_loss(logits: Tensor, shard: Sequence[Encoded]) -> Tensor:
    """An example that hides an error is trained on the chance that all of its segments are supported."""
    loss = _cross_entropy(logits, [(target.support, target.weight) for example in shard for target in example.targets])
    all_supported = _sums(logsigmoid(logits), [len(example.targets) for example in shard])
    weights = logits.new_tensor([example.hides_error * example.targets[0].weight for example in shard])
    return loss - weights @ (1e-6 - all_supported.expm1()).log()


def _sums(values: Tensor, lengths: Sequence[int]) -> Tensor:
    """The sum of each stretch of `values`."""
    owners = torch.arange(len(lengths)).repeat_interleave(torch.tensor(lengths)).to(values.device)
    return values.new_zeros(len(lengths)).index_add(0, owners, values)


def _cross_entropy(logits: Tensor, targets_and_weights: Sequence[tuple[float | None, float]]) -> Tensor:
    known = [(0.0, 0.0) if target is None else (target, weight) for target, weight in targets_and_weights]
    targets, weights = logits.new_tensor(known).reshape(-1, 2).T
    return binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
