import pytest

from factrail import KnowledgeBase


@pytest.fixture
def kb(tmp_path):
    with KnowledgeBase(tmp_path / "kb") as base:
        yield base


@pytest.fixture(params=["embedded", pytest.param("opensearch", marks=pytest.mark.slow)])
def either_kb(request, tmp_path):
    """A base on each kind of index."""
    with KnowledgeBase(tmp_path / "kb") as base:
        if request.param == "opensearch":
            base.use_index(request.getfixturevalue("opensearch"))
        yield base
