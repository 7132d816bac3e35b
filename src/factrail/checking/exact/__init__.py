"""Comparing a claim's quantities with its premise's by value, which an entailment model does badly."""

from factrail.checking.exact.comparing import compare_quantities
from factrail.checking.exact.comparison import Comparison, Mismatch

__all__ = ["Comparison", "Mismatch", "compare_quantities"]
