"""Solvers of multiple-choice questions, one file a kind."""
