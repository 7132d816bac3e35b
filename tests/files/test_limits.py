import gzip

import confined
import pytest


@pytest.fixture(scope="module")
def bomb(tmp_path_factory):
    """Two gigabytes in one line, packed into two megabytes."""
    path = tmp_path_factory.mktemp("bomb") / "bomb.txt.gz"
    path.write_bytes(gzip.compress(b"word " * 2_000_000) * 200)
    return path


@pytest.mark.parametrize(
    "command",
    [
        "check Yes. --evidence-file {bomb}",
        "batch {bomb} --output {folder}/out.jsonl",
        "kb add {folder}/kb {bomb}",
        "evaluate exam {bomb} --solver random",
    ],
)
def test_a_file_past_the_limits_is_refused_in_little_memory(bomb, tmp_path, command):
    result = confined.with_memory(400, *(word.format(bomb=bomb, folder=tmp_path) for word in command.split()))
    (message,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert "the limit of" in message
