"""Evaluations that the server runs, and the runs that are stored."""
