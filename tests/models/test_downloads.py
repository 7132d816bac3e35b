import errno
import hashlib
import os
from unittest.mock import Mock

import huggingface_hub
import pytest

from factrail.errors import ModelError, StorageError
from factrail.models import hub

SOURCE = hub.ModelSource("o/m", "a" * 40)
# Each file's content, and the name that the hub gives it. The first is what `git hash-object` prints.
PUBLISHED = {
    "config.json": (b"{}", "9e26dfeeb6e641a33dae4961196235bdb965b21b"),
    "model.safetensors": (b"weights", hashlib.sha256(b"weights").hexdigest()),
}


@pytest.fixture
def downloads(tmp_path, model_cache, monkeypatch):
    """Stands in for the client, with its cache's layout. Lists the files that it has downloaded."""
    names = []

    def snapshot_download(*_, allow_patterns, force_download, **__):
        for name, (content, checksum) in PUBLISHED.items():
            link = tmp_path / name
            if name in allow_patterns and (force_download or not link.exists()):
                names.append(name)
                (tmp_path / checksum).write_bytes(content)
                link.unlink(missing_ok=True)
                link.symlink_to(checksum)
        return tmp_path

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    return names


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_file_that_is_damaged_in_the_hubs_cache_is_downloaded_again(downloads, capsys, name):
    path = hub.fetch(SOURCE) / name
    assert capsys.readouterr().err == ""
    path.write_bytes(bytes(path.stat().st_size))
    os.utime(path, (1, 1))
    for _ in range(2):
        assert (hub.fetch(SOURCE) / name).read_bytes() == PUBLISHED[name][0]
    assert downloads == [*PUBLISHED, name]
    assert capsys.readouterr().err == f"warning: {path} is damaged, so it is being downloaded again.\n"


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (OSError(errno.ENOSPC, "full"), "No space left"),
        (OSError(errno.EROFS, "read-only"), "Read-only"),
        (RuntimeError("Data processing error: IO Error: No space left on device (os error 28)"), "No space left"),
    ],
)
def test_a_disk_that_takes_no_download_is_not_blamed_on_the_network(model_cache, monkeypatch, error, cause):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(huggingface_hub, "snapshot_download", fail)
    with pytest.raises(StorageError, match=f"^Cannot download o/m to .*{cause}.*HF_HOME"):
        hub.fetch(SOURCE)


def test_a_failed_download_is_one_line_that_says_what_to_do(model_cache, monkeypatch):
    def fail(*_, **__):
        raise ConnectionError("no route\nmany more lines")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)
    with pytest.raises(ModelError, match=r"^o/m could not be fetched .*\(no route\).*models pull` beforehand\.$"):
        hub.resolve("o/m")


def test_a_gated_model_is_refused_with_the_hubs_reason(model_cache, monkeypatch):
    reason = "Your request to access model o/m is awaiting a review."
    gated = huggingface_hub.errors.GatedRepoError(
        f"403 Client Error.\n\nCannot access gated repo.\n{reason}", response=Mock(headers={}), server_message=reason
    )
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", Mock(side_effect=gated))
    with pytest.raises(ModelError, match=r"^o/m is a gated model.*awaiting a review.*HF_TOKEN"):
        hub.resolve("o/m")
