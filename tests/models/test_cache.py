import os
import shutil
import signal
import subprocess
import sys

import pytest

from factrail.errors import StorageError
from factrail.models import cache
from factrail.models.load import find_spec, load_nli_model
from factrail.models.protocols import Pair

PAIR = Pair("the dog sat", "the cat sat")

# Judges PAIR. With "pause", it stops halfway through the build until a line arrives.
PROGRAM = f"""
import sys
from factrail.models.load import load_nli_model
from factrail.models.onnx import compiler
from factrail.models.protocols import Pair

def pause(*arguments, calibrate=compiler._calibrate):
    print("paused", flush=True)
    sys.stdin.readline()
    return calibrate(*arguments)

if "pause" in sys.argv:
    compiler._calibrate = pause
print(load_nli_model(sys.argv[1], threads=1).judge([{PAIR!r}]))
"""


@pytest.fixture
def start():
    processes = []

    def start(*arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        processes.append(subprocess.Popen([sys.executable, "-c", PROGRAM, *arguments], text=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


def judge(model):
    return load_nli_model(model, threads=1).judge([PAIR])


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_an_interrupted_build_leaves_a_cache_that_the_next_run_completes(tiny_deberta, model_cache, start, stop):
    model = tiny_deberta()
    builder = start(model, "pause")
    assert builder.stdout.readline() == "paused\n"
    builder.send_signal(stop)
    builder.wait()
    assert not cache.entries()
    after = judge(model)
    assert not list(model_cache.rglob("*.partial"))
    shutil.rmtree(model_cache)
    assert judge(model) == after


def test_two_processes_at_once_share_one_build(tiny_deberta, start):
    model = tiny_deberta()
    first = start(model, "pause")
    assert first.stdout.readline() == "paused\n"
    second = start(model)
    assert "Waiting for another process" in second.stderr.readline()
    expected, _ = first.communicate("\n")
    assert second.communicate() == (expected, "")
    assert expected == f"{judge(model)}\n"


def test_a_build_that_fails_leaves_nothing(model_cache):
    def build(folder):
        (folder / "half").write_text("x")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.build_once(cache.entry_folder("m", "1"), build)
    assert not [path for path in model_cache.rglob("*") if path.name != "models" and path.suffix != ".lock"]


def zero_the_end(path):
    content, modified = path.read_bytes(), path.stat().st_mtime_ns
    path.write_bytes(content[:-64] + bytes(64))
    os.utime(path, ns=(modified + 10**9,) * 2)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("weights.bin", zero_the_end),
        ("token_table.npy", lambda path: os.truncate(path, 500)),
        ("graph.onnx", lambda path: path.unlink()),
        ("manifest.json", lambda path: path.write_text("[1]")),
    ],
)
def test_a_damaged_entry_is_built_again(tiny_deberta, capsys, name, damage):
    model = tiny_deberta()
    before = judge(model)
    damage(find_spec(model).entry / name)
    assert judge(model) == before
    assert "is damaged" in capsys.readouterr().err


def test_a_cache_that_was_copied_without_its_dates_is_used(tiny_deberta, model_cache, tmp_path, monkeypatch, capsys):
    model = tiny_deberta()
    before = judge(model)
    capsys.readouterr()
    shutil.copytree(model_cache, tmp_path / "copy", copy_function=shutil.copyfile)
    monkeypatch.setenv("FACTRAIL_CACHE", str(tmp_path / "copy"))
    assert judge(model) == before
    assert capsys.readouterr().err == ""


def test_a_cache_that_cannot_be_written_names_its_setting(tiny_deberta, model_cache):
    model_cache.write_text("a file")
    with pytest.raises(StorageError, match="FACTRAIL_CACHE"):
        judge(tiny_deberta())
