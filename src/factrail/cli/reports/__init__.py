"""Verdicts, runs and changes to a knowledge base, rendered for a terminal."""
