"""The server's knowledge base: asking it, searching it and changing it. No route reads a file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Query
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from factrail.answering.multihop import asking
from factrail.answering.multihop.answer import Answer
from factrail.errors import InputError
from factrail.knowledge.base import KnowledgeBase
from factrail.knowledge.facts import Change, Conflict, Fact
from factrail.knowledge.ingest import statements
from factrail.knowledge.store.sources import is_within
from factrail.server.bodies import Body, expecting
from factrail.server.errors import ApiError, documented, refusing_with
from factrail.server.state import TheBase, TheChecker
from factrail.server.work import Job, QueuedRoute, queued

router = APIRouter(prefix="/v1", tags=["knowledge"], route_class=QueuedRoute, responses=documented(429))

Id = Annotated[int, Field(ge=1)]
Ids = Annotated[list[Id], Field(fail_fast=True)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Given = Annotated[
    str | Annotated[list[str], Field(min_length=3, max_length=3)],
    expecting("a sentence, or [subject, relation, value]"),
]


class Ask(Body):
    question: str = Field(description="Of one hop or several, or one for yes or no.")


class Addition(Body):
    """Either `facts` or a `text`."""

    facts: Annotated[list[Given], Field(fail_fast=True)] = Field(
        [], description="Sentences, or [subject, relation, value]."
    )
    text: str = Field("", description="Plain text or Markdown, which is read as a file is.")
    source: str | None = Field(
        None,
        min_length=1,
        max_length=1000,
        description="A new name, or one that `/v1/kb/sources` lists. These facts replace its earlier ones.",
    )
    dry_run: bool = Field(False, description="Say what would change, and change nothing.")
    find_conflicts: bool = Field(True, description="Report what the first 100 new facts contradict.")

    @model_validator(mode="after")
    def _has_one_kind_of_content(self) -> Self:
        # With a source, adding nothing would remove all of its facts.
        if bool(self.facts) == bool(self.text):
            raise ValueError("Give either sentences as facts, or a text")
        return self


class EditRequest(Body):
    fact: Given = Field(description="The fact as it now is.")
    replaces: Ids | None = Field(None, description="The facts to supersede. By default they are looked for.")
    dry_run: bool = Field(False, description="Say what would change, and change nothing.")


class Retraction(Body):
    """`ids`, a `source`, or both."""

    ids: Ids = Field([], description="These facts, and their copies.")
    source: str | None = Field(
        None, min_length=1, max_length=1000, description="A name that `/v1/kb/sources` lists, or that of their folder."
    )
    dry_run: bool = Field(False, description="Say what would change, and change nothing.")

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not self.ids and self.source is None:
            raise ValueError("Give the ids of facts, or a source")
        return self


class Undo(Body):
    change: Id | None = Field(None, description="The default is the last change that is in force.")


@dataclass(frozen=True, kw_only=True)
class Hit(Fact):
    """A fact that a search found. Scores compare only within one search."""

    score: float


class Hits(TypedDict):
    hits: list[Hit]


class Facts(TypedDict):
    """`count` is of all the current facts. `next` is the `after` of the next page, or null on the last."""

    facts: list[Fact]
    count: int
    next: int | None


class Conflicts(TypedDict):
    """`compared` of the `count` current facts were searched. `next` is the `after` of the next page, or null."""

    conflicts: list[Conflict]
    compared: int
    count: int
    next: int | None


class Source(TypedDict):
    """A file, or a name that facts were added under. `fact_count` is of its current facts."""

    name: str
    state: Literal["current", "missing", "retracted"]
    fact_count: int


class Sources(TypedDict):
    sources: list[Source]


class History(TypedDict):
    changes: list[Change]


@router.post("/ask", response_model=Answer)
@queued(Job.reading_knowledge)
def ask(body: Ask, base: TheBase, checker: TheChecker) -> dict[str, Any]:
    """Answer a question from the facts. If no answer passes the checker, `answer` is null and `reason` says why."""
    return asking.ask(body.question, base, checker=checker).to_dict()


@router.get("/kb/search", response_model=Hits)
@queued(Job.reading_knowledge)
def search_facts(
    base: TheBase, query: Annotated[str, Query(max_length=statements.MAX_FACT_CHARS)], limit: Limit = 10
) -> dict[str, Any]:
    """The current facts that best match plain words."""
    return {"hits": [hit.to_dict() for hit in base.search(query, limit)]}


@router.get("/kb/facts", response_model=Facts)
@queued(Job.reading_knowledge)
def list_facts(
    base: TheBase, after: Annotated[int, Query(ge=0)] = 0, limit: Limit = 100, ended_too: bool = False
) -> dict[str, Any]:
    """A page of the current facts, or of all that there have been, the oldest first."""
    facts, last = _page(base, after, limit, ended_too)
    return {"facts": [fact.to_dict() for fact in facts], "count": base.count(), "next": last}


@router.get("/kb/conflicts", response_model=Conflicts)
@queued(Job.reading_knowledge)
def list_conflicts(
    base: TheBase, after: Annotated[int, Query(ge=0)] = 0, limit: Annotated[int, Query(ge=1, le=200)] = 50
) -> dict[str, Any]:
    """What a page of the current facts contradicts. A pair can come twice, once for each of its facts."""
    facts, last = _page(base, after, limit)
    found = base.conflicts(*(fact.id for fact in facts)) if facts else []
    conflicts = [conflict.to_dict() for conflict in found]
    return {"conflicts": conflicts, "compared": len(facts), "count": base.count(), "next": last}


@router.get("/kb/sources", response_model=Sources)
@queued(Job.reading_knowledge)
def list_sources(base: TheBase) -> Sources:
    """The files and names that facts come from."""
    return {"sources": [Source(name=s.name, state=s.state, fact_count=s.fact_count) for s in base.sources()]}


@router.get("/kb/history", response_model=History, responses=documented(404))
@queued(Job.reading_knowledge)
def list_changes(base: TheBase, fact: Annotated[int | None, Query(ge=1)] = None, limit: Limit = 50) -> dict[str, Any]:
    """The changes, or those to one fact, the newest first."""
    with refusing_with(404):
        return {"changes": [change.to_dict() for change in base.history(fact, limit=limit)]}


@router.post("/kb/add", response_model=Change)
@queued(Job.writing_knowledge)
def add_facts(body: Addition, base: TheBase) -> dict[str, Any]:
    """Add facts, all or none."""
    options = body.model_dump(include={"source", "dry_run", "find_conflicts"})
    if body.text:
        return base.add_text(body.text, **options).to_dict()
    return base.add_facts(map(_given, body.facts), **options).to_dict()


@router.post("/kb/edit", response_model=Change, responses=documented(404, 409))
@queued(Job.writing_knowledge)
def edit_fact(body: EditRequest, base: TheBase) -> dict[str, Any]:
    """Correct a fact. If its target is in doubt, the 409 has a `reason`, and `candidates` to name in `replaces`."""
    _require_current(base, body.replaces or [])
    return base.edit(_given(body.fact), replaces=body.replaces, dry_run=body.dry_run).to_dict()


@router.post("/kb/retract", response_model=Change, responses=documented(404, 409))
@queued(Job.writing_knowledge)
def retract_facts(body: Retraction, base: TheBase) -> dict[str, Any]:
    """Take facts out of use. They stay in the history."""
    _require_current(base, body.ids)
    # Only names: a path such as "." would reach whatever lies under the server's working folder.
    if body.source and not any(is_within(source.name, body.source.rstrip("/")) for source in base.sources()):
        raise ApiError(404, f"There is no source {body.source!r}. /v1/kb/sources lists their names.")
    with refusing_with(404):
        return base.retract(*body.ids, source=body.source, dry_run=body.dry_run).to_dict()


@router.post("/kb/undo", response_model=Change, responses=documented(409))
@queued(Job.writing_knowledge)
def undo_change(body: Undo, base: TheBase) -> dict[str, Any]:
    """Reverse a change. An undo is a change too, and can be undone."""
    with refusing_with(409):
        return base.undo(body.change).to_dict()


def _given(fact: str | list[str]) -> statements.Given:
    return fact if isinstance(fact, str) else (fact[0], fact[1], fact[2])


def _page(base: KnowledgeBase, after: int, limit: int, ended_too: bool = False) -> tuple[list[Fact], int | None]:
    """Some facts, and the id of their last if more follow."""
    facts = list(islice((fact for fact in _after(base, after) if ended_too or fact.state == "current"), limit + 1))
    return facts[:limit], facts[limit - 1].id if facts[limit:] else None


def _after(base: KnowledgeBase, after: int) -> Iterator[Fact]:
    """Ids have no gaps, so a late page costs no more than the first."""
    with suppress(InputError):
        yield from map(base.fact, count(after + 1))


def _require_current(base: KnowledgeBase, ids: list[int]) -> None:
    with refusing_with(404):
        facts = [base.fact(number) for number in dict.fromkeys(ids)]
    for fact in facts:
        if fact.state != "current":
            raise ApiError(409, f"Fact {fact.id} is already {fact.state}. Its history shows the change that did it.")
