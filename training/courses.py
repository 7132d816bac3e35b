"""What each preset learns from, and how. `large` learns from the labels alone, and then teaches the others."""

import random
from dataclasses import dataclass

from factrail.errors import LimitError
from factrail.tuning.lora import Recipe

TEACHER = "large"
PERTURBED_FOR_EACH_LABELLED = 3


@dataclass(frozen=True)
class Course:
    """A recipe, and how many times it sees each kind of example. Half a time is a random half."""

    recipe: Recipe
    labelled: float
    perturbed: float = 0
    other_languages: float = 0

    def examples(self, labelled, perturbed, other_languages):
        rng, examples = random.Random(self.recipe.seed), []
        kinds = (labelled, self.labelled), (perturbed, self.perturbed), (other_languages, self.other_languages)
        for some, times in kinds:
            examples += int(times) * some + rng.sample(some, round(times % 1 * len(some)))
        return examples


@dataclass(frozen=True)
class Revision:
    """A second, short course on the kinds of input that an adapter got wrong, beside a number of old examples."""

    recipe: Recipe
    rehearsed: int


def _recipe(rank, layers, batch_size, learning_rate):
    return Recipe(rank, layers, 1, batch_size, learning_rate, head_learning_rate=2e-3, warmup=0.04)


# The ranks keep each adapter under 10 MB.
COURSES = {
    "large": Course(_recipe(10, 24, 64, 5e-4), labelled=1.5),
    "base": Course(_recipe(28, 12, 64, 7e-4), labelled=2, perturbed=1),
    "fast": Course(_recipe(48, 12, 64, 1e-3), labelled=1, perturbed=0.6),
    "multilingual": Course(_recipe(16, 12, 64, 7e-4), labelled=1, perturbed=0.3, other_languages=1.5),
}
REVISIONS = {"base": Revision(Recipe(28, 12, 1, 32, 2e-4, head_learning_rate=5e-4), rehearsed=11_000)}


def fits(base, example):
    """Whether the model can read all of the example. A change, or another tokenizer, may have made it too long."""
    try:
        base.encode(example.input)
    except LimitError:
        return False
    return True
