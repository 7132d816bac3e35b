import runpy
import sys
from functools import partial

import pytest

from factrail.fingerprints import fingerprint_of
from factrail.user_code import load_callable


class First:
    pass


class Second:
    pass


def test_a_class_is_known_by_its_own_source():
    assert fingerprint_of(First) == fingerprint_of(First()) != fingerprint_of(Second)


FILES = {
    "my_checker.py": """
from functools import cache
from my_words import limit

MARGIN = 1

@cache
def shifted(score):
    return score + MARGIN + 2

class Scorer:
    def score(self):
        from my_tools.late import bonus
        return bonus + 3

def check(answer, evidence):
    return shifted(limit()) + Scorer().score()

answer = 7
""",
    "my_words.py": "import my_limits\n\ndef limit():\n    return my_limits.LIMIT\n",
    "my_limits.py": "LIMIT = 4\n",
    "my_tools/__init__.py": "",
    "my_tools/late.py": "from .deep import bonus\n",
    "my_tools/deep.py": "bonus = 5\n",
    "my_notes.py": "UNUSED = 6\n",
}


@pytest.fixture
def change(tmp_path, monkeypatch):
    """Write the files, and give a function that changes the one digit."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    (tmp_path / "my_tools").mkdir()

    def write(digit="9"):
        for name, code in FILES.items():
            (tmp_path / name).write_text(code.replace(digit, "99"))

    write()
    yield write
    for name in [name for name in sys.modules if name.startswith("my_")]:
        del sys.modules[name]


WAYS = {
    "file": lambda: load_callable("my_checker.py:check")[1],
    "module": lambda: load_callable("my_checker:check")[1],
    "object": lambda: fingerprint_of(runpy.run_path("my_checker.py")["check"]),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("digit", "files"),
    [*((digit, ["my_checker.py"]) for digit in "123"), ("4", ["my_limits.py"]), ("5", ["deep.py"]), ("6", [])],
)
def test_the_fingerprint_names_the_file_in_which_called_code_changed(change, way, digit, files):
    before = WAYS[way]()
    change(digit)
    after = WAYS[way]()
    assert [name for name in before if before[name] != after[name]] == files


def test_a_script_may_change_the_call_that_evaluates_its_function(change):
    before = WAYS["object"]()
    change("7")
    assert WAYS["object"]() == before


def test_a_partial_function_is_known_by_its_arguments():
    def check(answer, evidence, floor):
        return len(answer) > floor

    assert fingerprint_of(partial(check, floor=1)) != fingerprint_of(partial(check, floor=2))
