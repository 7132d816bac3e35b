"""`factrail evaluate`: a command for each benchmark. `fact-checking` has the flags of NeMo Guardrails' command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

import factrail
from factrail.cli import options
from factrail.cli.options import SOLVERS, CheckerOptions, LlmOptions, RayGroup, SolverOptions, with_option_groups
from factrail.cli.output import print_json
from factrail.cli.running import RunOptions, exit_status, measure, read_gates, run_benchmark
from factrail.errors import InputError
from factrail.evaluation.types import Plan

app = typer.Typer(name="evaluate", help="Measure a checker, an editor or a solver.", no_args_is_help=True, cls=RayGroup)

Files = Annotated[list[str], typer.Argument(metavar="FILE", help="Files of data, or names from `data list`.")]
NumSamples = Annotated[
    int | None, typer.Option("--num-samples", min=1, metavar="N", help="Take a seeded, stratified sample of N rows.")
]
Predictions = Annotated[
    Path | None, typer.Option("--predictions", metavar="FILE", help="Score predictions that were made elsewhere.")
]
_SWITCHES = ("--create-negatives", "--write-outputs")
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}


class _WithBooleanValues(TyperCommand):
    """Also reads `--create-negatives False`, as older releases of NeMo Guardrails spell `--no-create-negatives`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        respelled: list[str] = []
        for argument in args:
            for word in argument.split("=", 1) if argument.partition("=")[0] in _SWITCHES else [argument]:
                if not (respelled and respelled[-1] in _SWITCHES and word.lower() in _TRUTHS):
                    respelled.append(word)
                elif not _TRUTHS[word.lower()]:
                    respelled[-1] = respelled[-1].replace("--", "--no-")
        return super().parse_args(ctx, respelled)


@dataclass(frozen=True)
class SystemOptions(LlmOptions, CheckerOptions):
    """The checker under test. Each field has the name of the keyword that `evaluate` takes for it."""

    system: Annotated[
        str | None,
        typer.Option(
            "--system",
            metavar="SYSTEM",
            help="What to test: checker, model (its entailment model alone), overlap (a baseline), "
            "an AlignScore URL, or FILE.py:FUNCTION. [default: checker]",
        ),
    ] = None
    predictions: Predictions = None
    judge_prompt: Annotated[
        Path | None,
        typer.Option(
            "--judge-prompt", metavar="FILE", help="The LLM judge's prompt, with $evidence, $claim and $question."
        ),
    ] = None
    system_timeout: Annotated[
        float | None,
        typer.Option("--system-timeout", metavar="SECONDS", help="How long to wait for a URL. [default: 120]"),
    ] = None
    workers: Annotated[
        int | None,
        typer.Option("--workers", min=1, metavar="N", help="Items to ask a URL or a function at once. [default: 1]"),
    ] = None


@dataclass(frozen=True)
class _NemoOptions:
    dataset_path: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Rows of question, evidence and a true answer. [default: a bundled sample]"),
    ] = None
    num_samples: Annotated[int, typer.Option(min=1, metavar="N", help="Take the first N rows.")] = 50
    create_negatives: Annotated[bool, typer.Option(help="Write negatives, or use each row's incorrect_answer.")] = True
    output_dir: Annotated[str, typer.Option(metavar="DIR", help="Where the two files of predictions go.")] = (
        "eval_outputs/factchecking"
    )
    write_outputs: Annotated[bool, typer.Option(help="Write the two files of predictions.")] = True
    config: Annotated[str | None, typer.Option(hidden=True)] = None


@dataclass(frozen=True)
class _WriterOptions:
    negatives_llm: Annotated[
        str | None,
        typer.Option(metavar="KIND", help="Who writes negatives: openai, transformers or rules. [default: as --llm]"),
    ] = None
    negatives_model_name: Annotated[str | None, typer.Option(metavar="NAME", help="The LLM that writes negatives.")] = (
        None
    )
    negatives_base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="That LLM's server. [default: as --base-url]")
    ] = None


@app.command("fact-checking", cls=_WithBooleanValues)
@with_option_groups
def fact_checking(nemo: _NemoOptions, writer: _WriterOptions, system: SystemOptions, run: RunOptions) -> None:
    """Measure a checker on true answers and hard negatives.

    With no options, the local checker is judged on a bundled sample and rule-made negatives.
    --llm and --model-name choose both the judge and the writer of negatives; --negatives-llm chooses the writer alone.
    """
    if nemo.config:
        raise InputError("factrail does not read a Guardrails --config. Name its LLM with --llm and --model-name.")
    tested = system.given()
    settings: dict[str, Any] = {"create_negatives": nemo.create_negatives}
    if writer != _WriterOptions():
        if not nemo.create_negatives:
            raise InputError("--no-create-negatives needs no writer. Leave out --negatives-llm and its options.")
        settings["writer"], tested = _split_writer_options(writer, tested)
    files = [] if nemo.dataset_path is None else [nemo.dataset_path]
    output = nemo.output_dir if nemo.write_outputs else None
    run_benchmark(Plan("fact-checking", files, tested, settings, nemo.num_samples, output=output), run)


def _split_writer_options(writer: _WriterOptions, given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The writer's options and the tested system's. The writer takes from the judge's what it was not given."""
    llm = writer.negatives_llm or given.get("llm")
    if llm == "rules":
        return {"llm": llm}, given
    model_name = writer.negatives_model_name or (given.get("model_name") if llm == given.get("llm") else None)
    if llm not in ("openai", "transformers") or not model_name:
        raise InputError("--negatives-llm takes rules, or else openai or transformers with --negatives-model-name.")
    shared = ("base_url", "llm_concurrency", "llm_timeout", "llm_cache")
    own = {name: given[name] for name in shared if name in given}
    own["base_url"] = writer.negatives_base_url or (given.get("base_url") if llm == "openai" else None)
    tested = given if "llm" in given else {name: value for name, value in given.items() if name not in shared}
    return {**own, "llm": llm, "model_name": model_name}, tested


@app.command()
@with_option_groups
def grounding(*, files: Files, num_samples: NumSamples = None, system: SystemOptions, run: RunOptions) -> None:
    """Measure a checker on labelled rows.

    Rows have evidence, answer and label (1 if supported), and may have id, question, set, group and spans.
    """
    run_benchmark(Plan("grounding", files, system.given(), num_samples=num_samples), run)


Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the predictions, as pairID,gold_label.")
]


@app.command()
@with_option_groups
def hans(
    *, files: Files, num_samples: NumSamples = None, output: Output = None, system: SystemOptions, run: RunOptions
) -> None:
    """Measure a checker on HANS, MNLI or SNLI.

    The premise is the evidence, the hypothesis is the answer, and a pass means entailment.
    """
    run_benchmark(Plan("hans", files, system.given(), num_samples=num_samples, output=output), run)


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
    entailment_check: options.EntailmentCheck = False,
    threads: options.Threads = None,
    run: RunOptions,
) -> None:
    """Measure whether multi-hop answers follow edited facts.

    A sample chooses the cases to ask. The memory holds the edits of the others all the same.
    """
    editor = {"method": method, "prompts": prompts, "entailment_check": entailment_check, "threads": threads}
    system = {**editor, "predictions": predictions, **llm.given()}
    settings = {"facts_as": facts_as, "distractors": distractors, "probes": probes}
    sizes = dict.fromkeys(size.strip() for size in edited.split(","))
    plans = [Plan("mquake", files, system, {"edited": size, **settings}, num_samples) for size in sizes]
    if len(plans) == 1:
        run_benchmark(plans[0], run)
        return
    from factrail.evaluation.editing.memories import memory_size

    if run.resume or predictions:
        raise InputError(f"--{'resume' if run.resume else 'predictions'} is of one run. Give --edited one value.")
    for size in sizes:
        memory_size(size)  # Refuse a bad one before the first run.
    _conclude_all([measure(plan, run) for plan in plans], run)


def _conclude_all(reports: "list[factrail.Report]", run: RunOptions) -> None:
    from factrail.evaluation.runs_table import format_runs

    if run.as_json:
        print_json({"runs": [report.to_dict() for report in reports]})
    else:
        print(format_runs(reports, None, (), "markdown"), end="")
    gates = read_gates(run.fail_under, run.fail_over)
    raise typer.Exit(max(exit_status(report, gates, f" in {report.run.id}") for report in reports))


Exams = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE", help="Exams, or names from `data list`. [default: a short sample exam]"),
]
Solver = Annotated[str, typer.Option("--solver", metavar="SOLVER", help=f"{SOLVERS}, or http://HOST:PORT.")]
SolverTimeout = Annotated[
    float | None, typer.Option("--solver-timeout", metavar="SECONDS", help="How long to wait for a URL. [default: 60]")
]
Workers = Annotated[
    int | None, typer.Option("--workers", min=1, metavar="N", help="Questions to ask at once. [default: 1]")
]


@app.command()
@with_option_groups
def exam(
    *,
    files: Exams = None,
    solver: Solver = "entailment",
    predictions: Predictions = None,
    num_samples: NumSamples = None,
    solver_options: SolverOptions,
    solver_timeout: SolverTimeout = None,
    workers: Workers = None,
    run: RunOptions,
) -> None:
    """Measure a solver on multiple-choice exams.

    Choices that tie for the highest confidence share the credit.
    """
    system = {"solver": solver, "solver_timeout": solver_timeout, "workers": workers, "predictions": predictions}
    run_benchmark(Plan("exam", files or [], system | solver_options.given(), num_samples=num_samples), run)
