import re

import pytest

from factrail.datasets.probes import generate_probes, list_subcases, read_vocabulary
from factrail.datasets.probes.grammar import read_templates
from factrail.datasets.probes.heuristics import fitted_heuristics
from factrail.datasets.probes.vocabulary import bundled_domains
from factrail.errors import InputError


@pytest.fixture(scope="module")
def probes():
    return generate_probes(2400, seed=5)


def test_every_template_of_every_subcase_is_used_and_labels_are_balanced(probes):
    assert len(list_subcases()) == 30
    assert len({probe.template for probe in probes}) == sum(map(len, read_templates()["subcases"].values()))
    assert sum(probe.label == "entailment" for probe in probes) == 1200
    assert len({probe.id for probe in probes}) == len({probe.premise for probe in probes}) == 2400


def test_each_pair_fits_its_own_heuristic_and_no_narrower_one(probes):
    for probe in probes:
        narrowest = fitted_heuristics(probe.premise, probe.hypothesis, probe.premise_tree.binary())[-1]
        # A noun with its reduced relative clause is a subtree, in HANS too.
        assert narrowest == ("constituent" if probe.subcase == "sn_past_participle" else probe.heuristic), probe


def test_parses_spell_their_sentences_and_branch_in_two(probes):
    for row in (probe.to_row() for probe in probes[:300]):
        for side in ("sentence1", "sentence2"):
            words, binary = row[side].split(), row[f"{side}_binary_parse"].split()
            assert [token for token in binary if token not in "()"] == words
            assert binary.count("(") == binary.count(")") == len(words) - 1
            assert re.findall(r" ([^\s()]+)\)", row[f"{side}_parse"]) == words


def test_passives_agree_with_their_subjects():
    parses = " ".join(probe.premise_tree.labelled() for probe in generate_probes(200, subcases=["le_passive"]))
    assert set(re.findall(r"\((NN\w?) [^()]+\)\) \(VP \(VBD (was|were)\)", parses)) == {
        ("NN", "was"),
        ("NNP", "was"),
        ("NNS", "were"),
    }


@pytest.mark.parametrize(
    ("subcase", "premise", "hypothesis", "label"),
    [
        ("ln_passive", r"(\w+) was sued by (\w+)\.", r"\1 sued \2.", "non-entailment"),
        ("le_passive", r"(\w+) was sued by (\w+)\.", r"\2 sued \1.", "entailment"),
        ("ln_subject/object_swap", r"(\w+) sued (\w+)\.", r"\2 sued \1.", "non-entailment"),
    ],
)
def test_the_label_follows_from_who_did_what(subcase, premise, hypothesis, label):
    words = {"name": ["Ann", "Bo", "Cy", "Di", "Ed"], "transitive": ["sued"]}
    plain = [p for p in generate_probes(300, subcases=[subcase], vocabulary=words) if re.fullmatch(premise, p.premise)]
    assert plain
    assert all((p.hypothesis, p.label) == (re.sub(premise, hypothesis, p.premise), label) for p in plain)


def test_no_word_both_asserts_and_withholds_a_clause():
    for words in bundled_domains().values():
        assert not set(words["factual"]) & {*words["conditional"], *words["noncommittal"]}
        assert not set(words["certain_adverb"]) & set(words["uncertain_adverb"])
        assert not set(words.get("factive", ())) & set(words.get("nonfactive", ()))


def test_a_seed_repeats_and_another_differs():
    assert generate_probes(60, seed=1) == generate_probes(60, seed=1) != generate_probes(60, seed=2)


def test_splits_share_no_premise_even_with_few_words_and_other_seeds():
    options = {"subcases": ["se_understood_object"], "vocabulary": {"noun": ["cat"], "droppable": ["ate the fish"]}}
    train = {probe.premise for probe in generate_probes(150, seed=1, **options)}
    assert train.isdisjoint(probe.premise for probe in generate_probes(150, seed=2, split="evaluation", **options))


def test_the_subcases_are_those_of_hans_and_no_premise_is(probes, data):
    rows = [line.split("\t") for line in (data / "hans/heuristics_evaluation_set.txt").read_text().splitlines()]
    assert list(probes[0].to_row()) == rows[0]
    assert {(p.label, p.heuristic, p.subcase) for p in probes} == {(row[0], row[8], row[9]) for row in rows[1:]}
    assert {row[5] for row in rows}.isdisjoint(probe.to_row()["sentence1"] for probe in probes)


def test_a_users_nouns_replace_ours_and_take_their_plurals(tmp_path):
    path = tmp_path / "words.toml"
    path.write_text('noun = ["fox", "pony", "mouse|mice", "barn owl"]\nadjective = ["rose\\u0301"]')
    probes = generate_probes(300, vocabulary=read_vocabulary(path), subcases=["ln_passive"])
    subjects = {re.match(r"\(ROOT \(S \(NP.*?(\w+)\)\) \(VP", p.hypothesis_tree.labelled())[1] for p in probes}
    assert subjects == {"fox", "foxes", "pony", "ponies", "mouse", "mice", "owl", "owls"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("w.toml", 'nouns = ["a"]', "unknown word class 'nouns'"),
        ("w.toml", 'noun = "cat"', "must be a list"),
        ("w.toml", "noun = [", "not TOML"),
        ("w.json", '{"noun": ["cat (big)"]}', "no brackets"),
        ("w.json", '{"action": ["ran"]}', "needs an object"),
        ("w.json", "[1]", "must map word classes"),
    ],
)
def test_a_bad_vocabulary_is_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_vocabulary(tmp_path / name)


def test_too_few_words_is_an_error_that_names_the_class():
    with pytest.raises(InputError, match=r"ran out of: .*noun"):
        generate_probes(5, vocabulary={"noun": ["cat"]}, subcases=["ln_conjunction"])
