"""Probes: NLI pairs from templates, which expose the syntactic heuristics that HANS tests."""

from factrail.datasets.probes.generation import Probe, generate_probes, list_subcases, write_probes
from factrail.datasets.probes.vocabulary import read_vocabulary

__all__ = ["Probe", "generate_probes", "list_subcases", "read_vocabulary", "write_probes"]
