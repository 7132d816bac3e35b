import asyncio
import json
from types import SimpleNamespace

import pytest

from factrail import Checker, Guard, InputError, ModelError, load_generator
from factrail.guard import review
from factrail.guard.candidates import find_candidates
from factrail.guard.outcome import FALLBACK

POLICY = (
    "Shoes can be returned within 30 days. Return postage from Europe costs €6.50. Refunds are approved by Mara Lind. "
    "Deleted files stay in the bin for 14 days. After that, they cannot be recovered."
)
TRUE, FALSE = "Shoes can be returned within 30 days.", "Return postage from Europe costs €4.50."
RIGHT, INVENTED = "Return postage from Europe costs €6.50.", "Every order comes with a free umbrella."


@pytest.fixture
def guarded(checker):
    return lambda answer, on_fail, evidence=POLICY, **more: Guard(checker, on_fail=on_fail, **more).check(
        answer, evidence
    )


@pytest.fixture
def llm(llm_server):
    return load_generator("openai", "scripted", llm_server.url, cache=False)


@pytest.mark.parametrize(
    ("on_fail", "answer", "text", "action"),
    [
        ("trim", TRUE, TRUE, "none"),
        ("replace", f"{TRUE} {FALSE}", FALLBACK, "replace"),
        ("keep", FALSE, FALSE, "keep"),
        ("mark", f"{FALSE} {TRUE}", f"{FALSE} [unverified] {TRUE}", "mark"),
        ("trim", f"{FALSE} {TRUE}", TRUE, "trim"),
        ("trim", f"Happy to help! {FALSE}", FALLBACK, "replace"),
        (
            "trim",
            "Deleted files stay in the bin for 90 days. After that, they cannot be recovered.",
            FALLBACK,
            "replace",
        ),
        ("repair", f"{TRUE} {FALSE}", f"{TRUE} {RIGHT}", "repair"),
        ("repair", "Refunds are approved by **Tom Reed**.", "Refunds are approved by **Mara Lind**.", "repair"),
        ("repair", f"{FALSE} {INVENTED}", RIGHT, "trim"),
        ("repair", INVENTED, FALLBACK, "replace"),
        ("repair", "We collect in Europe by van.", FALLBACK, "replace"),
        (
            "repair",
            "Deleted files stay in the archive for 14 days.",
            "Deleted files stay in the bin for 14 days.",
            "repair",
        ),
    ],
)
def test_what_the_reader_gets(guarded, on_fail, answer, text, action):
    outcome = guarded(answer, on_fail)
    assert (outcome.text, outcome.action) == (text, action)
    assert (outcome.verdict.answer, bool(outcome)) == (answer, action == "none")


def test_a_row_that_is_judged_in_two_halves_is_trimmed_when_its_second_half_fails(guarded, doubting):
    doubting(umbrella=0.1, Shoes=0.9)
    table = "| Item | Terms |\n|---|---|\n| Shoes | Returnable |"
    long_row = f"| Boots | {'Shoes can be returned and ' * 36}come with an umbrella |"
    outcome = guarded(f"{table}\n{long_row}", "trim")
    assert [claim.passed for claim in outcome.verdict.claims] == [True, True, False]
    assert (outcome.text, outcome.action) == (table, "trim")


def test_a_repair_says_what_it_changed(guarded):
    [repair] = guarded(FALSE, "repair").to_dict()["output"]["repairs"]
    assert (FALSE[repair["start"] : repair["end"]], repair["text"], repair["by"]) == ("4.50", "6.50", "evidence")


def test_two_spellings_of_one_value_are_no_rivals(guarded):
    outcome = guarded("Trials last 60 days.", "repair", "Trials last thirty (30) days. A trial of 30 days is free.")
    assert outcome.text.replace("thirty", "30") == "Trials last 30 days."


@pytest.mark.parametrize(
    ("answer", "evidence", "flagged", "expected"),
    [
        ("Yes, it exits with 1.", "It exits with 7.", ["1"], ["7"]),
        ("Yes, it exits with 1.", "It exits with 7.", ["Yes", "1"], []),
        ("Files go to the old archive at night.", "Files go to the red bin at night.", ["old archive"], ["red bin"]),
        ("Files go to the old archive at night.", "Files go to the red bin at night.", ["archive"], []),
    ],
)
def test_a_candidate_meets_every_flag_and_keeps_unflagged_words(checker, answer, evidence, flagged, expected):
    flags = [SimpleNamespace(start=answer.index(text), end=answer.index(text) + len(text)) for text in flagged]
    [finding] = checker.session(evidence).find(answer)
    candidates = find_candidates(SimpleNamespace(start=0, text=answer, flags=flags), finding)
    assert [repair.text for repair in candidates] == expected


def test_two_equally_good_corrections_change_nothing(guarded):
    outcome = guarded(
        "One of our shops is in Lisbon.", "repair", "One of our shops is in Oslo. One of our shops is in Bern."
    )
    assert (outcome.action, outcome.repairs) == ("replace", ())


@pytest.mark.parametrize(("on_fail", "days"), [("mark", "90 [unverified]"), ("trim", None), ("repair", 30)])
def test_json_stays_json(guarded, on_fail, days):
    outcome = guarded('{"postage": "€6.50", "return_days": 90}', on_fail, {"postage": "€6.50", "return_days": 30})
    assert json.loads(outcome.text) == {"postage": "€6.50", "return_days": days}


def test_a_mark_stays_inside_its_row(guarded):
    table = "| Region | Return postage |\n|---|---|\n| Europe | €4.50 |"
    assert guarded(table, "mark").text.endswith("| Europe | €4.50 [unverified] |")


def test_a_redacted_outcome_quotes_nothing_that_was_withheld(guarded):
    assert "4.50" in json.dumps(guarded(FALSE, "replace").to_dict())
    for on_fail in ("replace", "trim", "repair"):
        assert "4.50" not in json.dumps(guarded(f"{TRUE} {FALSE}", on_fail).to_dict(redact=True))


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (
            '{"1": "Deleted files cannot be recovered after 14 days."}',
            "Deleted files cannot be recovered after 14 days.",
        ),
        ('{"1": "Deleted files are posted to you on a disk."}', FALLBACK),
        ('{"1": "Happy to help!"}', FALLBACK),
        ("I would rather not.", FALLBACK),
    ],
)
def test_an_llms_rewrite_counts_only_if_it_passes(guarded, llm, llm_server, reply, text):
    llm_server.replies(reply)
    assert guarded("Deleted files are printed and archived by our staff.", "repair", llm=llm).text == text
    assert len(llm_server.calls) == 1


@pytest.fixture
def doubting(checker, monkeypatch):
    """The claims that name these words get these scores."""

    def set_scores(**scores):
        real = type(checker.scorers.main.profile).score

        def score(profile, finding):
            return next((s for word, s in scores.items() if word in finding.segment.text), real(profile, finding))

        monkeypatch.setattr(type(checker.scorers.main.profile), "score", score)

    return set_scores


def test_only_doubtful_claims_are_reviewed_in_one_call(guarded, doubting, llm, llm_server):
    doubting(Shoes=0.3, umbrella=0.7, postage=0.95)
    llm_server.replies('Here you are:\n```json\n{"1": "Yes", "2": "no"}\n```')
    outcome = guarded(f"{TRUE} {RIGHT} {INVENTED}", "trim", llm=llm, review=True)
    [call] = llm_server.calls
    assert f'"claims": {json.dumps({"1": TRUE, "2": INVENTED})}' in call.prompt
    assert (outcome.text, outcome.decided_by) == (f"{TRUE} {RIGHT}", "llm")
    assert [claim.get("review") for claim in outcome.to_dict()["claims"]] == [
        {"result": "supported", "checker_score": 0.3},
        None,
        {"result": "rejected", "checker_score": 0.7},
    ]


def test_a_clear_answer_costs_no_call(guarded, llm, llm_server):
    assert guarded(FALSE, "replace", llm=llm, review=True).decided_by == "checker"
    assert llm_server.calls == []


@pytest.mark.parametrize("reply", ["yes", '{"2": "yes"}', '{"1": "not yes"}', '{"1": "no", "1": "yes"}', "{", None])
@pytest.mark.parametrize("score", [0.3, 0.7])
def test_an_unreadable_or_failed_review_fails_the_claim(guarded, doubting, llm, llm_server, reply, score):
    doubting(Shoes=score)
    llm_server.replies(reply or llm_server.fails(401))
    outcome = guarded(TRUE, "repair", llm=llm, review=True)
    assert (outcome.passed, outcome.action, outcome.verdict.claims[0].review.result) == (False, "replace", "error")
    assert "no readable review" in outcome.verdict.warnings[0]


@pytest.mark.parametrize(("threshold", "doubtful"), [(0.5, [0.3, 0.7]), (0.9, [0.7, 0.95])])
def test_the_band_of_doubt_moves_with_the_threshold(threshold, doubtful):
    assert [score for score in (0, 0.1, 0.3, 0.7, 0.95, 1) if review.is_doubtful(score, threshold)] == doubtful


def test_a_failure_of_the_checker_is_raised_even_when_answers_are_kept():
    class Broken:
        name, revision, max_tokens, max_segments, is_multilingual = "broken", "0", 512, 8, False

        def count_tokens(self, item):
            return 1

        def score(self, inputs):
            raise ModelError("Out of memory.")

    with pytest.raises(ModelError):
        asyncio.run(Guard(Checker(Broken()), on_fail="keep").acheck(TRUE, POLICY))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"on_fail": "block"}, "replace, keep"), ({"review": True}, "needs an LLM"), ({"llm": "gpt"}, "load_generator")],
)
def test_wrong_settings_are_named(checker, options, cause):
    with pytest.raises(InputError, match=cause):
        Guard(checker, **options)


def test_the_command_shows_the_output(cli, checker):
    done = cli("check", FALSE, "-e", POLICY, "--on-fail", "repair")
    assert (done.returncode, done.stdout.splitlines()[-2:]) == (1, ["The reader gets (repair):", RIGHT])
    output = json.loads(cli("check", FALSE, "-e", POLICY, "--fallback", "No idea.", "--json").stdout)["output"]
    assert (output["text"], output["action"]) == ("No idea.", "replace")
    assert "need an LLM" in cli("check", FALSE, "-e", POLICY, "--review").stderr
