import pytest

from factrail.answering.solvers.llm import read_choice

TEXTS = ["iron", "vitamin C", "a red dwarf", "iron oxide"]


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B", "B"),
        ("b", "B"),
        ("**B**", "B"),
        ("(b)", "B"),
        ("A.", "A"),
        ("A", "A"),
        ("B. vitamin C", "B"),
        ("B) Vitamin C", "B"),
        ("Answer: d", "D"),
        ("The answer is **C**, a red dwarf.", "C"),
        ("The answer is A because it rusts.", "A"),
        ("The answer is a red dwarf.", "C"),
        ("A good question! I think it is B.", "B"),
        ("$\\boxed{D}$", "D"),
        ('{"answer": "C"}', "C"),
        ("A. Wait, no: it's B.", "B"),
        ("The answer is A. Actually, the answer is C.", "C"),
        ("The answer is A. On second thought, D.", "D"),
        ("The answer is B. Actually, it is quite simple.", "B"),
        ("Not A, but C.", "C"),
        ("The answer is not B. It is C.", "C"),
        ("Definitely B.", "B"),
        ("The answer is clearly D.", "D"),
        ("It isn’t A, it’s C.", "C"),
        ("A is wrong. B is incorrect. So I choose D.", "D"),
        ("The answer is B. A is a metal, and C is a star.", "B"),
        ("iron oxide", "D"),
        ("It must be iron oxide.", "D"),
        ("It is iron, not a red dwarf.", "A"),
        ("The answer is B, but actually A is a metal too.", "B"),
        ("The answer is B. Actually, A is a better fit.", "A"),
    ],
)
def test_the_choice_is_read_however_it_is_written(reply, letter):
    assert read_choice(reply, TEXTS) == "ABCD".index(letter)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I don't know.",
        "A or B",
        "The answer is B or C.",
        "E",
        "The answer is E.",
        "It is not B.",
        "Cannot tell.",
        "Both are fine.",
        "The answer is debatable.",
        "I cannot say if the answer is B.",
        "A. iron oxide",
        "A fine question.",
        "A. iron\nB. vitamin C\nC. a red dwarf\nD. iron oxide",
        "B. Wait, that is wrong.",
        "It is either iron or a red dwarf.",
    ],
)
def test_a_reply_that_leaves_doubt_names_no_choice(reply):
    assert read_choice(reply, TEXTS) is None


def test_a_lone_letter_is_a_label_and_a_sign_is_no_other_sign():
    assert {read_choice(reply, ["B", "A", "AB"]) for reply in ("A", "(A)", "**A**", "A. B")} == {0}
    assert [read_choice(reply, ["+", ".", "iron"]) for reply in ("+", "??", "Hmm, ??")] == [0, None, None]
