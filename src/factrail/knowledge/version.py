"""Telling one state of a knowledge base from another, for work whose results must all come from one state."""

from factrail.knowledge.base import KnowledgeBase


def version_of(base: KnowledgeBase) -> str:
    """The number and the time of the last change."""
    return next((f"change {change.id} of {change.at}" for change in base.history(limit=1)), "no change")
