"""`factrail evaluate mquake`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from factrail.cli import options
from factrail.cli.ask import EntailmentCheck
from factrail.cli.evaluate.options import Files, NumSamples, Predictions, RunOptions, read_gates
from factrail.cli.evaluate.running import exit_status, measure, run_benchmark
from factrail.cli.options import LlmOptions, with_option_groups
from factrail.errors import InputError

if TYPE_CHECKING:
    from factrail.evaluation.report import Report

app = typer.Typer()

Method = Annotated[
    str,
    typer.Option(
        "--method", metavar="METHOD", help="chain, auto, mello, base (the LLM, unedited) or your own FILE.py:NAME."
    ),
]
Edited = Annotated[
    str,
    typer.Option("--edited", metavar="N|all", help="How many cases' edits share a memory. 1,100,all makes three runs."),
]
FactsAs = Annotated[
    Literal["triples", "sentences"],
    typer.Option("--facts-as", help="Give edits as subject, prompt and target, or as plain sentences."),
]
Distractors = Annotated[
    int, typer.Option("--distractors", min=0, metavar="N", help="Add N more facts about each name in the edits.")
]
Prompts = Annotated[
    Path | None, typer.Option("--prompts", metavar="DIR", help="MQuAKE's folder of prompts, to use in place of ours.")
]
Probes = Annotated[
    bool,
    typer.Option("--probes/--no-probes", help="Also measure edit-wise, instance-wise and chain-of-thought accuracy."),
]


@app.command()
@with_option_groups
def mquake(
    *,
    files: Files,
    method: Method = "chain",
    predictions: Predictions = None,
    edited: Edited = "all",
    facts_as: FactsAs = "triples",
    distractors: Distractors = 0,
    probes: Probes = True,
    num_samples: NumSamples = None,
    llm: LlmOptions,
    prompts: Prompts = None,
    entailment_check: EntailmentCheck = False,
    threads: options.Threads = None,
    run: RunOptions,
) -> None:
    """Measure whether multi-hop answers follow edited facts.

    A sample chooses the cases to ask. The memory holds the edits of the others all the same.
    """
    system: dict[str, Any] = {
        "method": method,
        "prompts": prompts,
        "entailment_check": entailment_check,
        "threads": threads,
    }
    system |= {"predictions": predictions, **llm.given()}
    settings: dict[str, Any] = {"facts_as": facts_as, "distractors": distractors, "probes": probes}
    sizes = list(dict.fromkeys(size.strip() for size in edited.split(",")))
    if len(sizes) == 1:
        run_benchmark("mquake", files, system, run, num_samples, edited=sizes[0], **settings)
        return
    from factrail.evaluation.editing.memories import memory_size

    if run.resume or predictions:
        raise InputError(f"--{'resume' if run.resume else 'predictions'} is of one run. Give --edited one value.")
    for size in sizes:
        memory_size(size)  # Refuse a bad one before the first run.
    _conclude_all([measure("mquake", files, system, run, num_samples, edited=size, **settings) for size in sizes], run)


def _conclude_all(reports: "list[Report]", run: RunOptions) -> None:
    from factrail.cli.reports.layout import print_json
    from factrail.evaluation.runs_table import format_runs

    if run.as_json:
        print_json({"runs": [report.to_dict() for report in reports]})
    else:
        print(format_runs(reports, None, (), "markdown"), end="")
    gates = read_gates(run.fail_under, run.fail_over)
    raise typer.Exit(max(exit_status(report, gates, f" in {report.run.id}") for report in reports))
