from unittest.mock import MagicMock

from factrail.knowledge.record import Mark
from factrail.knowledge.server_index import ServerIndex


def test_the_mark_is_read_without_a_preference_that_servers_before_2_8_refuse(tmp_path):
    server, record = MagicMock(), MagicMock()
    record.origin.return_value = "origin"
    server.client.get.return_value = {"found": False}
    assert ServerIndex(server, record, tmp_path).mark() == Mark()
    assert "preference" not in server.client.get.call_args.kwargs
