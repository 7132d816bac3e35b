"""The options that several commands share, alone and in groups."""

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand, TyperGroup

import factrail
from factrail.errors import InputError
from factrail.execution.cluster import LOCAL, is_address

Llm = Annotated[
    str | None,
    typer.Option(
        "--llm",
        metavar="KIND",
        help="Where the LLM runs: openai (any OpenAI-compatible server) or transformers (here).",
    ),
]
ModelName = Annotated[
    str | None,
    typer.Option("--model-name", metavar="NAME", help="The LLM: its name on the server or the hub, or a folder."),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--base-url",
        metavar="URL",
        help="The LLM's server, such as http://localhost:11434/v1. [default: OPENAI_BASE_URL, else OpenAI]",
    ),
]
Concurrency = Annotated[
    int | None, typer.Option("--llm-concurrency", min=1, metavar="N", help="Calls to the server at once. [default: 4]")
]
Timeout = Annotated[
    float | None, typer.Option("--llm-timeout", metavar="SECONDS", help="How long to wait for a reply. [default: 120]")
]
Cache = Annotated[
    bool, typer.Option("--llm-cache/--no-llm-cache", help="Keep the LLM's replies on disk, and reuse them.")
]
SOLVERS = "random, text-search, word-vectors, entailment, llm, FILE.py:NAME, an installed solver's name"
Port = Annotated[
    int, typer.Option("--port", min=0, max=65535, metavar="N", help="The port to listen on. 0 takes any free one.")
]


@dataclass(frozen=True)
class Keywords:
    """A group of options whose fields have the names of the library's keywords."""

    def given(self) -> dict[str, Any]:
        """The options that the user set."""
        values = vars(self)
        return {field.name: values[field.name] for field in fields(self) if values[field.name] != field.default}


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of `command`'s dataclass parameters, and hand `command` the filled-in dataclasses."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in declared.items() if is_dataclass(each.annotation)}
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name, own in declared.items()
        for parameter in (inspect.signature(groups[name]).parameters.values() if name in groups else [own])
    ]

    @functools.wraps(command)
    def gather(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather


def _use_encoding(context: typer.Context, name: str | None) -> str | None:
    """Apply `--encoding` to every text file that the command reads."""
    if name:
        context.with_resource(factrail.using_encoding(name))
    return name


Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="NAME",
        help="A preset of `models list`, a hub name or a folder. [default: base, or multilingual for other languages]",
    ),
]
Labels = Annotated[
    str | None,
    typer.Option(
        "--labels",
        metavar="A,B[,C]",
        help="What the model's outputs mean, in order, if it does not name them: entailment,neutral,contradiction.",
    ),
]
TrustRemoteCode = Annotated[bool, typer.Option("--trust-remote-code", help="Run code from the model's repository.")]
AllowPickle = Annotated[bool, typer.Option("--allow-pickle", help="Load pickled weights if there are no safetensors.")]
Threads = Annotated[
    int | None, typer.Option("--threads", min=1, metavar="N", help="CPU threads. [default: every core that is allowed]")
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=NAME", help="Read FIELD from the column NAME. Repeatable."),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        callback=_use_encoding,
        help="The encoding of text that is not UTF-8: cp1252, say.",
    ),
]
EvidenceBase = Annotated[
    Path | None, typer.Option("--kb", metavar="DIR", help="A knowledge base, alone or beside other evidence.")
]
Ray = Annotated[
    str | None,
    typer.Option(
        "--ray",
        metavar="[ADDRESS]",
        help="Run on Ray: local, auto, or a cluster's HOST:PORT. Without an address, RAY_ADDRESS or else local.",
    ),
]
EntailmentCheck = Annotated[
    bool,
    typer.Option("--entailment-check", help="In MeLLo, let the entailment model say if a fact contradicts the LLM."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="The seed of every random choice.")]


def split_labels(labels: str | None) -> list[str] | None:
    """The value of `--labels` as a list."""
    return None if labels is None else [label.strip() for label in labels.split(",")]


def assignments(option: str, values: list[str] | None) -> dict[str, str]:
    """The values of a repeatable `NAME=VALUE` option as a mapping."""
    pairs = {}
    for value in values or []:
        left, _, right = value.partition("=")
        if not left.strip() or not right.strip():
            raise InputError(f"{option} takes NAME=VALUE, not {value!r}.")
        pairs[left.strip()] = right.strip()
    return pairs


@dataclass(frozen=True)
class LlmOptions(Keywords):
    """The keywords of `open_generator`, which takes their values as they are, None included."""

    llm: Llm = None
    model_name: ModelName = None
    base_url: BaseUrl = None
    llm_concurrency: Concurrency = None
    llm_timeout: Timeout = None
    llm_cache: Cache = True


@dataclass(frozen=True)
class ModelOptions(Keywords):
    """Which model to load, and how."""

    model: Model = None
    threads: Threads = None
    labels: Labels = None
    trust_remote_code: TrustRemoteCode = False
    allow_pickle: AllowPickle = False

    def given(self) -> dict[str, Any]:
        return super().given() | ({} if self.labels is None else {"labels": split_labels(self.labels)})


@dataclass(frozen=True)
class CheckerOptions(ModelOptions):
    """The keywords of `Checker`."""

    profile: Annotated[
        Path | None,
        typer.Option("--profile", metavar="FILE", help="The scoring and the threshold that `calibrate` wrote."),
    ] = None
    threshold: Annotated[
        float | None,
        typer.Option(
            "--threshold", metavar="SCORE", help="The score that a claim must reach. [default: the profile's, else 0.5]"
        ),
    ] = None
    require_claims: Annotated[
        bool, typer.Option("--require-claims", help="Fail an answer that claims nothing, such as a refusal.")
    ] = False
    max_answer_chars: Annotated[
        int, typer.Option("--max-answer-chars", min=1, metavar="N", help="Refuse a longer answer.")
    ] = 100_000
    max_evidence_chars: Annotated[
        int, typer.Option("--max-evidence-chars", min=1, metavar="N", help="Refuse longer evidence.")
    ] = 2_000_000
    max_depth: Annotated[
        int, typer.Option("--max-depth", min=1, metavar="N", help="Refuse JSON evidence that is nested deeper.")
    ] = 64

    def load(self) -> "factrail.Checker":
        """The checker that these options describe."""
        return factrail.Checker(**self.given())


@dataclass(frozen=True)
class GuardOptions:
    """The keywords of `Guard`, and its LLM."""

    on_fail: Annotated[
        Literal["replace", "keep", "mark", "trim", "repair"] | None,
        typer.Option("--on-fail", help="What the reader gets when an answer fails. [default: replace]"),
    ] = None
    fallback: Annotated[
        str | None, typer.Option("--fallback", metavar="TEXT", help="The message that replaces a failed answer.")
    ] = None
    review: Annotated[bool, typer.Option("--review", help="Let the LLM decide the claims in doubt.")] = False
    llm: Llm = None
    model_name: ModelName = None
    base_url: BaseUrl = None
    llm_concurrency: Concurrency = None
    llm_timeout: Timeout = None

    def policy(self) -> dict[str, Any]:
        """The settings that were given, less the LLM."""
        given = {"on_fail": self.on_fail, "fallback": self.fallback, "review": self.review}
        return {name: value for name, value in given.items() if value is not None}

    def load_llm(self) -> "factrail.Generator | None":
        """The LLM, if one is named. Its replies quote users' answers, so they are not cached on disk."""
        if not (self.llm or self.model_name or self.base_url or self.review):
            return None
        if not (self.llm or self.model_name):
            raise InputError("--review and --base-url need an LLM. Name one with --llm and --model-name.")
        limits: dict[str, Any] = {"concurrency": self.llm_concurrency, "timeout": self.llm_timeout}
        return factrail.load_generator(self.llm, self.model_name, self.base_url, cache=False, **limits)

    def load(self, load_checker: Callable[[], "factrail.Checker"]) -> "factrail.Guard":
        """The guard that these options describe."""
        llm = self.load_llm()
        return factrail.Guard(load_checker(), llm=llm, **self.policy())


@dataclass(frozen=True)
class SolverOptions(LlmOptions, ModelOptions):
    """Each field has the name of the keyword that `evaluate` takes for it."""

    kb: Annotated[
        Path | None, typer.Option("--kb", metavar="DIR", help="The knowledge base. [default: a small sample corpus]")
    ] = None
    index_url: Annotated[
        str | None,
        typer.Option("--index-url", metavar="URL", help="Search this OpenSearch server's `knowledge` index instead."),
    ] = None
    vectors: Annotated[
        Path | None, typer.Option("--vectors", metavar="FILE", help="For word-vectors: a word2vec or gensim file.")
    ] = None


@dataclass(frozen=True)
class AccessOptions:
    """Whom a server answers. Each field has the name of `Access`'s."""

    host: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="Where to listen. Beyond this machine, it needs a key.")
    ] = "127.0.0.1"
    api_key: Annotated[
        str | None,
        typer.Option("--api-key", envvar="FACTRAIL_API_KEY", metavar="KEY", help="Demand this key of every client."),
    ] = None
    no_api_key: Annotated[bool, typer.Option("--no-api-key", help="Let other machines in without a key.")] = False
    allowed_hosts: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="A name that clients reach the server by. Repeatable."),
    ] = None
    max_request_bytes: Annotated[
        int, typer.Option("--max-request-bytes", min=1, metavar="N", help="Refuse a larger body.")
    ] = 16 * 2**20

    def keywords(self) -> dict[str, Any]:
        """The keywords of `Access`."""
        return {**vars(self), "allowed_hosts": tuple(self.allowed_hosts or ())}


class RayCommand(TyperCommand):
    """A command that takes `Ray`, whose value is optional, which typer cannot express."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, with_address(args))


class RayGroup(TyperGroup):
    """A group whose commands take `Ray`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, with_address(args))


def with_address(arguments: list[str]) -> list[str]:
    """`arguments`, with the default address for each `--ray` that is followed by none, as by the name of a file."""
    filled = list(arguments)
    for place, (argument, following) in enumerate(zip(arguments, [*arguments[1:], ""], strict=False)):
        if argument == "--":
            break
        if argument == "--ray" and not (is_address(following) or "://" in following):
            filled[place] = f"--ray={os.environ.get('RAY_ADDRESS') or LOCAL}"
    return filled
