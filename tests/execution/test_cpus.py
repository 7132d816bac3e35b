from factrail.execution.cpus import usable_cpus
from factrail.execution.worker import Worker, WorkerConfig


def test_a_worker_keeps_to_its_share(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "64")  # So that the worker's value is undone after the test.
    Worker(WorkerConfig(opener=b"", expected={}, folder=str(tmp_path), cpus=1, attempts=None))
    assert usable_cpus() == 1
