"""Distillation: the default model's judgements as targets for a smaller one."""

from dataclasses import replace

from factrail.models.protocols import ModelInput
from factrail.progress import in_steps
from factrail.tuning.examples import Example

_EXAMPLES_A_STEP = 64


def taught(examples, teacher):
    """`examples`, with the teacher's opinion wherever the labels leave open which segment or word is wrong.

    The teacher was trained on the other examples, so it would only repeat their labels.
    """
    open_ended = list(filter(_is_open_ended, examples))
    softened = {}
    for some in in_steps(open_ended, "Asking the teacher", _EXAMPLES_A_STEP, len(open_ended)):
        softened |= zip(some, map(_softened, some, teacher.score([example.input for example in some])), strict=True)
    return [softened.get(example, example) for example in examples]


def _is_open_ended(example):
    is_unmarked = any(target.support == 0 and target.wrong_spans is None for target in example.targets)
    return example.hides_error or (is_unmarked and isinstance(example.input, ModelInput))


def _softened(example, predictions):
    targets = []
    for target, prediction in zip(example.targets, predictions, strict=True):
        support = prediction.entailment if target.support is None else (target.support + prediction.entailment) / 2
        risky = tuple((token.start, token.end) for token in prediction.token_risks if token.risk > 0.5)
        rest = prediction.contradiction + prediction.neutral
        targets.append(
            replace(
                target,
                support=support,
                contradiction=prediction.contradiction / max(rest, 1e-6),
                claim=prediction.claim if target.claim is None else target.claim,
                wrong_spans=(risky or None) if target.wrong_spans is None else target.wrong_spans,
            )
        )
    return Example(example.input, tuple(targets), example.hides_error)
