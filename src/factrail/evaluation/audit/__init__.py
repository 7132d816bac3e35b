"""Auditing the verdicts that `batch` wrote for a log, which has no labels."""
