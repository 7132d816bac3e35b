"""The stages of training. Each is one pass over its own examples, and ends within an hour on two cores."""

from dataclasses import dataclass

from factrail.tuning.lora import Recipe


@dataclass(frozen=True)
class Stage:
    """A draw of an answer has about half of its errors. Draws 0 and 1 have opposite halves."""

    recipe: Recipe
    chats: tuple[float, float, int]
    """The part of the public chat answers, from one share of them to another, and their draw."""
    written: dict[str, tuple[int, ...]]
    """The draws of each subject in written/chats."""
    others: float
    """The share of the usual number of rows from every other source."""
    augmented: bool = False
    """Whether it has the rows of augmenting.py, and the pairs about relations."""
    references: bool = False
    """Whether it has the sentences that teach trimming."""
    lone_sentences: bool = False
    """Whether it has single sentences of the written answers, with no evidence."""
    quotations: bool = False
    """Whether it has answers that quote their evidence, and passages with named sources."""
    corrections: tuple[str, ...] = ()
    """Patterns for the files in written/corrections that it has."""
    kept_share: float = 1.0
    """How much of its change to the weights is kept. An average with the stage before errs less than either."""


def _recipe(learning_rate: float, rank: int = 32, layers: int = 9) -> Recipe:
    return Recipe(rank=rank, layers=layers, learning_rate=learning_rate, head_learning_rate=2e-3, warmup=0.04)


_FIRST = ("rules", "hidden", "tools", "summaries")
_SECOND = ("plain", "technical", "values", "prose", "verdicts", "answers", "structured")
STAGES = [
    Stage(_recipe(5e-4), (0, 1, 0), dict.fromkeys(_FIRST, (0,)), 1.0),
    Stage(_recipe(4e-4), (0, 0.3, 1), dict.fromkeys(_SECOND, (0,)) | {"hidden": (1,)}, 0.6, augmented=True),
    Stage(
        _recipe(3e-4),
        (0.3, 0.38, 1),
        {"trends": (0,), "swaps": (0,)},
        0.25,
        augmented=True,
        references=True,
        lone_sentences=True,
    ),
    Stage(_recipe(1.5e-4), (0.38, 0.41, 1), {"structured": (1,)}, 0.08, quotations=True),
    # The top layers keep their rank. With a lower one for the other three, the adapter stays under 10 MB.
    Stage(
        _recipe(3e-4, rank=16, layers=12),
        (0.41, 1, 1),
        dict.fromkeys(("lists", "cells", "short", "spans"), (0, 1))
        | dict.fromkeys(("rules", "tools", "verdicts", "technical", "trends"), (1,)),
        0.5,
        augmented=True,
        references=True,
        lone_sentences=True,
        quotations=True,
        corrections=("*.txt", "hard/*.txt"),
    ),
    Stage(
        _recipe(2.5e-4, rank=16, layers=12),
        (0, 0, 0),
        dict.fromkeys(("filings", "health", "manuals", "policies", "results", "status", "expository"), (0, 1)),
        0.35,
        augmented=True,
        references=True,
        lone_sentences=True,
        quotations=True,
        corrections=("*.txt", "hard/*.txt"),
        kept_share=0.6,
    ),
]


@dataclass(frozen=True)
class Lesson:
    """A stage of another model, which learns from the examples of one of the default's."""

    recipe: Recipe
    stage: int
    """Counted from 1."""
    is_taught: bool = False
    """Whether the default model adds its opinion."""


LESSONS = {
    "fast": [
        Lesson(_recipe(8e-4, rank=48, layers=12), 5),
        Lesson(_recipe(6e-4, rank=48, layers=12), 6, is_taught=True),
    ]
}
