import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.knowledge.facts import Statement
from factrail.knowledge.grammar import read_triples
from factrail.knowledge.ingest.statements import as_statement
from factrail.knowledge.triples import fill, name_key


@pytest.mark.parametrize(
    ("sentence", "ends"),
    [
        ("The parent company of Globex is Acme.", [("Globex", "Acme")]),
        ("Tom Reyl is Priya's manager.", [("Priya", "Tom Reyl")]),
        ("The Head of Sales at Acme is Bo Li.", [("Acme", "Bo Li")]),
        ("The Bank of England is based in London.", [("The Bank of England", "London")]),
        ("The firm that audits Acme is Stone & Daughters.", [("Acme", "Stone & Daughters")]),
        ("The routing service depends on the tide database.", [("The routing service", "the tide database")]),
        ("Ana died in the town of Bury St Edmunds.", [("Ana", "Bury St Edmunds")]),
        ("Don't Look Now was filmed in Washington, D.C.", [("Don't Look Now", "Washington, D.C.")]),
        ("Globex, a Lisbon firm, was founded by Ada Byron in 1990.", [("Globex", "Ada Byron"), ("Globex", "1990")]),
        ("Acme owns 60% of Globex.", [("Acme", "Globex")]),
        ("Acme owns Globex and Initech.", [("Acme", "Globex and Initech"), ("Acme", "Globex"), ("Acme", "Initech")]),
        ("Acme does not own Globex.", []),
        ("Acme owns nothing in Peru.", []),
        ("Not every plant is owned by Acme.", []),
        ("Nothing Sacred was filmed in Boston.", [("Nothing Sacred", "Boston")]),
        ("Does Acme own Globex?", []),
        ("It owns Globex.", []),
    ],
)
def test_a_sentence_gives_its_subject_and_value(sentence, ends):
    assert [(triple.subject, triple.value) for triple in read_triples(Statement(sentence))] == ends


@pytest.mark.parametrize(
    ("relation", "sentence"),
    [
        ("owns", "Acme owns Globex."),
        ("calls", "Acme calls Globex."),
        ("worked at", "Acme worked at Globex."),
        ("reports_to", "Acme reports to Globex."),
        ("foundedBy", "Acme is founded by Globex."),
        ("owner of", "Acme is the owner of Globex."),
        ("parent company", "The parent company of Acme is Globex."),
        ("headquarters", "The headquarters of Acme is Globex."),
        ("The rival of {} is", "The rival of Acme is Globex."),
    ],
)
def test_a_triple_is_put_into_words_and_keeps_its_ends(relation, sentence):
    statement = as_statement(("Acme", relation, "Globex"))
    (triple,) = read_triples(statement)
    assert (statement.text, fill(triple.relation, triple.subject, triple.value) + ".") == (sentence, sentence)
    assert (triple.subject, triple.value) == ("Acme", "Globex")


def test_names_match_however_they_are_written_and_no_further():
    assert name_key("The Café Group Ltd.") == name_key("cafe group")
    assert name_key("U.S.A.") == name_key("USA")
    assert len({name_key(name) for name in ("C", "C++", "C#")}) == 3


WORDS = "the The a of is was Acme Ana's owns who that in by and , 1990 60% not It : CEO born now to ( ) ."


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9))
def test_any_words_give_links_with_both_ends(words):
    for triple in read_triples(Statement(" ".join(words), context="Heading", topic="Topic")):
        assert triple.subject
        assert triple.value
