"""Measuring any checker: the runner, the run store, statistics, benchmarks and the systems under test."""
