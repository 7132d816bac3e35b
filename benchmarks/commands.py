"""Whole processes with a warm cache: wall time and peak memory. For Linux, whose `ru_maxrss` is in KiB.

FACTRAIL_DATA=... python benchmarks/commands.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from speed import RELEASE, release_source

RUNS = 5
# Text with none of the commonest English words has the language identifier loaded.
CHECKS = {
    "check of one sentence": ["check", "The toll is $8.", "--evidence", "It costs eight dollars to cross the bridge."],
    "check of one terse sentence": ["check", "The toll is $8.", "--evidence", "Crossing costs eight dollars."],
}


def run(command, home):
    """The seconds and the peak megabytes of one run."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"FACTRAIL_HOME": home})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def main():
    factrail = str(Path(sys.executable).with_name("factrail"))
    hans = Path(os.environ["FACTRAIL_DATA"]) / "hans"
    commands = {
        "python, doing nothing": [sys.executable, "-c", "pass"],
        "--help": [factrail, "--help"],
        **{name: [factrail, *arguments] for name, arguments in CHECKS.items()},
    }
    for predictions in sorted(hans.glob("*preds*.txt"))[:1]:
        scoring = ["evaluate", "hans", hans / "heuristics_evaluation_set.txt", "--predictions", predictions]
        commands[f"evaluate hans, {predictions.name}"] = [factrail, *scoring]
    print("| Command | Median s | Slowest s | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home:
        earlier = ["env", f"PYTHONPATH={release_source(home)}", sys.executable, "-m", "factrail"]
        commands |= {f"{name}, {RELEASE}": [*earlier, *arguments] for name, arguments in CHECKS.items()}
        for name, command in commands.items():
            run(command, home)
            seconds, megabytes = zip(*(run(command, home) for _ in range(RUNS)), strict=True)
            print(f"| {name} | {median(seconds):.2f} | {max(seconds):.2f} | {max(megabytes):.0f} |")


if __name__ == "__main__":
    main()
