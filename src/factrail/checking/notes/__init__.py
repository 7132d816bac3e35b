"""Notes: what code can work out about a window of the answer, written for the model to read."""

from factrail.checking.notes.note import Mismatch, Notes
from factrail.checking.notes.sources import Sources
from factrail.checking.notes.stage import write_notes

__all__ = ["Mismatch", "Notes", "Sources", "write_notes"]
