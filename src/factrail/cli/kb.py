"""`factrail kb`."""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import typer

import factrail
from factrail.cli.options import Encoding, Json
from factrail.cli.output import plain, print_json
from factrail.errors import InputError, one_line

app = typer.Typer(name="kb", help="Keep a knowledge base whose facts can be corrected.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The knowledge base's folder.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]


@app.command()
def add(
    folder: Folder,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH", help="Documents, lists of sentences, triples, folders.")
    ] = None,
    text: Annotated[list[str] | None, typer.Option("--text", metavar="SENTENCE", help="A fact. Repeatable.")] = None,
    kind: Annotated[
        Literal["auto", "documents", "sentences", "triples"], typer.Option("--format", help="How to read the files.")
    ] = "auto",
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The source's name: a stored one to replace, or a new one."),
    ] = None,
    dry_run: DryRun = False,
    find_conflicts: Annotated[
        bool, typer.Option("--conflicts/--no-conflicts", help="Report what the first 100 new facts contradict.")
    ] = True,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Add facts, and create the knowledge base if it is new. A file or folder that was added before is synchronised.

    Changed pages are read again, renamed ones are followed, and deleted ones are removed. Corrections stay.
    """
    from factrail.knowledge.ingest.source_files import find_roots
    from factrail.knowledge.store.reader import FILE_NAME

    if bool(paths) == bool(text):
        raise InputError("Name the files and folders to add, or else give sentences with --text.")
    with ExitStack() as stack:
        # Neither a mistyped name nor a dry run should leave an empty base behind.
        if not (folder / FILE_NAME).exists():
            if paths:
                find_roots(paths, but_not=folder, warn=False)
            if dry_run and not folder.is_file():
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="factrail-")))
        base = stack.enter_context(_open(folder, create=True))
        if paths:
            change = base.add(*paths, format=kind, name=name, dry_run=dry_run, find_conflicts=find_conflicts)
        else:
            change = base.add_facts(text or [], source=name, dry_run=dry_run, find_conflicts=find_conflicts)
        _report(change, as_json, dry_run)


@app.command()
def edit(
    folder: Folder,
    sentence: Annotated[str, typer.Argument(metavar="SENTENCE", help="The fact as it now is.")],
    replaces: Annotated[
        list[int] | None, typer.Option("--replaces", metavar="ID", help="The fact to supersede. Repeatable.")
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Correct a fact: supersede what the sentence replaces.

    The wording may differ. If it replaces nothing, it is added. If that is in doubt, the candidates are listed and
    the status is 2.
    """
    with _open(folder) as base:
        _report(base.edit(sentence, replaces=replaces, dry_run=dry_run), as_json, dry_run)


@app.command()
def conflicts(
    folder: Folder,
    ids: Annotated[list[int] | None, typer.Argument(metavar="ID", help="Only the conflicts of these facts.")] = None,
    as_json: Json = False,
) -> None:
    """List the current facts that contradict each other. If there are any, the status is 1."""
    from factrail.cli.reports.knowledge import print_conflicts

    with _open(folder) as base:
        found = base.conflicts(*ids or [])
    print_conflicts(found, as_json)
    raise typer.Exit(1 if found else 0)


@app.command()
def retract(
    folder: Folder,
    ids: Annotated[list[int] | None, typer.Argument(metavar="ID", help="The facts, as search shows them.")] = None,
    source: Annotated[
        str | None, typer.Option("--source", metavar="PATH", help="All the facts of this source, file or folder.")
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Take facts out of use, with their copies. They stay in the history."""
    with _open(folder) as base:
        _report(base.retract(*ids or [], source=source, dry_run=dry_run), as_json, dry_run)


@app.command()
def undo(
    folder: Folder,
    change: Annotated[
        int | None, typer.Argument(metavar="CHANGE", help="Its number in the history. [default: the last in force]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Reverse an edit, a retraction, an addition or an undo."""
    with _open(folder) as base:
        _report(base.undo(change), as_json)


@app.command()
def sources(folder: Folder, as_json: Json = False) -> None:
    """List the files and names that facts come from."""
    from factrail.cli.reports.knowledge import print_sources

    with _open(folder) as base:
        print_sources(base.sources(), as_json)


@app.command()
def history(
    folder: Folder,
    fact: Annotated[int | None, typer.Argument(metavar="ID", help="Only the changes to this fact.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the newest N changes.")] = None,
    as_json: Json = False,
) -> None:
    """List the changes, the newest first."""
    from factrail.cli.reports.knowledge import print_history

    with _open(folder) as base:
        print_history(base.history(fact, limit=limit), as_json)


@app.command()
def search(
    folder: Folder,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Plain words. There is no query syntax.")],
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many facts to show.")] = 10,
    by_meaning: Annotated[
        bool | None,
        typer.Option("--by-meaning/--by-words", help="Use embeddings too, or not. [default: up to 5,000 facts]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the current facts that match a query."""
    from factrail.cli.reports.knowledge import print_hits

    with _open(folder) as base:
        print_hits(base.search(query, limit, by_meaning=by_meaning), as_json)


@app.command()
def export(
    folder: Folder,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .jsonl, .json or .csv file. [default: standard output]"),
    ] = None,
    ended_too: Annotated[bool, typer.Option("--all", help="Superseded and retracted facts too.")] = False,
) -> None:
    """Write the current facts, one row each. `add` reads the file back."""
    from factrail.files.row_output import json_line, write_rows
    from factrail.files.writing import require_distinct
    from factrail.knowledge.store.reader import FILE_NAME

    with _open(folder) as base:
        rows = (fact.to_dict() for fact in base.facts(ended_too=ended_too))
        if output:
            require_distinct(output, folder / FILE_NAME)
            print(f"Wrote {write_rows(output, rows):,} facts to {one_line(output)}.", file=sys.stderr)
        else:
            sys.stdout.writelines(map(json_line, rows))


@app.command()
def backup(
    folder: Folder,
    target: Annotated[Path, typer.Argument(metavar="NEW_DIR", help="A folder that holds no knowledge base yet.")],
) -> None:
    """Copy the facts and their history, even while they are in use.

    The copy is a knowledge base itself.
    """
    with _open(folder) as base:
        base.backup(target)
    print(f"Backed up {one_line(folder)} to {one_line(target)}.", file=sys.stderr)


@app.command()
def index(
    folder: Folder,
    choice: Annotated[
        str | None, typer.Argument(metavar="URL|embedded", help="An OpenSearch server, or the built-in index.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show or choose the keyword index. The facts are loaded into it at once.

    For a server that wants a login, set OPENSEARCH_URL to https://USER:PASSWORD@HOST:PORT. It is never stored.
    """

    with _open(folder) as base:
        if choice is not None:
            base.use_index(choice)
        if as_json:
            print_json({"index": base.index})
        else:
            print(plain(base.index))


def _open(folder: Path, create: bool = False) -> "factrail.KnowledgeBase":
    return factrail.KnowledgeBase(folder, create=create)


def _report(change: "factrail.Change", as_json: bool, dry_run: bool = False) -> None:
    from factrail.cli.reports.knowledge import print_change

    print_change(change, as_json, dry_run)
