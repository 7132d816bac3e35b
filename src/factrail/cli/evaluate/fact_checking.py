"""`factrail evaluate fact-checking`, with the flags of NeMo Guardrails' command."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from factrail.cli.evaluate.options import RunOptions, SystemOptions
from factrail.cli.evaluate.running import run_benchmark
from factrail.cli.options import with_option_groups
from factrail.errors import InputError

app = typer.Typer()

_SWITCHES = ("--create-negatives", "--write-outputs")
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}


class _WithOlderSwitches(TyperCommand):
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


@app.command("fact-checking", cls=_WithOlderSwitches)
@with_option_groups
def fact_checking(nemo: _NemoOptions, writer: _WriterOptions, system: SystemOptions, run: RunOptions) -> None:
    """Measure a checker on true answers and hard negatives.

    With no options, the local checker is judged on a bundled sample and rule-made negatives.
    --llm and --model-name choose both the judge and the writer of negatives; --negatives-llm chooses the writer alone.
    """
    if nemo.config:
        raise InputError("factrail does not read a Guardrails --config. Name its LLM with --llm and --model-name.")
    tested = system.given()
    options: dict[str, Any] = {"create_negatives": nemo.create_negatives}
    if writer != _WriterOptions():
        if not nemo.create_negatives:
            raise InputError("--no-create-negatives needs no writer. Leave out --negatives-llm and its options.")
        options["writer"], tested = _divide(writer, tested)
    files = [] if nemo.dataset_path is None else [nemo.dataset_path]
    output = nemo.output_dir if nemo.write_outputs else None
    run_benchmark("fact-checking", files, tested, run, nemo.num_samples, output, **options)


def _divide(writer: _WriterOptions, given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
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
