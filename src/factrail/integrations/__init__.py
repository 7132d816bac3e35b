"""Thin adapters, one file a host framework. Each imports its host, which you install yourself."""
