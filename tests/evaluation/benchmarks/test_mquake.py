import json
from unittest.mock import Mock

import pytest

from factrail import InputError, compare_runs, load_report
from factrail.evaluation.benchmarks import mquake
from factrail.evaluation.editing.editors import Edit
from factrail.evaluation.runner import evaluate
from factrail.evaluation.types import Plan

RELATIONS = {"author": ("The author of {} is", "Who wrote {}?"), "born": ("{} was born in", "Where was {} born?")}


def case(number, old, new, edited):
    """A question of two hops, along three names before and three after the edits."""

    def triples(names):
        return [[names[hop], relation, names[hop + 1]] for hop, relation in enumerate(RELATIONS)]

    def hops(names):
        return [
            {
                "cloze": RELATIONS[relation][0].format(subject),
                "question": RELATIONS[relation][1].format(subject),
                "answer": value,
            }
            for subject, relation, value in triples(names)
        ]

    edits = [triples(new)[hop] for hop in edited]
    rewrites = [
        {
            "subject": subject,
            "prompt": RELATIONS[relation][0],
            "target_new": {"str": value},
            "target_true": {"str": old[hop + 1]},
        }
        for hop, (subject, relation, value) in zip(edited, edits, strict=True)
    ]
    wordings = ["Where was the author of {} born?", "What is the birthplace of the author of {}?", "Tell me about {}."]
    return {
        "case_id": number,
        "requested_rewrite": rewrites,
        "questions": [wording.format(old[0]) for wording in wordings],
        "answer": old[2],
        "new_answer": new[2],
        "new_answer_alias": [f"{new[2]} City"],
        "single_hops": hops(old),
        "new_single_hops": hops(new),
        "orig": {"triples": triples(old), "new_triples": triples(new), "edit_triples": edits},
    }


@pytest.fixture
def file(tmp_path):
    """The first case needs only edits, the second a hop that is none, and the third is spoiled by the first."""
    cases = [
        case(1, ["Grey Tide", "Ana Ruiz", "Lima"], ["Grey Tide", "Tom Reyl", "Oslo"], [0, 1]),
        case(2, ["Red Sky", "Bo Li", "Xian"], ["Red Sky", "Mia Lund", "Malmo"], [0]),
        case(3, ["Blue Moor", "Jo Park", "Seoul"], ["Blue Moor", "Tom Reyl", "Ghent"], [0]),
    ]
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    return tmp_path / "cases.json"


def figures(report):
    return {name: round(estimate.value * 9) for name, estimate in report.metrics.items()}


@pytest.mark.parametrize("facts_as", ["triples", "sentences"])
def test_the_chain_is_right_abstains_or_follows_another_case_s_edit(cli, file, facts_as):
    result = cli("evaluate", "mquake", file, "--facts-as", facts_as, "--json")
    report = json.loads(result.stdout)
    ninths = {name: round(metric["value"] * 9) for name, metric in report["metrics"].items()}
    assert ninths == {
        "accuracy": 3,
        "question_accuracy": 2,
        "wrong_rate": 2,
        "abstention_rate": 5,
        "whole_chain_accuracy": 3,
        "edit_accuracy": 9,
        "instance_accuracy": 3,
    }
    assert (report["spoiled"], report["breakdowns"]["edits"]["2"]["n"]) == (["3"], 1)


def test_an_editor_sees_only_sorted_edits_and_the_text_of_questions(file):
    seen = []

    class Spy:
        def __init__(self, edits):
            seen.append(edits)

        def answer(self, question):
            seen.append(question)
            return " oslo city. "

    options = {"edited": 1, "facts_as": "sentences", "probes": False}
    report = evaluate("mquake", file, method=Spy, **options)

    assert [Edit("The author of Grey Tide is Tom Reyl."), Edit("Tom Reyl was born in Oslo.")] in seen
    assert [type(each) for each in seen] == [list, str, str, str] * 3
    assert figures(report) == {"accuracy": 3, "question_accuracy": 3, "wrong_rate": 6, "abstention_rate": 0}
    assert report.details["spoiled"] == []


def test_a_sample_keeps_every_edit_in_memory_and_distractors_spare_the_chains(file):
    memories = []

    class Silent:
        __init__ = memories.append

        def answer(self, question):
            return None

    assert evaluate("mquake", file, method=Silent, num_samples=1).n == 1
    evaluate("mquake", file, method=Silent, distractors=2)
    assert len(memories[0]) == 4
    assert not any("Mia Lund was born" in edit.sentence for edit in memories[1])


def test_a_model_editor_is_prompted_in_each_of_the_paper_s_ways(file):
    class Model:
        def __init__(self, edits):
            self.targets = {edit.prompt.format(edit.subject): edit.target for edit in edits}

        def complete(self, prompt):
            if prompt.endswith("Thoughts:"):
                return " It is by Mia Lund. She was born in Malmo.\nAnswer: Malmo\n\nQuestion: Why?"
            return f" {self.targets[prompt]}, they say" if prompt in self.targets else " Lima\nQ: Why? A: Oslo"

    found = figures(evaluate("mquake", file, method=Model))
    assert [found[f"{name}accuracy"] for name in ("", "chain_of_thought_", "whole_chain_", "edit_", "instance_")] == [
        0,
        3,
        3,
        9,
        0,
    ]


def test_an_editor_that_fails_gives_errors_and_no_credit(file):
    class Broken:
        def __init__(self, edits):
            pass

        def answer(self, question):
            return "Oslo" if "Grey" in question else 7

    report = evaluate("mquake", file, method=Broken, probes=False)
    assert (report.errors, figures(report)["accuracy"], figures(report)["wrong_rate"]) == (2, 3, 6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--edited", "0"], "--edited takes"),
        (["--edited", "1,none"], "--edited takes"),
        (["--method", "mello"], "needs an LLM"),
        (["--method", "base"], "--llm must be"),
        (["--method", "rome"], "--method takes"),
    ],
)
def test_bad_options_are_named(cli, file, arguments, message):
    result = cli("evaluate", "mquake", file, *arguments)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_a_broken_case_is_named(file):
    cases = json.loads(file.read_text())
    del cases[1]["requested_rewrite"][0]["target_new"]
    file.write_text(json.dumps(cases))
    with pytest.raises(InputError, match=r"2 is not a case of MQuAKE: it lacks 'target_new'"):
        evaluate("mquake", file)


def read(plan):
    return mquake.read(mquake.BENCHMARK.with_defaults(plan))


def test_998_cases_of_the_first_release_are_spoiled(data):
    items = read(Plan("mquake", [data / "mquake" / "MQuAKE-CF-3k.json"])).items
    assert sum(item.groups["spoiled"] == "yes" for item in items) == 998


def test_the_unedited_base_is_scored_on_the_old_and_extended_answers(data):
    (item,) = read(Plan("mquake", [data / "mquake" / "MQuAKE-T-case1.json"], {"method": "base"})).items
    assert {"Bill de Blasio", "Ed Koch"} <= set(item.expected["answers"]) - {"Eric Adams"}


def test_a_run_parses_its_file_once_and_builds_each_memory_once(file, monkeypatch):
    spies = {name: Mock(wraps=getattr(mquake, name)) for name in ("read_cases", "edits_of")}
    for name, spy in spies.items():
        monkeypatch.setattr(mquake, name, spy)
    evaluate("mquake", file, probes=False)
    assert [spy.call_count for spy in spies.values()] == [1, 1]


def test_a_mistyped_keyword_is_refused_and_not_ignored(file):
    with pytest.raises(InputError, match="--edits does not apply"):
        evaluate("mquake", file, edits=1)


def test_every_stored_hop_is_an_edit(file):
    results = evaluate("mquake", file, probes=False).results
    hops = [hop for result in results for answer in result.output["answers"] for hop in answer["hops"]]
    assert {hop["origin"] for hop in hops} == {"edit"}


@pytest.fixture
def many(tmp_path):
    """Thirty cases, and an editor that abstains."""
    cases = [case(n, [f"Book {n}", "Al", "Lima"], [f"Book {n}", f"Bo {n % 9}", f"City {n}"], [0, 1]) for n in range(30)]
    (tmp_path / "many.json").write_text(json.dumps(cases))
    (tmp_path / "silent.py").write_text("class Editor(list):\n    def answer(self, question):\n        return None\n")
    return tmp_path / "many.json", f"{tmp_path}/silent.py:Editor"


def test_runs_with_memories_of_other_sizes_ask_and_pair_the_same_cases(many):
    file, method = many
    runs = [evaluate("mquake", file, method=method, edited=size, num_samples=10).run.id for size in (1, "all")]
    assert compare_runs(*runs).n == 10


def test_a_report_has_every_option_and_defaults_do_not_stop_a_resume(many, cli):
    file, method = many
    report = evaluate("mquake", file, method=method, edited=2)
    assert report.to_dict()["options"] == {"edited": "2", "facts_as": "triples", "distractors": 0, "probes": True}
    again = ["evaluate", "mquake", file, "--method", method, "--resume", report.run.id, "--edited"]
    assert "edited 2, facts_as triples" in cli(*again, 2).stdout
    assert "started with edited '2'" in cli(*again, 3).stderr


def test_several_sizes_of_memory_are_one_command(many, cli):
    file, method = many
    command = ["evaluate", "mquake", file, "--method", method, "--edited", "1,10,all", "--name", "mute"]
    done = cli(*command, "--fail-under", "accuracy=0.5")
    assert [f"| mute (edited {size}) |" in done.stdout for size in (1, 10, "all")] == [True] * 3
    assert (done.returncode, done.stderr.count("Gate missed")) == (1, 3)
    assert [run["options"]["edited"] for run in json.loads(cli(*command, "--json").stdout)["runs"]] == [
        "1",
        "10",
        "all",
    ]


def test_predictions_are_scored_and_may_not_guess_more_than_once_a_question(file, write_rows, cli):
    rows = [{"case_id": 1, "answers": [None, "oslo", "Lima"]}, {"case_id": 2, "answers": "Malmo"}]
    cli("evaluate", "mquake", file, "--predictions", write_rows([*rows, {"case_id": 3, "answers": ""}]))
    assert figures(load_report("latest")) == {
        "accuracy": 6,
        "question_accuracy": 4,
        "wrong_rate": 1,
        "abstention_rate": 4,
    }
    with pytest.raises(InputError, match="id 3: It has 4 answers"):
        evaluate("mquake", file, predictions=write_rows([*rows, {"case_id": 3, "answers": list("abcd")}]))
