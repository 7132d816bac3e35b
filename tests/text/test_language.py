import pytest

from factrail.text.language import language_of
from factrail.text.quantities import Date, find_quantities
from factrail.text.sentences import sentence_spans


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Магазин сегодня открыт до пяти часов.", "ru"),
        ("駐車場は無料です。", "ja"),
        ("停车是免费的。", "zh"),
        ("Der Laden ist am Sonntag geschlossen.", "de"),
        ("La boutique ouvre à neuf heures.", "fr"),
        ("El museo abre los lunes.", "es"),
        ('{"note": "A loja não abre aos domingos.", "id": 4}', "pt"),
    ],
)
def test_other_languages_are_named(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "Rio de Janeiro",
        "The café serves crème brûlée à la carte to all of its guests.",
        "Take 5 µg.",
        "Tokyo (東京) is big.",
        "| Jürgen Groß | Köln |\n| Inês Sá | Évora |",
        '{"usr_nm": "ada", "cfg": {"ttl": 5}}',
        "\ud800 lone half pair",
        "",
    ],
)
def test_foreign_names_and_symbols_in_english_are_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize(
    "sentences",
    [
        ["Am 5. März kostet es z. B. 5 Euro.", "Das gilt ggf. auch für Kinder."],
        ["El Sr. Pérez vive en EE. UU. desde 2020.", "¿Quiere saber más?"],
        ["送料は無料です。", "返品は30日以内です！"],
    ],
)
def test_a_language_keeps_its_own_abbreviations(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Es kostet 1.234,5 Euro.", [1234.5]),
        ("Le prix est de 1 234,50 €.", [1234.5]),
        ("0,125 Einheiten in 2,5 Tagen", [0.125, 2.5]),
        ("See items 1,5 and 7.", [1, 5, 7]),
        ("0,125,250", [125250]),
        ("价格是3万元，共1.5亿人", [30_000, 150_000_000]),
        ("1億2000万円と3万5000円と１２０円", [120_000_000, 35_000, 120]),
        ("月薪3万5", [35_000]),
        ("重5千克，型号X200有2个", [5, 2]),
        ("2024年3月5日から4月1日まで", [Date(2024, 3, 5), Date(None, 4, 1)]),
    ],
)
def test_numbers_are_read_as_their_languages_write_them(text, values):
    assert [quantity.value for quantity in find_quantities(text)] == values
