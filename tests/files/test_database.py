import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from factrail.errors import StorageError
from factrail.files.database import Database, _uri

FIRST = "-- Version 1\nCREATE TABLE notes (text);\n"
SECOND = FIRST + "-- Version 2\nALTER TABLE notes ADD size; UPDATE notes SET size = length(text); -- In characters."


def opened(path, schema):
    return closing(Database(path, "the notes", "use others", schema))


def notes(path, schema):
    with opened(path, schema) as database, database.reading() as connection:
        return connection.execute("SELECT * FROM notes").fetchall()


@pytest.fixture
def path(tmp_path):
    with opened(tmp_path / "notes.sqlite", FIRST) as database, database.writing() as connection:
        connection.execute("INSERT INTO notes VALUES ('tide')")
    return tmp_path / "notes.sqlite"


def test_an_older_file_is_migrated_once(path):
    assert notes(path, SECOND) == notes(path, SECOND) == [("tide", 4)]


def test_a_migration_that_fails_leaves_the_older_file_whole(path):
    with pytest.raises(StorageError):
        notes(path, SECOND + "\n-- Version 3\nDROP TABLE absent;")
    assert notes(path, FIRST) == [("tide",)]


def test_a_file_that_is_upgraded_while_it_is_open_is_not_written_in_the_old_way(path):
    with opened(path, FIRST) as older:
        notes(path, SECOND)
        with pytest.raises(StorageError, match="newer factrail"), older.writing():
            pytest.fail("a write began")


def test_another_program_s_database_is_left_alone(tmp_path):
    path = tmp_path / "notes.sqlite"
    with closing(sqlite3.connect(path)) as theirs:
        theirs.execute("CREATE TABLE orders (id)")
    before = path.read_bytes()
    with pytest.raises(StorageError, match="not a file of factrail's"):
        notes(path, FIRST)
    assert path.read_bytes() == before


def test_a_path_on_a_windows_share_is_one_that_sqlite_takes(path):
    # Elsewhere, two slashes at the start of a path are one, so the "server" can be the first folder.
    uri = _uri(PureWindowsPath("//" + path.as_posix().lstrip("/")))
    with closing(sqlite3.connect(uri, uri=True)) as connection:
        assert connection.execute("SELECT * FROM notes").fetchall() == [("tide",)]
