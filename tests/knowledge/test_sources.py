"""Adding a folder again: moves, renames, deletions, and folders that only look alike."""

import os
import shutil
from pathlib import Path

import pytest

from factrail import InputError, KnowledgeBase, using_encoding
from factrail.knowledge.ingest import readers

PAGES = {
    "fees.md": "# Fees\n\nThe fee is $10 a month. It is due in advance. Cards are accepted.\n",
    "staff/leave.md": "# Leave\n\nStaff get 25 days of leave. Unused days lapse.\n",
    "travel.md": "# Travel\n\nTrains are preferred.\n",
}
DEARER = {"fees.md": PAGES["fees.md"].replace("$10", "$12")}


def write(folder, pages):
    for name, text in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def said(kb):
    return " ".join(fact.text for fact in kb.facts())


def events(change):
    return [(Path(source.name).name, source.event) for source in change.sources]


def names(kb):
    return [source.name for source in kb.sources()]


@pytest.fixture
def docs(kb, tmp_path, monkeypatch):
    """The folder one/docs, which has been added from inside `one`."""
    folder = write(tmp_path / "one" / "docs", PAGES)
    monkeypatch.chdir(folder.parent)
    kb.add("docs")
    return folder


def test_a_folder_is_synchronised_and_a_dry_run_says_how(kb, docs):
    (docs / "travel.md").unlink()
    (docs / "staff/leave.md").rename(docs / "holidays.md")
    write(docs, DEARER | {"new.md": "Lunch is free."})
    before = said(kb), kb.sources(), kb.history()

    preview = kb.add("docs", dry_run=True)
    assert (said(kb), kb.sources(), kb.history()) == before
    change = kb.add("docs")

    expected = [("travel.md", "removed"), ("fees.md", "updated"), ("holidays.md", "renamed"), ("new.md", "added")]
    assert events(preview) == events(change) == events(kb.history()[0]) == expected
    assert (preview.id, [fact.id for fact in preview.added], change.added_count) == (None, [0, 0], 2)
    assert [fact.text for fact in change.ended] == ["The fee is $10 a month.", "Travel", "Trains are preferred."]
    assert names(kb) == ["docs/fees.md", "docs/holidays.md", "docs/new.md"]
    kb.undo()
    assert (said(kb), kb.sources()) == before[:2]
    assert events(kb.add("docs")) == expected


def test_a_page_that_is_renamed_and_edited_keeps_its_ids(kb, docs):
    (docs / "fees.md").unlink()
    write(docs, {"prices.md": DEARER["fees.md"]})
    change = kb.add("docs")
    assert (change.added_count, change.ended_count, change.sources[0].previous_name) == (1, 1, "docs/fees.md")


def test_a_search_cites_a_renamed_page_by_its_new_name(kb, docs):
    assert kb.search("trains")[0].fact.place == "docs/travel.md, line 3"
    (docs / "travel.md").rename(docs / "trips.md")
    assert kb.add("docs/trips.md").id is None
    assert kb.search("trains")[0].fact.place == "docs/trips.md, line 3"


@pytest.mark.parametrize(
    ("relocate", "target", "is_absolute", "name"),
    [
        (shutil.move, "two/docs", True, "docs"),
        (shutil.move, "one/handbook", False, "handbook"),
        (shutil.copytree, "two/docs", False, "docs"),
        (shutil.copytree, "two/docs", True, "docs"),
    ],
)
def test_a_folder_at_another_path_is_the_same_folder(kb, docs, tmp_path, relocate, target, is_absolute, name):
    kb.retract(kb.search("trains", by_meaning=False)[0].fact.id)
    count = kb.count()
    moved = write(relocate(docs, tmp_path / target), DEARER)
    os.chdir(moved.parent)
    change = kb.add(moved if is_absolute else moved.name)
    assert (change.added_count, change.ended_count, kb.count()) == (1, 1, count)
    assert [(source.name, source.path) for source in kb.sources()] == [
        (f"{name}/{page}", str(moved / page)) for page in PAGES
    ]


def test_checkouts_can_take_turns_though_a_page_is_in_another_subfolder(kb, docs, tmp_path):
    other = write(shutil.copytree(docs, tmp_path / "two/docs"), DEARER)
    (other / "staff/leave.md").rename(other / "leave.md")
    for checkout, fee in ((other, "$12"), (docs, "$10"), (other, "$12")):
        kb.add(checkout)
        assert (len(kb.sources()), fee in said(kb), said(kb).count("The fee")) == (3, True, 1)


def test_a_folder_that_borrows_a_page_does_not_replace_the_lender(kb, docs, tmp_path):
    kb.add(write(tmp_path / "wiki", {"leave.md": PAGES["staff/leave.md"], "lunch.md": "Lunch is free."}))
    assert len(kb.sources()) == 5


def test_a_project_that_moves_with_its_base_is_followed_however_its_pages_changed(tmp_path):
    with KnowledgeBase(tmp_path / "one/kb") as kb:
        kb.add(write(tmp_path / "one/docs", PAGES))
    (tmp_path / "one").rename(tmp_path / "two")
    shutil.rmtree(tmp_path / "two/docs")
    with KnowledgeBase(tmp_path / "two/kb") as kb:
        kb.add(write(tmp_path / "two/docs", {"all.md": "Everything is free."}))
        assert said(kb) == "Everything is free."


def test_a_single_file_is_followed_when_it_moves(kb, tmp_path):
    kb.add(write(tmp_path / "one", {"fee.md": "The fee is $10 a month."}) / "fee.md")
    kb.add(write((tmp_path / "one").rename(tmp_path / "two"), {"fee.md": "The fee is $12 a month."}) / "fee.md")
    assert said(kb) == "The fee is $12 a month."


def test_a_link_to_a_new_release_replaces_the_old_one(kb, tmp_path):
    for release in ("Buses are red.", "Trams run late."):
        (tmp_path / "live").unlink(missing_ok=True)
        (tmp_path / "live").symlink_to(write(tmp_path / release[:4], {"page.md": release}))
        kb.add(tmp_path / "live")
    assert said(kb) == "Trams run late."


@pytest.mark.parametrize("first_is_unmounted", [False, True])
def test_another_folder_of_the_same_name_takes_nothing_away(kb, docs, tmp_path, first_is_unmounted):
    if first_is_unmounted:
        docs.rename(tmp_path / "away")
    other = write(tmp_path / "two/docs", {"fees.md": "# Fees\n\nParking is free.", "travel.md": "# Travel\n\nWe fly."})
    os.chdir(other.parent)
    assert kb.add("docs").ended == ()
    assert names(kb) == [*(f"docs/{page}" for page in PAGES), "two/docs/fees.md", "two/docs/travel.md"]
    assert {source.state for source in kb.sources()[:3]} == {"missing" if first_is_unmounted else "current"}
    with pytest.raises(InputError, match=r"could be .*one/docs.* or .*two/docs"):
        kb.retract(source="docs/fees.md")


def test_folders_that_may_be_two_editions_are_not_merged_on_a_guess(kb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kb.add(write(Path("eu/docs"), PAGES))
    for edition in ("us/docs", "next/docs"):
        with pytest.raises(InputError, match=r"may or may not be .*eu/docs.*--name"):
            kb.add(write(Path(edition), PAGES | DEARER))
    assert kb.add("us/docs", name="us").ended == ()
    assert kb.add("eu/docs").sources == kb.add("us/docs").sources == kb.add("us/docs", name="us").sources == ()
    assert kb.add("next/docs", name="eu/docs").ended_count == 1
    assert {name.partition("/")[0] for name in names(kb)} == {"eu", "us"}
    with pytest.raises(InputError, match=r"us is the folder .* Choose another name"):
        kb.add("eu/docs/fees.md", name="us")


@pytest.mark.parametrize("page", ["", "fees.md"])
@pytest.mark.parametrize("first_is_absolute", [False, True])
def test_an_edition_at_an_absolute_path_does_not_replace_another(kb, tmp_path, monkeypatch, first_is_absolute, page):
    monkeypatch.chdir(tmp_path)
    kb.add(write((tmp_path if first_is_absolute else Path()) / "eu/docs", PAGES) / page)
    with pytest.raises(InputError, match=r"may or may not be .*eu/docs.*--name"):
        kb.add(write(tmp_path / "us/docs", PAGES | DEARER) / page)
    assert "$10" in said(kb)


def test_a_second_git_checkout_replaces_the_first(kb, tmp_path):
    for checkout, pages in (("one", PAGES), ("two", PAGES | DEARER)):
        (tmp_path / checkout / ".git").mkdir(parents=True)
        change = kb.add(write(tmp_path / checkout / "docs", pages))
    assert ([fact.text for fact in change.ended], len(kb.sources())) == (["The fee is $10 a month."], 3)


@pytest.mark.parametrize("together", [False, True])
def test_similar_folders_of_one_repository_or_one_command_are_both_kept(kb, tmp_path, together):
    editions = write(tmp_path / "eu/docs", PAGES), write(tmp_path / "us/docs", PAGES | DEARER)
    if not together:
        (tmp_path / ".git").mkdir()
        kb.add(editions[0])
    kb.add(*editions[not together :])
    assert len(kb.sources()) == 6
    shutil.rmtree(tmp_path / ".git", ignore_errors=True)
    kb.add(write(editions[1], {f"new{number}.md": f"Gate {number} is open." for number in range(4)}))
    assert len(kb.sources()) == 10


def test_a_file_is_one_source_however_it_is_reached(kb, docs):
    (docs / "alias.md").symlink_to("fees.md")
    write(docs, {".notes": "Keys are at the desk."})
    kb.add("docs/.notes")
    assert kb.add(docs / "staff", "docs/fees.md", docs, "docs/alias.md").sources == ()
    write(docs, {".notes": "Keys are in the safe."})
    assert events(kb.add(docs.parent)) == [(".notes", "updated")]
    assert names(kb) == ["docs/.notes", *(f"docs/{page}" for page in PAGES)]


@pytest.mark.parametrize("fault", ["bad file", "broken link", "closed folder", "empty", "missing", "bad name"])
def test_a_folder_that_cannot_be_read_whole_changes_nothing(kb, docs, monkeypatch, fault):
    before, scandir = said(kb), os.scandir
    (docs / "travel.md").unlink()

    def refuse(path):
        if path.endswith("staff"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    spoil, message = {
        "bad file": (lambda: (docs / "fees.md").write_bytes(b"Caf\xe9"), r"fees\.md, line 1 is not UTF-8"),
        "broken link": (lambda: (docs / "far.md").symlink_to("/no/drive.md"), r"far\.md does not exist"),
        "closed folder": (lambda: monkeypatch.setattr(os, "scandir", refuse), "staff cannot be read"),
        "empty": (lambda: (shutil.rmtree(docs), docs.mkdir()), "holds no file .* kb retract --source docs"),
        "missing": (lambda: shutil.rmtree(docs), "docs does not exist"),
        "bad name": (lambda: (docs / "caf\udce9.md").write_text("Tea is free."), "must be text in UTF-8"),
    }[fault]
    spoil()
    with pytest.raises(InputError, match=message):
        kb.add("docs")
    assert said(kb) == before


def test_a_retracted_page_stays_out_until_it_is_named(kb, docs):
    kb.retract(source="docs/travel.md")
    (docs / "travel.md").rename(docs / "trips.md")
    assert events(kb.add("docs")) == [("trips.md", "skipped")]
    assert ("Trains" in said(kb), kb.sources()[-1].state) == (False, "retracted")
    assert events(kb.add("docs/trips.md")) == [("trips.md", "added")]


def test_a_folder_is_retracted_whole_even_when_it_has_gone(kb, docs, tmp_path):
    before = said(kb)
    docs.rename(tmp_path / "away")
    kb.retract(source="docs/")
    assert (kb.count(), kb.sources()) == (0, [])
    (tmp_path / "away").rename(docs)
    kb.add("docs")
    assert said(kb) == before


def test_a_text_and_a_file_of_one_name_are_one_source(kb, docs, tmp_path):
    os.chdir(tmp_path)
    kb.add_text("Buses are preferred.", source="docs/travel.md")
    kb.add_text("Lunch costs $5.", source="docs/lunch.md")
    assert "Trains" not in said(kb)
    change = kb.add(write(docs, {"lunch.md": "Lunch is free."}))
    assert [fact.text for fact in change.ended] == ["Buses are preferred.", "Lunch costs $5."]


def test_only_files_whose_bytes_or_options_changed_are_read_again(kb, docs, monkeypatch):
    read, original = [], readers.read_statements
    monkeypatch.setattr(readers, "read_statements", lambda path, kind: read.append(path.name) or original(path, kind))
    times = (docs / "fees.md").stat()
    write(docs, DEARER)
    os.utime(docs / "fees.md", ns=(times.st_atime_ns, times.st_mtime_ns))
    kb.add("docs")
    assert read == ["fees.md"]
    with using_encoding("cp1252"):
        kb.add("docs")
    kb.add("docs", format="sentences")
    assert len(read) == 7
