"""How many CPUs this process may really use."""


def usable_cpus() -> int:
    """The CPUs that the process is allowed to run on, or fewer where a container's quota or a Ray worker's says so."""
    import loky

    return int(loky.cpu_count())
