from prometheus_client.parser import text_string_to_metric_families


def test_metrics_count_requests_and_verdicts_under_labels_that_no_request_chooses(client):
    client.post("/v1/check", json={"answer": "Oslo is big.", "evidence": ""})
    client.post("/v1/check", json={})
    client.request("PRIVATE", "/v1/private")
    text = client.get("/metrics").text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["factrail_requests_total", "/v1/check", "200"] == 1
    assert samples["factrail_requests_total", "/v1/check", "422"] == 1
    assert samples["factrail_requests_total", "other", "404"] == 1
    assert samples["factrail_request_seconds_count", "/v1/check"] == 1
    assert samples["factrail_verdicts_total", "unsupported"] == 1
    assert samples["factrail_pending",] == 0
    assert "private" not in text.lower()
