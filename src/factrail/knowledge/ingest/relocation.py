"""Recognising a folder or a file that the knowledge base holds at another path: moved, or checked out again."""

import logging
import os
import posixpath
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from factrail.errors import InputError, one_line
from factrail.knowledge.ingest.fingerprints import Fingerprints, bigrams, dice
from factrail.knowledge.ingest.source_files import Root
from factrail.knowledge.store.sources import StoredSource, find_sources, is_gone, is_within, location_of

_log = logging.getLogger(__name__)

# Shares of the earlier pages' sentences that the new place has.
_HIGH_OVERLAP, _LOW_OVERLAP = 1 / 2, 1 / 3


class Place(NamedTuple):
    """Where some sources were, and those sources by what follows that path in their own."""

    location: str
    sources: dict[str, StoredSource]

    @classmethod
    def at(cls, location: str, sources: list[StoredSource]) -> "Place":
        inside = (source for source in sources if source.path and is_within(source.path, location))
        return cls(location, {source.path[len(location) :]: source for source in inside})

    @property
    def name(self) -> str | None:
        """What its sources' names begin with. A folder that was added as "." has that name."""
        names = Counter(
            f"./{source.name}".removesuffix(rest).removeprefix("./")
            for rest, source in self.pages.items()
            if f"./{source.name}".endswith(rest)
        )
        return next((name for name, _ in names.most_common(1)), None)

    @property
    def pages(self) -> dict[str, StoredSource]:
        return {rest: source for rest, source in self.sources.items() if source.is_held}

    @property
    def is_from_first_release(self) -> bool:
        return all(source.path_from_base is None for source in self.sources.values())

    @property
    def is_gone(self) -> bool:
        return all(is_gone(source.path) for source in self.sources.values())


def named_places(root: Root, name: str, sources: list[StoredSource]) -> list[Place]:
    """The other place that the caller says `root` is, if the knowledge base holds one of that name or path."""
    others = [
        source for source in sources if source.path and source.is_held and not is_within(source.path, root.location)
    ]
    if not (found := find_sources(others, name, by_path=Path(name).is_absolute())):
        return []
    rest, source = found.popitem()
    location = source.path.removesuffix(rest)
    if bool(rest) != root.is_folder or is_within(root.location, location):
        kind = "folder" if rest else "file"
        raise InputError(f"{name} is the {kind} {location}, which {root.given} cannot replace. Choose another name.")
    return [Place.at(location, others)]


def earlier_places(
    root: Root, from_base: str, here: Place, elsewhere: list[StoredSource], fingerprints: Fingerprints
) -> list[Place]:
    """Where `root` was before, the likeliest first. Where that is in doubt, the caller is asked to say.

    There is more than one such place only where 0.1.0 added a folder again after it had moved.
    """
    is_known = 2 * len(here.sources.keys() & root.members) > len(root.members)
    if is_known and not here.is_from_first_release:
        return []
    places = [Place.at(location, elsewhere) for location in sorted(set(_candidates(root, from_base, elsewhere)))]
    if not here.is_from_first_release:
        # Two places that were kept apart, each with its own copy of a page, stay apart.
        places = [place for place in places if place.sources.keys().isdisjoint(here.sources)]
    scored = [(_overlap(root, place, fingerprints), place) for place in places]
    found = [here] if is_known else []
    # By the number of pages shared, so that a subfolder that is alike cannot beat the folder around it.
    for overlap, place in sorted(scored, key=lambda pair: (-pair[0] * len(pair[1].pages), -len(pair[1].location))):
        if found:
            is_double = place.is_from_first_release and overlap > _HIGH_OVERLAP and _is_namesake(root, place)
            is_apart = all(set(each.sources.values()).isdisjoint(place.sources.values()) for each in found)
            found += [place] if is_double and is_apart and (place.is_gone or place.name == root.given) else []
            continue
        is_same = _is_same(root, from_base, place, overlap)
        if is_same is None:
            raise InputError(
                f"{root.given} may or may not be {place.location}, which the knowledge base holds, so nothing was "
                f"changed. If it takes that one's place, add it with --name {place.location}. To keep both, give it "
                "a new name with --name."
            )
        found += [place] if is_same else []
    for place in [] if found else places:
        if root.is_folder and _is_namesake(root, place) and place.is_gone:
            _log.warning(
                "warning: %s has gone, and %s has other content, so the facts of both are current. "
                "To take out the old ones, use kb retract --source.",
                one_line(place.location),
                one_line(root.given),
            )
    return [place for place in found if place is not here]


def _candidates(root: Root, from_base: str, sources: list[StoredSource]) -> Iterator[str]:
    """The places that have the root's name, one of its files' paths, or its path from the knowledge base."""
    own_name, members = posixpath.basename(root.location), set(root.members)
    for source in sources:
        if not source.is_held:
            continue
        if not root.is_folder:
            if source.path.endswith(f"/{own_name}") or root.given == source.name:
                yield source.path
            continue
        location = source.path
        while location := location.rpartition("/")[0]:
            rest = source.path[len(location) :]
            is_alike = location.endswith(f"/{own_name}") or rest in members or source.name == root.given + rest
            if (is_alike or source.path_from_base == from_base + rest) and not is_within(root.location, location):
                yield location


def _overlap(root: Root, place: Place, fingerprints: Fingerprints) -> float:
    """The share of each earlier page's sentences that `root` has, averaged so that one long page cannot decide."""
    pages = place.pages
    digests = {fingerprints.digest(root.given + member) for member in root.members}
    if not (changed := {rest: source for rest, source in pages.items() if source.digest not in digests}):
        return 1
    files = {member: fingerprints.of_file(root.given + member) for member in root.members}
    sentences = set().union(*files.values())
    may_be_edited = _is_namesake(root, place) and place.is_gone
    shares = [1.0] * (len(pages) - len(changed))
    for rest, source in changed.items():
        old = fingerprints.of_source(source)
        by_words = dice(bigrams(old), bigrams(files.get(rest, ()))) if may_be_edited else 0
        shares.append(max(len(old & sentences) / (len(old) or 1), by_words if by_words >= _HIGH_OVERLAP else 0))
    return fmean(shares)


def _is_same(root: Root, from_base: str, place: Place, overlap: float) -> bool | None:
    """None if it cannot be told."""
    is_gone = place.is_gone
    if place.name == root.given and Path(root.given).is_absolute():
        return True  # A symbolic link has been pointed at a new release.
    if any(source.path_from_base == from_base + rest for rest, source in place.sources.items()):
        return True if is_gone or overlap > _LOW_OVERLAP else None  # The knowledge base came along.
    is_namesake = _is_namesake(root, place)
    is_small_part = not (is_gone or is_namesake) and len(place.pages) <= _HIGH_OVERLAP * len(root.members)
    if overlap <= _LOW_OVERLAP or is_small_part:
        return False
    if not is_gone and (repository := _repository(root.location)) and repository == _repository(place.location):
        return False
    if overlap < _HIGH_OVERLAP or (overlap == _HIGH_OVERLAP and not is_gone):
        return None if is_namesake else False
    # Two relative paths from one working folder, such as eu/docs and us/docs, are rarely two checkouts.
    name = place.name or ""
    is_beside = not Path(root.given).is_absolute() and not Path(name).is_absolute()
    is_beside = is_beside and location_of(name) == place.location
    return True if is_gone or (not is_beside and (overlap == 1 or _is_checkout(root, place))) else None


def _is_checkout(root: Root, place: Place) -> bool:
    """Whether more than the last part of their paths shows that `root` is a copy of `place`, not another edition."""
    fits_name = place.name == root.given or root.location.endswith(f"/{place.name}")
    return fits_name or (_is_namesake(root, place) and all(map(_repository, (root.location, place.location))))


def _is_namesake(root: Root, place: Place) -> bool:
    return place.name == root.given or posixpath.basename(place.location) == posixpath.basename(root.location)


def _repository(location: str) -> Path | None:
    """The root of the Git work tree that holds `location`."""
    folders = (Path(location), *Path(location).parents)
    return next((folder for folder in folders if os.path.exists(folder / ".git")), None)  # noqa: PTH110
