"""The limits that a CI job sets on metrics: `--fail-under` and `--fail-over`."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from factrail.errors import InputError

if TYPE_CHECKING:  # It imports numpy, and the command line reads gates before it needs that.
    from factrail.evaluation.intervals import Estimate

# A mean of exactly the limit can come out a rounding error beyond it.
_ROUNDING = 1e-12


@dataclass(frozen=True, slots=True)
class Gates:
    """The least that some metrics may be, and the most that others may be. It is false if it sets no limit."""

    floors: Mapping[str, float] = field(default_factory=dict)
    ceilings: Mapping[str, float] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.floors or self.ceilings)

    def validate(self, metrics: Collection[str], lower_is_better: Collection[str]) -> None:
        """Refuse gates that make no sense, which can be known before a run starts."""
        for option, name, limit, is_ceiling in self._each():
            if name not in metrics:
                fitting = [each for each in metrics if (each in lower_is_better) == is_ceiling]
                advice = f"Choose from: {', '.join(fitting)}" if fitting else "Use --fail-under with this benchmark"
                raise InputError(f"{option}: there is no metric {name!r}. {advice}.")
            if (name in lower_is_better) != is_ceiling:
                better, other = ("higher", "--fail-under") if is_ceiling else ("lower", "--fail-over")
                raise InputError(f"{option}: a {better} {name} is better. Use {other}.")
            if not 0 <= limit <= 1:
                raise InputError(f"{option}: metrics run from 0 to 1, so write 80% as {name}=0.8 (found {limit:g}).")

    def missed(self, metrics: Mapping[str, "Estimate"]) -> list[str]:
        """A sentence for each gate that `metrics` miss. A gate on an absent metric is an error, never a pass."""
        sentences = []
        for option, name, limit, is_ceiling in self._each():
            if name not in metrics:
                raise InputError(f"{option}: this data and system give no {name}. Gate on another metric.")
            value = metrics[name].value
            if (value - limit if is_ceiling else limit - value) > _ROUNDING:
                sentences.append(f"{name} is {value:.6g}, {'over' if is_ceiling else 'under'} {limit:g}.")
        return sentences

    def _each(self) -> Iterator[tuple[str, str, float, bool]]:
        yield from (("--fail-under", name, limit, False) for name, limit in self.floors.items())
        yield from (("--fail-over", name, limit, True) for name, limit in self.ceilings.items())
