from unittest.mock import MagicMock

from factrail.knowledge.index.opensearch import OpenSearchIndex
from factrail.knowledge.store.reader import Watermark


def test_the_mark_is_read_without_a_preference_that_servers_before_2_8_refuse(tmp_path):
    server, store = MagicMock(), MagicMock()
    store.origin.return_value = "origin"
    server.client.get.return_value = {"found": False}
    assert OpenSearchIndex(server, store, tmp_path).mark() == Watermark()
    assert "preference" not in server.client.get.call_args.kwargs
