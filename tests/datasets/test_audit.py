import pytest

from factrail.datasets.audit import audit_file
from factrail.datasets.probes.heuristics import HEURISTICS, fitted_as_published, fitted_heuristics
from factrail.errors import InputError
from factrail.files.row_output import write_rows

PREMISE, PARSE = "If Ann didn't run, Bo won.", "( ( If ( Ann ( ( did n't ) run ) ) ) ( , ( ( Bo won ) . ) ) )"


@pytest.mark.parametrize(
    ("hypothesis", "count"),
    [("Ann didn't run.", 3), ("Run, Bo!", 2), ("Ann won.", 1), ("Ann lost.", 0), ("o won", 0), ("...", 0)],
)
def test_heuristics_ignore_case_and_punctuation_and_match_whole_words(hypothesis, count):
    assert fitted_heuristics(PREMISE, hypothesis, PARSE) == list(HEURISTICS[:count])


@pytest.mark.parametrize(
    ("hypothesis", "fitted"),
    [("Bo won.", HEURISTICS), ("Ann didn't run.", ()), ("won. Bo", HEURISTICS[:1]), ("o won", ("subsequence",))],
)
def test_hans_own_scripts_keep_punctuation_and_match_substrings(hypothesis, fitted):
    assert fitted_as_published(PREMISE, hypothesis, PARSE) == list(fitted)


def test_mnli_dev_has_both_counts(data):
    found = audit_file(data / "formats/mnli_dev_taxinli.jsonl").heuristics["lexical_overlap"]
    assert (sum(found.labels.values()), sum(found.labels_by_hans_scripts.values())) == (174, 45)


def pairs(tmp_path, *rows):
    write_rows(tmp_path / "pairs.jsonl", [{"sentence1": PREMISE, **row} for row in rows])
    return tmp_path / "pairs.jsonl"


def test_pairs_are_counted_by_label_and_the_contradicting_listed(tmp_path):
    audit = audit_file(
        pairs(
            tmp_path,
            {"pairID": "a", "sentence2": "Bo won.", "gold_label": "neutral", "sentence1_binary_parse": PARSE},
            {"pairID": "b", "sentence2": "Bo won.", "gold_label": "entailment"},
            {"pairID": "c", "sentence2": "Bo won.", "gold_label": "-"},
            {"pairID": "d", "sentence2": "Ann won.", "gold_label": "contradiction", "heuristic": "subsequence"},
        )
    )
    assert (audit.pairs, audit.without_label, audit.without_parse, audit.skipped) == (3, 1, 2, [])
    assert audit.heuristics["lexical_overlap"].labels == {"neutral": 1, "entailment": 1, "contradiction": 1}
    assert [[pair.id for pair in found.contradicting] for found in audit.heuristics.values()] == [
        ["a", "d"],
        ["a"],
        ["a"],
    ]
    assert [pair.id for pair in audit.misfiled] == ["d"]


@pytest.mark.parametrize("parse", ["( Bo won", "Bo won )"])
def test_a_broken_parse_is_named_with_its_row(tmp_path, parse):
    with pytest.raises(InputError, match=r"pairs\.jsonl, .* 1: the premise's parse"):
        audit_file(pairs(tmp_path, {"sentence2": "Bo", "gold_label": "neutral", "sentence1_binary_parse": parse}))


def test_every_pair_of_hans_fits_the_heuristic_that_it_is_filed_under(data):
    audit = audit_file(data / "hans/heuristics_evaluation_set.txt")
    assert audit.misfiled == []
    assert [sum(found.labels.values()) for found in audit.heuristics.values()] == [30_000, 20_000, 11_000]
