import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from factrail.files.confinement import OverrunError, run_confined

run = partial(run_confined, memory=1 << 28, seconds=30)


def test_a_job_that_never_ends_is_stopped_with_its_process():
    child = run(os.getpid)
    with pytest.raises(OverrunError):
        run(partial(sum, range(10**15)), seconds=0.1)
    assert not psutil.pid_exists(child)


def test_a_child_that_was_ended_between_jobs_is_replaced():
    child = psutil.Process(run(os.getpid))
    child.kill()
    child.wait()
    assert run(os.getpid) not in (child.pid, os.getpid())


def test_a_child_that_dies_in_a_job_is_an_error():
    with pytest.raises(OverrunError):
        run(partial(os._exit, 1))


def test_an_error_in_a_job_is_not_taken_for_an_overrun():
    with pytest.raises(ValueError, match="invalid literal"):
        run(partial(int, "x"))


def test_each_thread_gets_its_own_result():
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda number: run(partial(str, number)), range(50))) == list(map(str, range(50)))
