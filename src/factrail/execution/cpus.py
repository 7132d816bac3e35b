"""How many CPUs this process may really use."""

import math
from functools import cache

_limit = math.inf


def limit_cpus(most: int) -> None:
    """Have this process use no more CPUs than `most`, where it shares a machine with others of its kind."""
    global _limit
    _limit = most


def usable_cpus() -> int:
    """The CPUs that the process is allowed to run on, or fewer where a container's quota says so."""
    return int(min(_allowed(), _limit))


@cache
def _allowed() -> int:
    import loky

    return int(loky.cpu_count())
