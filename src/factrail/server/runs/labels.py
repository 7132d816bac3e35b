"""What tells a run from others of the same system and data, in a few words each. None names a folder."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from factrail.answering.solvers.corpus import BASE_VERSION, SAMPLE_CORPUS
from factrail.evaluation.benchmark import find_benchmark
from factrail.evaluation.report import options_of
from factrail.evaluation.store import Run

_OPTIONS = ("edited", "facts_as", "distractors", "probes")


def labels_of(run: Run) -> list[str]:
    """Such as "threshold 0.8" and "seed 3"."""
    return [*_of_system(run), *_of_data(run)]


def column_labels(columns: Mapping[str, str]) -> list[str]:
    """The columns that the user chose."""
    return [f"{field.replace('_', ' ')} from “{column}”" for field, column in columns.items()]


def _of_system(run: Run) -> Iterator[str]:
    settings = run.definition.system_settings
    if settings.get("threshold") is not None:
        yield f"threshold {settings['threshold']:.3g}"
    if isinstance(profile := run.definition.plan.system.get("profile"), str):
        yield f"profile {PurePath(profile).name}"
    if corpus := settings.get(BASE_VERSION):
        yield SAMPLE_CORPUS if corpus == SAMPLE_CORPUS else f"the knowledge base at {corpus.partition(' of ')[0]}"
    if settings.get("index"):
        yield "an OpenSearch index"


def _of_data(run: Run) -> Iterator[str]:
    plan, options = run.definition.plan, options_of(run)
    if size := plan.num_samples:
        is_drawn = find_benchmark(plan.benchmark).stratum is not None
        yield f"a sample of up to {size:,}" if is_drawn else f"only the first {size:,} row{'s' * (size != 1)}"
    if plan.seed:
        yield f"seed {plan.seed}"
    if "create_negatives" in options:
        yield "generated wrong answers" if options["create_negatives"] else "the file's own wrong answers"
    usual = find_benchmark(plan.benchmark).options
    for name in _OPTIONS:
        if name in options and options[name] != usual.get(name):
            yield f"{name.replace('_', ' ')} {str(options[name]).lower()}"
    yield from column_labels(plan.options.get("columns") or {})
    # Two files of one name can hold different rows.
    yield f"data version {hashlib.sha256(''.join(run.definition.data_hashes).encode()).hexdigest()[:6]}"
