"""Fit the weights of the entailment solver's features for one model. A run that is stopped goes on when it is repeated.

    FACTRAIL_DATA=... python benchmarks/solver_weights.py KB WORK.jsonl [--model base] [--questions N]

KB holds the textbook corpus. The questions are a seeded sample of ARC's dev files, less those in Aristo mini's exams.
"""

import argparse
import json
import os
import random
import re
from importlib import resources
from pathlib import Path

import numpy as np

from factrail import open_solver
from factrail.evaluation.exams import read_exam
from factrail.progress import progress

FOLDS = 10
SHRINKAGE = 2.0


def tuning_questions(exams):
    def letters(each):
        return re.sub(r"\W", "", each.question.stem.lower())

    held_out = {letters(each) for path in exams.glob("AI2-*.jsonl") for each in read_exam(path)}
    dev = [each for name in ("Easy", "Challenge") for each in read_exam(exams / f"ARC-{name}-Dev.jsonl")]
    questions = [each for each in dev if letters(each) not in held_out]
    random.Random(0).shuffle(questions)
    return questions


def studied(solver, questions, work):
    """For each question, its choices' features and the place of the right one."""
    rows = [json.loads(line) for line in work.read_text("utf-8").splitlines()] if work.exists() else []
    with work.open("a", encoding="utf-8") as file, progress("Studying", len(questions), len(rows)) as advance:
        for _, question, key in questions[len(rows) :]:
            rows.append([[study.features for study in solver.study(question)], question.labels.index(key)])
            print(json.dumps(rows[-1]), file=file, flush=True)
            advance(1)
    return rows


def fit(cases):
    """A softmax over each question's choices, by Newton's method."""
    penalty = SHRINKAGE * np.diag(np.concatenate([x - x.mean(axis=0) for x, _ in cases]).var(axis=0))
    weights = np.zeros(len(penalty))
    for _ in range(12):
        gradient, curvature = penalty @ weights, penalty.copy()
        for features, right in cases:
            odds = np.exp(features @ weights - max(features @ weights))
            chances = odds / odds.sum()
            centred = features - chances @ features
            gradient -= centred[right]
            curvature += centred.T @ (centred * chances[:, None])
        weights -= np.linalg.solve(curvature, gradient)
    return weights


def cross_validated_accuracy(cases):
    fitted = [fit([case for n, case in enumerate(cases) if n % FOLDS != fold]) for fold in range(FOLDS)]
    return np.mean([np.argmax(features @ fitted[n % FOLDS]) == right for n, (features, right) in enumerate(cases)])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kb")
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--questions", type=int)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    questions = tuning_questions(Path(os.environ["FACTRAIL_DATA"], "exams"))[: options.questions]
    with open_solver("entailment", kb=options.kb, model=options.model, threads=options.threads) as solver:
        rows = studied(solver, questions, options.work)
    names = list(rows[0][0][0])
    cases = [(np.array([[each[name] for name in names] for each in features]), right) for features, right in rows]
    print(f"{len(cases)} questions: {cross_validated_accuracy(cases):.1%} right, cross-validated")
    path = Path(str(resources.files("factrail.answering.solvers"))) / "weights.json"
    weights = {options.model: dict(zip(names, fit(cases).round(3).tolist(), strict=True))}
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | weights, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
