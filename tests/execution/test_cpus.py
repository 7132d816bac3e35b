import os

import pytest

from factrail.execution import cpus

V1 = {"cpu,cpuacct/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        (None, {}, 8),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 8),
        ("0::/\n", {"cpu.max": "200000 100000\n"}, 2),
        ("0::/\n", {"cpu.max": "10000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/\n", {"cpu.max": "6400000 100000\n"}, 8),
        ("0::/\n", {"cpu.max": "nonsense"}, 8),
        ("0::/pods/one\n", {"pods/cpu.max": "300000 100000", "pods/one/cpu.max": "max 100000"}, 3),
        ("4:cpu,cpuacct:/\n", V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "-1\n"}, 8),
        ("5:memory:/x\n4:cpu,cpuacct:/seen/from/the/host\n", V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "400000\n"}, 4),
    ],
)
def test_the_tightest_of_affinity_and_quotas_counts(tmp_path, monkeypatch, membership, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(cpus, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(cpus, "_CGROUPS", tmp_path)
    for name, text in (files | ({"membership": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpus.usable_cpus() == expected


def test_a_worker_keeps_to_its_share(monkeypatch):
    monkeypatch.setattr(cpus, "_limit", cpus._limit)
    monkeypatch.setattr(cpus, "_control_groups", list)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    cpus.limit_cpus(3)
    assert cpus.usable_cpus() == 3
