"""Running a parser that has no bounds of its own in a child process, which is ended if it takes too much."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

import psutil

Result = TypeVar("Result")

_SECONDS_BETWEEN_LOOKS = 0.02
_IMPORTS_MEMORY, _IMPORTS_TIME = 64 << 20, 2
# A start takes longer than most files, so children are used again. A forked process must not use its parent's.
_idle: defaultdict[int, list["subprocess.Popen[bytes]"]] = defaultdict(list)


class OverrunError(Exception):
    """The child used too much memory or CPU time, or was ended by the system."""


def run_confined(job: Callable[[], Result], *, memory: int, seconds: float) -> Result:
    """The result of a picklable `job`, which may add `memory` bytes to its process and use `seconds` of CPU time."""
    child = _take_child()
    with ThreadPoolExecutor(1) as pool:
        try:
            used_memory, used_seconds = _usage(child)
            most_memory, most_seconds = used_memory + _IMPORTS_MEMORY + memory, used_seconds + _IMPORTS_TIME + seconds
            reply = pool.submit(_exchange, child, job)
            while not wait([reply], _SECONDS_BETWEEN_LOOKS).done:
                used_memory, used_seconds = _usage(child)
                if used_memory > most_memory or used_seconds > most_seconds:
                    raise OverrunError
            result: Result | Exception = reply.result()
        except BaseException as error:
            _end(child)
            if isinstance(error, EOFError | BrokenPipeError | psutil.NoSuchProcess):
                raise OverrunError from error
            raise
    _idle[os.getpid()].append(child)
    if isinstance(result, Exception):
        raise result
    return result


def _take_child() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (child := _idle[os.getpid()].pop()).poll() is not None:
            _end(child)
        return child
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def _exchange(child: Any, job: Callable[[], Any]) -> Any:
    pickle.dump((job, dict(os.environ)), child.stdin)
    child.stdin.flush()
    return pickle.load(child.stdout)


def _family(child: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    """On Windows, a virtual environment's python.exe starts the real one as its own child."""
    process = psutil.Process(child.pid)
    return [process, *(process.children() if psutil.WINDOWS else ())]


def _usage(child: "subprocess.Popen[bytes]") -> tuple[float, float]:
    family = _family(child)
    return sum(each.memory_info().rss for each in family), sum(sum(each.cpu_times()[:2]) for each in family)


def _end(child: "subprocess.Popen[bytes]") -> None:
    with suppress(psutil.NoSuchProcess, BrokenPipeError), child:
        for process in _family(child) if child.poll() is None else ():
            process.kill()


@atexit.register
def _end_idle() -> None:
    for child in _idle.pop(os.getpid(), ()):
        _end(child)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    while True:
        try:
            job, environment = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        os.environ.clear()
        os.environ.update(environment)
        try:
            result = job()
        except MemoryError:
            return  # The parent reports an overrun.
        except Exception as error:
            result = error
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
