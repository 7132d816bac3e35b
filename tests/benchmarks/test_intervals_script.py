import runpy
from pathlib import Path


def test_the_simulation_runs_and_its_intervals_mostly_cover():
    script = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/intervals.py"))
    coverage, false_findings = script["simulate"](size=20, per_document=4, trials=20, seed=0)
    assert min(coverage.values()) >= 0.85
    assert max(false_findings.values()) <= 0.1
