import importlib
import sys

import pytest

from factrail.errors import MissingExtraError


@pytest.mark.parametrize(
    ("name", "host", "extra"),
    [
        ("langchain", "langchain", "langchain"),
        ("llama_index", "llama_index", "llama-index"),
        ("inspect_ai", "inspect_ai", "inspect"),
        ("nemo", "nemoguardrails", "nemo"),
    ],
)
def test_a_missing_host_gives_the_install_command(monkeypatch, name, host, extra):
    monkeypatch.setitem(sys.modules, host, None)
    monkeypatch.delitem(sys.modules, f"factrail.integrations.{name}", raising=False)
    with pytest.raises(MissingExtraError, match=rf'pip install "factrail\[{extra}\]"'):
        importlib.import_module(f"factrail.integrations.{name}")
