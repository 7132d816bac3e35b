"""The command line in a process that is short of disk space, of memory, or of the right to write."""

import os
import shutil
import subprocess
import sys


def without_room(largest_file, *arguments):
    """No file can grow past `largest_file` bytes."""
    return _run([], f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({largest_file},) * 2)", arguments)


def with_memory(megabytes, *arguments):
    """The process can allocate no more. One thread, because each of a numerical library's takes memory."""
    cap = f"resource.setrlimit(resource.RLIMIT_DATA, ({megabytes << 20},) * 2)"
    return _run(["env", "OPENBLAS_NUM_THREADS=1"], f"import resource; {cap}", arguments)


def as_reader(folder, missing, *arguments):
    """Nothing in `folder` can be written. `missing` is the fixture of that name."""
    # Permissions bind root only once it has given up the right to override them.
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    if bound and not shutil.which("setpriv"):
        missing("setpriv is not installed")
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        return _run(bound, "", arguments)
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def _run(launcher, setup, arguments):
    command = [*launcher, sys.executable, "-c", f"{setup}\nfrom factrail.cli import main; main()", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)
