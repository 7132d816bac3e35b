"""An audit of a log. The worst answers come first, so that the rates end up next to the prompt."""

from factrail.cli.reports.layout import drawn, new_console, plain
from factrail.evaluation.audit.reports import headline, sections, worst_answers
from factrail.evaluation.audit.summary import Audit


def print_audit(audit: Audit, closing: str) -> None:
    """Print `audit` on standard output, with `closing` before its counts."""
    console = new_console()
    rates, *details = sections(audit)
    for heading, table, notes in (*worst_answers(audit), *details, rates):
        console.print(plain(heading), style="bold")
        console.print(drawn(table))
        for note in notes:
            console.print(plain(note), soft_wrap=True)
        console.print()
    console.print(closing, headline(audit), sep="\n", soft_wrap=True)
