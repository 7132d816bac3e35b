"""Synchronising sources with their files: read what has changed, follow what has moved, and retire what has gone."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from factrail.errors import InputError
from factrail.knowledge.facts import Statement
from factrail.knowledge.ingest.fingerprints import Fingerprints, find_renames
from factrail.knowledge.ingest.relocation import Place, earlier_places, named_places
from factrail.knowledge.ingest.source_files import Root
from factrail.knowledge.store import corrections
from factrail.knowledge.store.sources import StoredSource, find_sources, is_gone, is_within, location_of, stored_sources
from factrail.knowledge.store.transaction import Transaction

_UPWARDS = re.compile(r"^(?:\.\.(?:/|$))+")


class _Page(NamedTuple):
    """A file, and what its source is to become."""

    file: str
    name: str
    path_from_base: str
    source: StoredSource | None
    is_named_outright: bool


@dataclass
class _Plan:
    pages: dict[str, _Page] = field(default_factory=dict)
    """By their locations."""
    vanished: dict[StoredSource, StoredSource] = field(default_factory=dict)
    """Each source whose file has gone, and the same at the place where that file would now be."""


def add_files(transaction: Transaction, roots: list[Root], kb_folder: Path, format: str, name: str | None) -> None:
    """Make the knowledge base say what these files and folders say."""
    sources, fingerprints = stored_sources(transaction.database), Fingerprints(transaction.database, format)
    locations = {root.location for root in roots} | {target for root in roots for target in root.links.values()}
    folders = [root.location for root in roots if root.is_folder]
    by_path = {source.path: source for source in sources if source.path}
    elsewhere = [
        source
        for path, source in by_path.items()
        if path not in locations and not any(is_within(path, folder) for folder in folders)
    ]
    plan = _Plan()
    # Outer folders come first, so that they name the files of the inner ones.
    for root in sorted(roots, key=lambda root: (not root.is_folder, root.is_folder and root.location.count("/"))):
        from_base = _relative(root.location, kb_folder)
        own = sources if root.is_folder else [by_path[root.location]] if root.location in by_path else []
        here = Place.at(root.location, own)
        if name is not None:
            places = named_places(root, name, sources)
        else:
            is_planned = any(is_within(root.location, folder) for folder in folders if folder != root.location)
            places = [] if is_planned else earlier_places(root, from_base, here, elsewhere, fingerprints)
        if taken := {source for place in places for source in place.sources.values()}:
            elsewhere = [source for source in elsewhere if source not in taken]
        # An absolute path given as the name only says which place is meant.
        if name and not (places and Path(name).is_absolute()):
            label, is_renamed = name.rstrip("/"), True
        else:
            label, is_renamed = _label(root, here, places, elsewhere), False
        known = _merge(plan, [here, *places])
        for rest, source in _match_members(plan, root, known, by_path):
            keeps_name = source and rest in here.sources and not is_renamed
            own_name = source.name if source and keeps_name else f"{label}{rest}".removeprefix("./")
            page = _Page(root.given + rest, own_name, from_base + rest, source, False)
            page = plan.pages.get(root.location + rest, page)
            plan.pages[root.location + rest] = page._replace(is_named_outright=not root.is_folder)
    _identify_new_files(plan, sources, elsewhere if name is None else [], fingerprints)
    for location, page in plan.pages.items():
        _update(transaction, location, page, fingerprints)
    for before, source in plan.vanished.items():
        _store_location(transaction, source, before)
        transaction.remove_source(source, before)
    corrections.reapply(transaction)


def add_named(transaction: Transaction, name: str, statements: Iterable[Statement]) -> None:
    """Make `statements` the content of the source that has this name or path, or of a new one."""
    source = find_sources(stored_sources(transaction.database, name), name).get("") or transaction.new_source(name)
    if transaction.replace_source(source, statements):
        transaction.note("updated" if source.has_facts else "added", source)
    corrections.reapply(transaction)


def retract_sources(transaction: Transaction, name: str) -> None:
    """Take out a source, or all those of a folder. One that was named alone stays out when its folder is added."""
    if not (found := find_sources(stored_sources(transaction.database), name)):
        raise InputError(f"No facts were added from {name}. To list the sources, use kb sources.")
    for source in found.values():
        transaction.remove_source(source)
    if "" in found and found[""].has_facts:
        transaction.database.execute("UPDATE sources SET retracted_by = ? WHERE id = ?", (transaction.id, found[""].id))


def _merge(plan: _Plan, places: list[Place]) -> dict[str, StoredSource]:
    """The sources of all these places. Where several have a page, the first one's goes on."""
    known: dict[str, StoredSource] = {}
    for rest, source in (item for place in places for item in place.sources.items()):
        if known.setdefault(rest, source) != source:
            plan.vanished[source] = source
    return known


def _match_members(
    plan: _Plan, root: Root, known: dict[str, StoredSource], by_path: dict[str, StoredSource]
) -> Iterator[tuple[str, StoredSource | None]]:
    """Each file of a root with the source at its path. The sources that are left over have vanished."""
    members = dict.fromkeys(root.members)
    spellings = {member.casefold() for member in members} if known.keys() - members else set()
    for rest in sorted(known.keys() - members):
        # A hidden file, or one of another kind, that was once named outright is still part of its folder.
        if rest.casefold() not in spellings and not is_gone(root.location + rest):
            members[rest] = None
        else:
            plan.vanished.setdefault(known[rest], known[rest]._replace(path=root.location + rest))
    targets = set()
    for rest in members:
        source = known.get(rest)
        if target := root.links.get(rest):
            is_member = is_within(target, root.location) and target[len(root.location) :] in members
            if is_member or target in targets or target in plan.pages:
                plan.vanished |= {source: source} if source else {}
                continue
            targets.add(target)
            source = source or by_path.get(target)
        yield rest, source


def _label(root: Root, here: Place, places: list[Place], elsewhere: list[StoredSource]) -> str:
    """What the names of a root's sources begin with: its name so far, or else its path as it was given."""
    if name := here.name:
        return name
    if places and (name := places[0].name):
        tail = "/" + _UPWARDS.sub("", name).lstrip("/")
        if f"/{root.location}".endswith(tail) or not f"/{places[0].location}".endswith(tail):
            return name
    parts = root.location.split("/")
    names = {source.name for source in elsewhere if source.is_held}
    for label in (root.given, *("/".join(parts[-count:]) for count in range(2, len(parts)))):
        is_taken = root.is_folder and any(is_within(name, label) for name in names)
        if not is_taken and names.isdisjoint(f"{label}{rest}".removeprefix("./") for rest in root.members):
            return label
    return root.location


def _identify_new_files(
    plan: _Plan, sources: list[StoredSource], elsewhere: list[StoredSource], fingerprints: Fingerprints
) -> None:
    """A new file continues the source that was added under its name, or one that it is a renaming of."""
    fileless = {source.name: source for source in sources if not source.path}
    continued = {page.source for page in plan.pages.values()}
    plan.vanished = {before: now for before, now in plan.vanished.items() if before not in continued}
    new = {}
    for location, page in plan.pages.items():
        if namesake := fileless.pop(page.name, None):
            if page.source:
                plan.vanished[namesake] = namesake
            else:
                plan.pages[location] = page._replace(source=namesake)
        elif not page.source:
            new[location] = page.file
    vanished = [source for source in plan.vanished if source.path]
    for location, source in find_renames(new, vanished, elsewhere, fingerprints).items():
        plan.pages[location] = plan.pages[location]._replace(source=source)
        plan.vanished.pop(source, None)


def _update(transaction: Transaction, location: str, page: _Page, fingerprints: Fingerprints) -> None:
    before = page.source or transaction.new_source(page.name, location)
    source = before._replace(name=page.name, path=location, path_from_base=page.path_from_base)
    _store_location(transaction, source, before)
    if source.is_retracted and not page.is_named_outright:
        transaction.note("skipped", source, before)
        return
    digest, has_changed = fingerprints.digest(page.file), False
    if digest != source.digest:
        has_changed = transaction.replace_source(source, fingerprints.statements(page.file))
        # A file that was written to meanwhile keeps no digest, so that it is read again.
        if digest == fingerprints.digest(page.file, afresh=True):
            transaction.database.execute("UPDATE sources SET digest = ? WHERE id = ?", (digest, source.id))
    if has_changed:
        transaction.note("updated" if source.has_facts else "added", source, before)
    elif source.name != before.name:
        transaction.note("renamed", source, before)
    elif source.path != before.path:
        transaction.note("moved", source, before)


def _store_location(transaction: Transaction, source: StoredSource, before: StoredSource) -> None:
    if source != before:
        row = source.name, source.path, source.path_from_base, source.id
        transaction.database.execute("UPDATE sources SET name = ?, path = ?, path_from_base = ? WHERE id = ?", row)


def _relative(location: str, kb_folder: Path) -> str:
    try:
        return Path(os.path.relpath(location, location_of(kb_folder))).as_posix()
    except ValueError:  # They are on two Windows drives.
        return location
