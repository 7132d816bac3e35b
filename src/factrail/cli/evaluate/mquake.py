"""`factrail evaluate mquake`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from factrail.cli import options
from factrail.cli.ask import EntailmentCheck
from factrail.cli.evaluate.options import Files, NumSamples, RunOptions
from factrail.cli.evaluate.running import run_benchmark
from factrail.cli.llm_options import LlmOptions
from factrail.cli.option_groups import with_option_groups

app = typer.Typer()

Method = Annotated[
    str,
    typer.Option(
        "--method", metavar="METHOD", help="chain, mello, base (the LLM, unedited) or your editor's FILE.py:NAME."
    ),
]
Edited = Annotated[
    str, typer.Option("--edited", metavar="N|all", help="How many cases' edits share a memory: 1, 100, 1000 or all.")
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
    system = {"method": method, "prompts": prompts, "entailment_check": entailment_check, "threads": threads}
    settings = {"edited": edited, "facts_as": facts_as, "distractors": distractors, "probes": probes}
    run_benchmark("mquake", files, system | llm.given(), run, num_samples, None, **settings)
