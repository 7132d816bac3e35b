"""`batch` on a private Ray cluster, beside a local run of the same RAGTruth dev answers. For Linux.

FACTRAIL_DATA=... python benchmarks/ray_batch.py [--rows 600]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import ray  # noqa: F401  # It puts its own psutil on the path.

from factrail.execution.cpus import usable_cpus


def run(source, output, options):
    """The seconds of one run, and the most memory that any one of its child processes held, in MB."""
    import psutil

    command = [sys.executable, "-m", "factrail", "batch", source, "--output", output, "--overwrite", *options]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error, subprocess.TimeoutExpired):
            peak = max([peak, *(child.memory_info().rss for child in process.children(recursive=True))])
            process.wait(1)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, peak / 1e6


def main(count, folder):
    files = sorted((Path(os.environ["FACTRAIL_DATA"]) / "grounding").glob("ragtruth_*.dev.jsonl"))
    rows = random.Random(0).sample([line for file in files for line in file.read_bytes().splitlines()], count)
    cpus = usable_cpus()
    # A run of one row for each CPU is nearly all start-up.
    (folder / "few.jsonl").write_bytes(b"\n".join(rows[:cpus]))
    (folder / "all.jsonl").write_bytes(b"\n".join(rows))
    print(f"| {count} rows, {cpus} CPUs | Seconds | Start-up | Rows a CPU-hour after it | Largest worker, MB |")
    print("|---|---|---|---|---|")
    for name, options in {"local": [], "ray": ["--ray", "local"]}.items():
        start, _ = run(folder / "few.jsonl", folder / "scratch.jsonl", options)
        whole, peak = run(folder / "all.jsonl", folder / f"{name}.jsonl", options)
        rate = (count - cpus) / (whole - start) / cpus * 3600
        print(f"| {name} | {whole:.1f} | {start:.1f} | {rate:,.0f} | {f'{peak:.0f}' if options else ''} |")
    if (folder / "local.jsonl").read_bytes() != (folder / "ray.jsonl").read_bytes():
        sys.exit("The outputs differ.")
    print("The outputs are the same, byte for byte.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=600)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().rows, Path(scratch))
