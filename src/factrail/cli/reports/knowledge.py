"""A knowledge base's changes, sources and search results."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from factrail.cli.output import plain, print_json
from factrail.cli.reports.layout import new_console, new_table
from factrail.knowledge.facts import Change, Conflict, Fact, Hit, Source

_FACTS_SHOWN = 5
_SOURCES_SHOWN = 20
_UNCHANGED = {
    "add": "Nothing changed: there was no sentence that the knowledge base lacks.",
    "edit": "Nothing changed: the knowledge base already says this.",
}


def print_change(change: Change, as_json: bool, dry_run: bool = False) -> None:
    """Print what a command did, or would do."""
    if as_json:
        print_json(change.to_dict())
        return
    console = new_console()
    _print_details(change, console)
    if not (change.id or change.added_count + change.ended_count + change.held_count):
        message = "No fact changed." if change.sources else _UNCHANGED.get(change.action, "Nothing changed.")
        console.print(message + " This was a dry run." * dry_run)
        return
    if change.action == "edit" and not change.ended_count:
        console.print("It is a new fact, and supersedes none.")
    _print_conflicts(change.conflicts, console)
    if change.uncompared_count:
        console.print(
            f"Not compared with the other facts: {change.uncompared_count:,}. To compare all, use kb conflicts.",
            soft_wrap=True,
        )
    console.print(
        f"This was a dry run: {_totals(change)}. Nothing changed." if dry_run else _heading(change), style="bold"
    )


def print_conflicts(conflicts: Sequence[Conflict], as_json: bool) -> None:
    """Print the pairs of facts that contradict each other."""
    if as_json:
        print_json({"conflicts": [conflict.to_dict() for conflict in conflicts]})
        return
    console = new_console()
    _print_conflicts(conflicts, console)
    advice = f"Conflicts: {len(conflicts):,}. Take a wrong fact out with kb retract."
    console.print(advice if conflicts else "No conflict was found.", style="bold")


def print_history(changes: Sequence[Change], as_json: bool) -> None:
    """Print changes, each with its first facts."""
    if as_json:
        print_json({"changes": [change.to_dict() for change in changes]})
        return
    console = new_console()
    for change in changes:
        console.print(Text.assemble((_heading(change), "bold"), (f" {change.at}", "dim")))
        _print_details(change, console)
    if not changes:
        console.print("There are no changes.")


def print_hits(hits: Sequence[Hit], as_json: bool) -> None:
    """Print what a search found."""
    if as_json:
        print_json({"hits": [hit.to_dict() for hit in hits]})
        return
    table = new_table("ID", "Score", "Fact", "Source", left=4)
    for hit in hits:
        table.add_row(str(hit.fact.id), f"{hit.score:.2f}", _text(hit.fact), Text(plain(hit.fact.place), "dim"))
    new_console().print(table if hits else "No fact matches.")


def print_sources(sources: Sequence[Source], as_json: bool) -> None:
    """Print the sources, each with the number of its current facts."""
    if as_json:
        print_json({"sources": [source.to_dict() for source in sources]})
        return
    table = new_table("Source", "State", "Facts", left=2)
    for source in sources:
        state = Text(source.state, "" if source.state == "current" else "yellow")
        table.add_row(Text(plain(source.name)), state, f"{source.fact_count:,}")
    new_console().print(table if sources else "There are no sources.")


def _heading(change: Change) -> str:
    action = f"undo of change {change.undoes}" if change.undoes else change.action
    return f"Change {change.id} ({action}): {_totals(change)}."


def _totals(change: Change) -> str:
    held = f", {change.held_count:,} held back" if change.held_count else ""
    return f"{change.added_count:,} in, {change.ended_count:,} out{held}"


def _print_details(change: Change, console: Console) -> None:
    # A folder that has moved takes all its pages along. They are listed last, so any that were left off are such too.
    shown = [source for source in change.sources if source.event != "moved"][:_SOURCES_SHOWN]
    for source in shown:
        note = " (retracted; name the file to add it again)" * (source.event == "skipped")
        note += f" (was {plain(source.previous_name)})" if source.previous_name else ""
        console.print(Text.assemble((f"{source.event:8}", "cyan"), plain(source.name), (note, "dim")), soft_wrap=True)
    if rest := change.source_count - len(shown):
        have_moved = change.sources[len(shown)].event == "moved"
        line = f"moved   {rest:,} unchanged, to a new path" if have_moved else f"and {rest:,} more sources"
        console.print(line, style="cyan")
    ending = {"edit": "superseded", "retract": "retracted", "add": "removed", "undo": "taken out"}[change.action]
    starting = "restored" if change.action == "undo" else "added"
    doubt = "its page has changed" if change.action == "add" else "under another heading"
    for facts, count, verb, style in (
        (change.ended, change.ended_count, f"- {ending}", "red"),
        (change.added, change.added_count, f"+ {starting}", "green"),
        (change.held, change.held_count, "= held back by a correction", "yellow"),
        (change.still_current, len(change.still_current), f"! still current ({doubt})", "yellow"),
    ):
        for fact in facts[:_FACTS_SHOWN]:
            _print_fact(fact, verb, style, console)
        if count > _FACTS_SHOWN:
            console.print(f"{verb} {count - _FACTS_SHOWN:,} more", style=style)


def _print_conflicts(conflicts: Sequence[Conflict], console: Console) -> None:
    for conflict in conflicts:
        _print_fact(conflict.fact, "! fact", "yellow", console)
        _print_fact(conflict.other, "  may contradict", "yellow", console)


def _print_fact(fact: Fact, verb: str, style: str, console: Console) -> None:
    label = f"{verb} {fact.id}: " if fact.id else f"{verb}: "
    place = f" ({plain(fact.place)})" if fact.source else ""
    console.print(Text.assemble((label, style), _text(fact), (place, "dim")), soft_wrap=True)


def _text(fact: Fact) -> Text:
    heading = plain(fact.context)
    if heading:
        heading += " " if heading.endswith(("?", "!", ".", ":")) else ": "
    return Text.assemble((heading, "dim"), plain(fact.text))
