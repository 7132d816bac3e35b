import pytest

import factrail
from factrail import Checker, Guard, ModelError
from factrail.checking.profile import Profile
from factrail.tuning.labelled import LabelledRow
from factrail.tuning.workbench import model_for

pytestmark = pytest.mark.slow

OPENING = "The museum is closed on Mondays. A ticket costs 12 euros, and children under six pay nothing."
CASES = {
    "de": (
        "Die Rückgabe ist 30 Tage lang möglich. Helme sind davon ausgenommen.",
        "Helme können Sie {}zurückgeben.",
        "nicht ",
        "",
    ),
    "es": ("El tren sale de Sevilla y termina en Cádiz.", "El destino final del tren es {}.", "Cádiz", "Sevilla"),
    "fr": (
        "Le loyer annuel est de 7 200,50 €, charges comprises.",
        "Les charges sont {} le loyer.",
        "incluses dans",
        "payées en plus de",
    ),
    "pt": ("A Rita aprovou o pedido e o Nuno fez o pagamento.", "O pagamento foi feito {}.", "pelo Nuno", "pela Rita"),
    "zh": ("这家工厂有3万名员工，位于苏州。", "该工厂的员工有{}人。", "30000", "3000"),
    "ja": ("図書館は月曜日が休館日です。駐車場は無料です。", "駐車場は{}です。", "無料", "有料"),
    "German on English": (OPENING, "Das Museum ist {} geschlossen.", "montags", "sonntags"),
    "English on Spanish": (
        "El museo cierra todos los lunes del año.",
        "The museum is closed on {}.",
        "Mondays",
        "Fridays",
    ),
}


def test_english_with_foreign_names_stays_with_the_default(checker):
    verdict = checker.check("Jürgen Groß lives in Köln.", "| Name | City |\n|---|---|\n| Jürgen Groß | Köln |")
    assert (verdict.model, verdict.warnings) == ("base", ())


def test_a_named_model_reads_everything_and_warns():
    verdict = Checker("fast").check("Музей закрыт по понедельникам.", OPENING)
    assert verdict.model == "fast"
    assert "--model multilingual" in verdict.warnings[0]


def test_a_model_for_other_languages_that_cannot_be_loaded_is_an_error(checker, tmp_path):
    broken = Checker(checker.scorers.main.pipeline.model, other_languages=str(tmp_path))
    assert broken.check("The museum is closed on Mondays.", OPENING)
    with pytest.raises(ModelError, match=r"no config\.json"):
        broken.check("Das Museum ist montags geschlossen.", OPENING)


@pytest.mark.parametrize(("evidence", "answer", "true", "false"), CASES.values(), ids=CASES)
def test_other_languages_go_to_the_multilingual_model(checker, evidence, answer, true, false):
    verdicts = [checker.check(answer.format(word), evidence) for word in (true, false)]
    assert [(v.model, v.passed, v.warnings) for v in verdicts] == [
        ("multilingual", is_true, ()) for is_true in (True, False)
    ]


def test_a_session_and_a_stream_agree_with_a_check_in_each_language(checker):
    answers = ["Das Museum ist montags geschlossen. Kleine Kinder zahlen nichts.", "It is closed on Mondays."]
    session, expected = checker.session(OPENING), [checker.check(answer, OPENING) for answer in answers]
    assert list(map(session.check, answers)) == expected
    stream = checker.check_stream((f"{word} " for word in answers[0].split()), OPENING)
    assert list(stream) == list(expected[0].claims)
    assert [verdict.model for verdict in expected] == ["multilingual", "base"]


def test_a_profile_applies_only_to_the_model_that_it_was_fitted_to():
    checker = Checker(profile=Profile(threshold=0.9, model="multilingual"))
    german, english = "Das Museum ist montags geschlossen.", "It is closed on Mondays."
    assert [checker.check(answer, OPENING).threshold for answer in (german, english)] == [0.9, 0.5]
    assert Guard(checker).with_options(threshold=0.3).check(german, OPENING).verdict.threshold == 0.3


def test_the_settings_tell_apart_two_profiles_for_other_languages(checker):
    model = checker.scorers.main.pipeline.model
    profiles = [Profile(threshold=threshold, model="multilingual") for threshold in (0.6, 0.9)]
    settings = [Checker(model, other_languages="multilingual", profile=profile).settings for profile in profiles]
    assert [each["weights"]["other_languages"]["threshold"] for each in settings] == [0.6, 0.9]
    overridden = Checker(model, other_languages="multilingual", profile=profiles[1], threshold=0.5)
    assert overridden.settings["weights"]["other_languages"]["threshold"] == 0.5


def test_evidence_is_found_across_languages():
    filler = [f"Hall {number} shows the paintings of the region's {number + 10}th century." for number in range(60)]
    evidence = " ".join([*filler[:30], "Dogs must stay outside the building.", *filler[30:]])
    [claim] = factrail.check("Hunde dürfen nicht mit ins Gebäude.", evidence).claims
    assert (claim.passed, claim.citations[0].text) == (True, "Dogs must stay outside the building.")


def test_calibration_takes_the_model_that_a_check_of_its_rows_would():
    german = "Das Museum ist montags geschlossen."
    assert model_for([LabelledRow("It is closed on Mondays.", german, True)]) == "multilingual"
    assert model_for([LabelledRow("It is closed on Mondays.", "The museum shuts on Monday.", True)]) == "base"
