"""How many CPUs this process may really use."""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")

_limit = math.inf


def limit_cpus(most: int) -> None:
    """Have this process use no more CPUs than `most`, where it shares a machine with others of its kind."""
    global _limit
    _limit = most


def usable_cpus() -> int:
    """The CPUs that the process is allowed to run on, or fewer where a container's quota says so."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = min(map(_quota, _control_groups()), default=math.inf)
    return max(1, math.ceil(min(allowed, quota, _limit)))


def _control_groups() -> Iterator[Path]:
    """The folders of this process's CPU control groups and of their parents, whose quotas bind it too."""
    try:
        lines = _MEMBERSHIP.read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return
    for line in lines:
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or "cpu" in controllers.split(","):
            group = PurePosixPath(path.lstrip("/"))
            yield from (_CGROUPS / controllers / part for part in (group, *group.parents))


def _quota(group: Path) -> float:
    """A group's quota in CPUs. Version 2 writes "max" for none, and version 1 writes -1."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        try:
            quota, period = (int(word) for name in names for word in (group / name).read_bytes().split())
        except (OSError, ValueError):
            continue
        if quota > 0 and period > 0:
            return quota / period
    return math.inf
