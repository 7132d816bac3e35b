"""The benchmarks on offer, and the systems that each can test. A request names them by id, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from factrail import bundled
from factrail.checking.checker import Checker
from factrail.models.generators import public_url
from factrail.server.settings import Settings

REMOTE = "remote"

_OFFERS = bundled.read_toml(__package__, "registry.toml")


@dataclass(frozen=True)
class BenchmarkOffer:
    """An entry of `registry.toml`."""

    title: str
    description: str
    data_format: str
    systems: Sequence[str]
    bundled: Sequence[str] = ()
    public: Sequence[str] = ()


@dataclass(frozen=True)
class SystemOffer:
    """A system, and the options of a plan that open it."""

    name: str
    description: str
    options: Mapping[str, Any]


BENCHMARKS = {name: BenchmarkOffer(**entry) for name, entry in _OFFERS["benchmarks"].items()}


def offered_systems(checker: Checker, settings: Settings) -> dict[str, SystemOffer]:
    """Every system, by id. Those that need a model share the one that the server has loaded."""
    loaded = {"model": checker.scorers.main.pipeline.model, "threads": checker.threads}
    # A threshold that is given holds for every language. Without one, each model has its own profile's.
    given = {"profile": checker.given_profile, "threshold": checker.given_threshold}
    decisions = {name: value for name, value in checker.settings.items() if name not in ("revision", "weights")}
    options: dict[str, dict[str, Any]] = {
        "checker": {"system": "checker", **decisions, **loaded, **given},
        "overlap": {"system": "overlap"},
        "chain": {"method": "chain"},
        "entailment": {"solver": "entailment", **loaded},
        "text-search": {"solver": "text-search"},
        "entailment-kb": {"solver": "entailment", **loaded, "kb": settings.kb},
        "text-search-kb": {"solver": "text-search", "kb": settings.kb},
        "random": {"solver": "random"},
        REMOTE: {"solver": settings.solver_url},
    }
    facts = decisions | {"solver": public_url(settings.solver_url)}
    return {
        system: SystemOffer(name.format(**facts), description.format(**facts), options[system])
        for system, (name, description) in _OFFERS["systems"].items()
    }
