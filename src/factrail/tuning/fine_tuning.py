"""Training an adapter on a user's rows, with metrics from a part that was held out."""

import os
import random
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from factrail.checking.profile import IN_ADAPTER_FOLDER, own_profile
from factrail.datasets.probes.generation import generate_probes
from factrail.errors import InputError, require_extra
from factrail.files.journal import sole_writer
from factrail.files.writing import storage_errors
from factrail.models.adapter import write_adapter
from factrail.models.load import find_spec, load_nli_model
from factrail.models.protocols import Pair
from factrail.tuning.calibration import fit_profile
from factrail.tuning.examples import Example, Target
from factrail.tuning.fitting import answer_score
from factrail.tuning.labelled import LabelledRow, assign_folds, hard_negative, read_labelled
from factrail.tuning.lora import Recipe, train_adapter
from factrail.tuning.metrics import OPTIMISTIC, Estimates, measure
from factrail.tuning.targets import make_examples, with_inferred_spans
from factrail.tuning.workbench import Workbench, model_for

_HELD_OUT_ONE_IN = 5
_LEAST_SOURCES = 10
_TRUE_FOR_EACH_FALSE = 2
# Rehearsing syntax keeps a narrow set of rows from undoing it. Probes are short, so they cost little.
_PROBES_FOR_EACH_EXAMPLE = 0.15
_FURTHER_LEARNING_RATE = 3e-4
_CHECKPOINT = "checkpoint"
_DRAFT = ".draft"


@dataclass(frozen=True, slots=True)
class Training:
    """What `train` did. `before` and `after` are on the held-out rows, `after` by cross-validation."""

    examples: int
    held_out_rows: int
    hard_negatives: int
    before: Estimates
    after: Estimates
    warnings: tuple[str, ...]


def train(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    epochs: int = 2,
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
    model: str | os.PathLike[str] | None = None,
    threads: int | None = None,
) -> Training:
    """Train `model` further on the rows in `source`, and write the adapter to the new folder `output`.

    Its profile is fitted to the held-out rows.
    Rows that are all true get hard negatives. A run that was stopped goes on from its checkpoint in `output`.
    """
    require_extra("torch", "Training", "torch")
    recipe = Recipe(epochs=epochs, learning_rate=_FURTHER_LEARNING_RATE, seed=seed)
    rows = read_labelled(source, columns)
    model = model or model_for(rows)
    needs_negatives = all(row.supported for row in rows)
    negatives = [negative for row in rows if needs_negatives and (negative := hard_negative(row, seed))]
    learned, held_out = _split(rows + negatives, seed, source)
    with _claimed(Path(output)) as folder:
        bench = Workbench(load_nli_model(model, threads=threads), threads, seed)
        examples = _examples(learned, bench)
        before = _metrics(held_out, bench)
        start = find_spec(model)
        checkpoint = folder / _CHECKPOINT
        base = start.adapter.base if start.adapter else model
        adapter = train_adapter(
            examples, base, recipe, start_from=start.adapter, checkpoint=checkpoint, threads=threads
        )
        # The adapter appears only with a valid profile beside it.
        draft = folder / _DRAFT
        write_adapter(adapter, draft)
        trained = Workbench(load_nli_model(draft, threads=threads), threads, seed)
        calibration = fit_profile(held_out, trained, own_profile(bench.model))
        replace(calibration.profile, model=None, revision=None).save(folder / IN_ADAPTER_FOLDER)
        write_adapter(adapter, folder)
        shutil.rmtree(draft)
        checkpoint.unlink()
    after = calibration.after
    warnings = []
    if any(row.is_synthetic for row in held_out):
        warnings.append(OPTIMISTIC)
    if after["auc"].value < before["auc"].value:
        warnings.append("The adapter did worse than its starting point on the held-out rows. Add rows, or keep that.")
    return Training(len(examples), len(held_out), len(negatives), before, after, tuple(warnings))


def _split(rows: list[LabelledRow], seed: int, path: object) -> tuple[list[LabelledRow], list[LabelledRow]]:
    for supported, kind in ((True, "true"), (False, "false")):
        if (sources := len({row.source for row in rows if row.supported == supported})) < _LEAST_SOURCES:
            raise InputError(
                f"Too few rows: {path} gives {kind} answers on {sources} different pieces of evidence, "
                f"and training needs at least {_LEAST_SOURCES}, so that some can be held out."
            )
    folds = assign_folds(rows, _HELD_OUT_ONE_IN, seed)
    learned = [row for row, fold in zip(rows, folds, strict=True) if fold]
    held_out = [row for row, fold in zip(rows, folds, strict=True) if not fold]
    if len({row.supported for row in held_out}) < 2:
        raise InputError(f"The part of {path} that this seed holds out has one kind of answer. Try another --seed.")
    return learned, held_out


@contextmanager
def _claimed(folder: Path) -> Iterator[Path]:
    with storage_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / _CHECKPOINT).exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError(f"{folder} is not empty. Name a new folder, so that nothing in it is overwritten.")
    with sole_writer(folder, folder / ".lock"):
        yield folder


def _examples(rows: Sequence[LabelledRow], bench: Workbench) -> list[Example]:
    true: list[Example] = []
    false: list[Example] = []
    for example in make_examples(with_inferred_spans(rows), bench):
        (true if all(target.support for target in example.targets) else false).append(example)
    # Most windows of even a false answer may be true, and they teach little.
    examples = false + random.Random(bench.seed).sample(true, min(len(true), _TRUE_FOR_EACH_FALSE * len(false)))
    probes = generate_probes(max(1, round(_PROBES_FOR_EACH_EXAMPLE * len(examples))), seed=bench.seed)
    return examples + [Example(Pair(p.premise, p.hypothesis), (Target(p.label == "entailment"),)) for p in probes]


def _metrics(rows: Sequence[LabelledRow], bench: Workbench) -> Estimates:
    profile = own_profile(bench.model)
    scores = [answer_score(profile, findings) for findings in bench.examine("Checking held-out rows", rows)]
    return measure(rows, scores, [profile.threshold] * len(rows))
