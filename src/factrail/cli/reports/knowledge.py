"""A knowledge base's changes and search results."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from factrail.cli.reports.layout import new_console, new_table, plain, print_json
from factrail.knowledge.facts import Change, Fact, Hit

_FACTS_SHOWN = 5
_UNCHANGED = {
    "add": "Nothing changed: there was no sentence that the base lacks.",
    "edit": "Nothing changed: the base already says this.",
}


def print_change(change: Change, as_json: bool) -> None:
    """Print what a command did, or would do."""
    if as_json:
        print_json(change.to_dict())
        return
    console = new_console()
    _print_facts(change, console)
    if not change.added_count + change.ended_count:
        console.print(_UNCHANGED.get(change.action, "Nothing changed."))
        return
    if change.action == "edit" and not change.ended_count:
        console.print(
            "No fact gives this subject and relation another value, so it is a new fact, and supersedes none."
        )
    console.print(_heading(change) if change.id else "This was a dry run. Nothing changed.", style="bold")


def print_history(changes: Sequence[Change], as_json: bool) -> None:
    """Print changes, each with its first facts."""
    if as_json:
        print_json({"changes": [change.to_dict() for change in changes]})
        return
    console = new_console()
    for change in changes:
        console.print(Text.assemble((_heading(change), "bold"), (f" {change.at}", "dim")))
        _print_facts(change, console)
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


def _heading(change: Change) -> str:
    action = f"undo of change {change.undoes}" if change.undoes else change.action
    return f"Change {change.id} ({action}): {change.added_count:,} in, {change.ended_count:,} out."


def _print_facts(change: Change, console: Console) -> None:
    ending = {"edit": "superseded", "retract": "retracted", "add": "removed", "undo": "taken out"}[change.action]
    starting = "restored" if change.action == "undo" else "added"
    for facts, count, verb, style in (
        (change.ended, change.ended_count, f"- {ending}", "red"),
        (change.added, change.added_count, f"+ {starting}", "green"),
    ):
        for fact in facts[:_FACTS_SHOWN]:
            label = f"{verb} {fact.id}: " if fact.id else f"{verb}: "
            place = f" ({plain(fact.place)})" if fact.source else ""
            console.print(Text.assemble((label, style), _text(fact), (place, "dim")), soft_wrap=True)
        if count > _FACTS_SHOWN:
            console.print(f"{verb} {count - _FACTS_SHOWN:,} more", style=style)


def _text(fact: Fact) -> Text:
    return Text.assemble((f"{plain(fact.context)}: " if fact.context else "", "dim"), plain(fact.text))
