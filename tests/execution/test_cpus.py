from factrail.execution import cpus


def test_a_worker_keeps_to_its_share(monkeypatch):
    monkeypatch.setattr(cpus, "_limit", cpus._limit)
    monkeypatch.setattr(cpus, "_allowed", lambda: 8)
    assert cpus.usable_cpus() == 8
    cpus.limit_cpus(3)
    assert cpus.usable_cpus() == 3
