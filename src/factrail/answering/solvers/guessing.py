"""The `random` solver."""

import random

from factrail.answering.solvers.question import Question, Solution, require_question


class RandomSolver:
    """Guesses. The same seed and question give the same guess, whatever was asked before."""

    name = "random"

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self.settings = {"seed": seed}

    def solve(self, question: Question) -> Solution:
        require_question(question)
        chance = random.Random(ascii((self._seed, question.to_dict())))
        return Solution({label: chance.random() for label in question.labels})
