"""Text that remembers where each of its characters came from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

_ADDED = -1


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Text cut from a source and then tidied or reworded, whose spans still map back to the source."""

    text: str
    origins: Sequence[int]

    @classmethod
    def of(cls, source: str) -> "Excerpt":
        """All of `source`."""
        return cls(source, range(len(source)))

    @classmethod
    def join(cls, parts: Iterable["Excerpt | str"]) -> "Excerpt":
        """The parts in a row. Plain strings are added words, with no place in the source."""
        pieces = [cls(part, [_ADDED] * len(part)) if isinstance(part, str) else part for part in parts]
        if len(pieces) == 1:
            return pieces[0]
        return cls("".join(piece.text for piece in pieces), [*chain.from_iterable(piece.origins for piece in pieces)])

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, cut: slice) -> "Excerpt":
        return Excerpt(self.text[cut], self.origins[cut])

    def strip(self, characters: str | None = None) -> "Excerpt":
        """As `str.strip`."""
        return self[len(self) - len(self.text.lstrip(characters)) :].rstrip(characters)

    def rstrip(self, characters: str | None = None) -> "Excerpt":
        """As `str.rstrip`."""
        return self[: len(self.text.rstrip(characters))]

    def spelled(self, text: str) -> "Excerpt":
        """Other characters for the same stretch of the source, as "é" for an escape."""
        return Excerpt(text, [*[self.origins[0]] * (len(text) - 1), self.origins[-1]][: len(text)])

    def replace(self, pattern: re.Pattern[str], by: Callable[[re.Match[str]], "Excerpt | str"]) -> "Excerpt":
        """Put `by(match)` in the place of each match."""
        parts: list[Excerpt | str] = []
        position = 0
        for match in pattern.finditer(self.text):
            parts += [self[position : match.start()], by(match)]
            position = match.end()
        return Excerpt.join([*parts, self[position:]])

    def remove(self, pattern: re.Pattern[str]) -> "Excerpt":
        """Drop each match, except for the last group of it that matched."""
        return self.replace(pattern, lambda match: self[slice(*match.span(match.lastindex))] if match.lastindex else "")

    def span(self) -> tuple[int, int] | None:
        """The stretch of the source that this came from, or None if it is all added words."""
        places = [origin for origin in self.origins if origin != _ADDED]
        return (min(places), max(places) + 1) if places else None
