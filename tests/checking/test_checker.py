import asyncio
import dataclasses
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest

import factrail
from factrail import Checker, InputError, LimitError, ModelError, Passage
from factrail.models.load import load_nli_model

FERRY = "The ferry leaves Dover at 14:00 and carries 1,987 passengers. Dogs are not allowed on deck."
FILLER = [
    f"The {animal} enclosure was repainted in {colour}."
    for animal in ("otter", "lynx", "heron", "bison", "gecko")
    for colour in ("green", "grey", "ochre", "teal", "white")
]


def flagged(verdict):
    return [flag.text for claim in verdict.claims for flag in claim.flags]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("The ferry departs from Dover at 2 pm.", "supported"),
        ("The ferry holds about 2,000 people.", "supported"),
        ("Dogs are allowed on deck.", "contradicted"),
        ("The ferry has a cinema.", "unsupported"),
        ("I could not find that.", "no_claims"),
    ],
)
def test_each_status(checker, answer, status):
    assert checker.check(answer, FERRY).status == status


def test_the_verdict_has_the_documented_shape():
    verdict = json.loads(json.dumps(factrail.check("🙂 The ferry carries 1,897 passengers.", FERRY).to_dict()))
    assert list(verdict) == ["status", "passed", "score", "threshold", "model", "warnings", "claims"]
    [claim] = verdict["claims"]
    assert claim["flags"] == [{"start": 20, "end": 25, "text": "1,897", "reason": "the evidence says 1,987"}]
    assert claim["citations"][0] == {"passage": 0, "source": None, "start": 0, "end": 61, "text": FERRY[:61]}
    assert claim["if_failed"] == {"status": "contradicted", "flags": claim["flags"]}


def test_results_are_frozen(checker):
    with pytest.raises(dataclasses.FrozenInstanceError):
        checker.check("", FERRY).threshold = 0.1


def test_only_the_invented_words_are_flagged(checker):
    [words] = flagged(checker.check("The ferry, captained by **Ilse Vogt**, leaves Dover at 14:00.", FERRY))
    assert "Ilse Vogt" in words
    assert "ferry" not in words
    assert "Dover" not in words


def test_unrelated_passages_change_nothing(checker):
    for answer in ("The ferry departs from Dover.", "Dogs are allowed on deck.", "The ferry has a cinema."):
        alone, among = checker.check(answer, [FERRY]), checker.check(answer, [*FILLER, FERRY, *FILLER])
        assert (among.score, among.status) == (alone.score, alone.status)
        assert among.claims[0].citations[0].passage == len(FILLER)


def test_evidence_is_found_by_meaning_at_the_end_of_a_long_text(checker):
    verdict = checker.check("Kids get in for nothing.", " ".join(FILLER * 60) + " Admission is free for children.")
    assert verdict.claims[0].citations[0].text == "Admission is free for children."


@pytest.mark.xfail(reason="the model takes the idiom for a denial")
def test_an_idiom_is_understood(checker):
    assert checker.check("Kids get in for nothing.", "Admission is free for children.").passed


def test_a_premise_joins_passages(checker):
    passages = [Passage("Rui Costa owns the Marlin.", "a.txt"), *FILLER, {"id": 7, "text": "The Marlin is a trawler."}]
    [claim] = checker.check("Rui Costa owns a trawler.", passages).claims
    assert claim.passed
    assert {citation.source for citation in claim.citations} == {"a.txt", "7"}


def test_a_copied_sentence_is_found_among_its_lookalikes(checker):
    claims = checker.check(" ".join(FILLER[::4]), " ".join(FILLER)).claims
    assert [claim.citations[0].text for claim in claims] == FILLER[::4]


@pytest.mark.xfail(reason="the model is unsure of one of the seven, since its lookalikes name other colours")
def test_a_copied_sentence_is_supported_among_its_lookalikes(checker):
    assert checker.check(" ".join(FILLER[::4]), " ".join(FILLER)).passed


def test_a_record_is_cited_by_path_and_its_json_by_offsets_too(checker):
    record = {"hotel": "Lido", "opened": date(1999, 5, 1), "rooms": [{"kind": "Twin", "price": "$80"}]}
    citations = checker.check("A Twin room costs $80.", record).claims[0].citations
    assert ("/rooms/0", None, None) in [(citation.path, citation.start, citation.end) for citation in citations]
    text = json.dumps({"note": "Café shut.\nThe pool is heated."})
    [best, *_] = checker.check("The pool is heated.", text).claims[0].citations
    assert (best.path, text[best.start : best.end], best.text) == (
        "/note",
        "The pool is heated.",
        "The pool is heated.",
    )


@pytest.mark.parametrize(
    ("answer", "passed"),
    [
        ("The Lido has a sauna.", True),
        ("The Lido has no lift.", True),
        ("The Lido has a sauna and a lift.", False),
        ("The Lido has a garden.", False),
        ("The Lido has no garden.", False),
    ],
)
def test_in_a_record_false_means_no_and_null_means_unknown(checker, answer, passed):
    assert checker.check(answer, {"name": "Lido", "sauna": True, "lift": False, "garden": None}).passed is passed


def test_a_short_answer_is_read_with_the_last_user_message(checker):
    chat = [{"role": "user", "content": "Hi"}, {"role": "user", "content": [{"text": "Are dogs allowed on deck?"}]}]
    assert checker.check("No.", FERRY, chat).status == "supported"
    assert checker.check("Yes.", FERRY, chat).status == "contradicted"
    assert checker.check("No.", FERRY, "Is the canteen open at night?").status == "unsupported"


@pytest.mark.parametrize(
    ("question", "evidence"),
    [
        ("How long do I have to return shoes?", "Shoes can be returned within 30 days."),
        ("How long do I have to keep receipts?", "Receipts must be kept for 30 days."),
        ("How long do I have to wait for a permit?", "A permit is issued after a wait of 30 days."),
    ],
)
def test_have_to_can_ask_for_the_time_allowed_or_the_time_needed(checker, question, evidence):
    assert checker.check("30 days.", evidence, question).passed
    assert not checker.check("60 days.", evidence, question).passed


@pytest.mark.parametrize("evidence", ["", " \n", [], {}, [""]])
def test_empty_evidence_supports_nothing(checker, evidence):
    verdict = checker.check("Water is wet.", evidence)
    assert (verdict.status, verdict.score, flagged(verdict)) == ("unsupported", 0, ["Water is wet."])
    assert "empty" in verdict.warnings[0]


def test_a_marker_that_names_the_wrong_passage_warns(checker):
    passages = ["Otters eat crabs.", "Herons eat frogs."]
    assert checker.check("Herons eat frogs [2].", passages).warnings == ()
    assert "cites [1], but its evidence is in [2]" in checker.check("Herons eat frogs [1].", passages).warnings[0]
    assert "no such passage" in checker.check("Herons eat frogs [5].", passages).warnings[0]


def test_passages_can_share_a_number(checker):
    chunks = [Passage("Herons eat frogs.", "1"), Passage("Otters eat crabs.", "2"), Passage("Lynx eat hares.", "1")]
    assert checker.check("Herons eat frogs [1].", chunks).warnings == ()
    assert "its evidence is in [1]" in checker.check("Herons eat frogs [2].", chunks).warnings[0]


def test_unchecked_code_warns(checker):
    assert "not checked" in checker.check("```sh\nferry --book\n```", FERRY).warnings[0]
    assert checker.check("```sh\nferry --book\n```", "Run ferry --book to book.").warnings == ()


@pytest.mark.parametrize("text", ["word " * 700, "9f" * 900, "\ud83d a \x00 b", "🙂é" * 400])
def test_odd_text_is_checked_whole(checker, text):
    claims = checker.check(text, text).claims
    assert (claims[0].start, claims[-1].end) == (0, len(text.rstrip()))


def test_many_rows_threads_and_async_agree_with_one_check(checker):
    rows = [
        {"answer": answer, "evidence": FERRY}
        for answer in ("Dogs are banned from the deck.", "It sails at 3 pm.", "Hi!")
    ]
    expected = [checker.check(**row) for row in rows]
    assert checker.check_many(iter(rows)) == expected
    assert asyncio.run(checker.acheck(**rows[0])) == expected[0]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda row: checker.check(**row), rows * 3)) == expected * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((None, "x"), "answer must be a string, not None"),
        (("x", None), "Passage 0 of the evidence"),
        (("x", Path("policy.md")), "is a path. Read the file with factrail.read_document"),
        (("x", ["a", b"b"]), "Passage 1 .* bytes"),
        (("x", {"a": object()}), "not a JSON-like record"),
        (("x", "x", 3), "question must be"),
        (("x", "x", [{"content": "Why?"}]), "Message 0 .* no role"),
    ],
)
def test_bad_input_names_its_cause(checker, arguments, message):
    with pytest.raises(InputError, match=message):
        checker.check(*arguments)


@pytest.mark.parametrize("settings", [{"model": 3}, {"profile": {}}, {"max_depth": None}, {"threads": 0}])
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Checker(**settings)


def test_a_bad_row_among_many_is_named(checker):
    with pytest.raises(InputError, match=r"rows\[1\]"):
        checker.check_many([{"answer": "", "evidence": ""}, {"answer": 1, "evidence": ""}])


def test_limits_name_the_setting_that_raises_them(checker):
    swelling, deep = ["x" * 1000], "x"
    for _ in range(30):
        swelling = [swelling, swelling]
    for _ in range(65):
        deep = {"a": deep}
    for answer, evidence, setting in [
        ("x" * 100_001, "", "max_answer_chars"),
        ("x", ["x" * 1_000_001] * 2, "max_evidence_chars"),
        ("x", swelling, "max_evidence_chars"),
        ("x", deep, "max_depth"),
    ]:
        with pytest.raises(LimitError, match=setting):
            checker.check(answer, evidence)


def test_a_failing_model_is_an_error_and_not_a_verdict(monkeypatch):
    model = load_nli_model()

    def fail(pairs):
        raise ModelError("broken")

    monkeypatch.setattr(model, "score", fail)
    with pytest.raises(ModelError):
        Checker(model).check("The ferry sails.", FERRY)


def test_importing_factrail_and_its_command_line_loads_no_model_code():
    code = "import sys, factrail.cli; sys.exit(bool({'numpy', 'onnxruntime', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("evidence", "claim"),
    [
        ("If the pilot resigned, the clerk waited.", "The pilot resigned."),
        ("The nurse behind the tailor laughed.", "The tailor laughed."),
        ("Maybe the baker called the plumber.", "The baker called the plumber."),
    ],
)
def test_the_same_words_in_other_roles_do_not_pass_on_their_overlap(checker, evidence, claim):
    assert not checker.check(claim, evidence).passed


def test_like_claims_about_a_long_diary_are_each_judged_by_their_own_entry(checker):
    crops = ["beans", "leeks", "kale", "peas", "squash"]
    entries = [(week, 3 + week * 7 % 31, crops[week * week % 5]) for week in range(1, 120)]
    diary = "\n\n".join(f"Week {week}. We picked {kg} kg of {crop}. It was dry." for week, kg, crop in entries)
    said = [(week, kg, "leeks" if week % 2 and crop != "leeks" else crop) for week, kg, crop in entries[10:100:13]]
    answer = " ".join(f"In week {week} we picked {kg} kg of {crop}." for week, kg, crop in said)
    assert [claim.passed for claim in checker.check(answer, diary).claims] == [each in entries for each in said]
    assert {each in entries for each in said} == {True, False}


def test_the_demo_fails_only_its_two_mistakes(checker):
    examples = Path(__file__).parents[2] / "examples"
    answer, policy = ((examples / f"refund-{name}.md").read_text("utf-8") for name in ("answer", "policy"))
    assert [claim.passed for claim in checker.check(answer, policy).claims] == [True, True, False, False]
