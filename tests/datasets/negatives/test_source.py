from factrail.datasets.negatives.source import read_source


def test_each_known_value_of_a_record_becomes_a_line_under_its_owners():
    record = {"name": "Lido", "owner": None, "rooms": [{"name": "Twin", "beds": 2}]}
    source = read_source("It has 2 beds.", ["Open daily.", record], None)
    assert source.evidence.splitlines() == [
        "Open daily.",
        "Lido name: Lido",
        "Lido rooms Twin name: Twin",
        "Lido rooms Twin beds: 2",
    ]
    assert [field.value.text for field in source.fields] == ["Lido", "Twin", "2"]
