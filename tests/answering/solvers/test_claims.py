import random

import pytest

from factrail.answering.solvers.claims import claim_of
from factrail.answering.solvers.stems import read_stem


@pytest.mark.parametrize(
    ("asked", "choice", "claim"),
    [
        ("The ____ pumps blood.", "heart", "The heart pumps blood."),
        ("Ice is a ___ and steam is a ___.", "solid; gas", "Ice is a solid and steam is a gas."),
        ("A cell's ___ is written C:\\1.", "name \\1", "A cell's name \\1 is written C:\\1."),
        ("Owls hunt mostly at", "night.", "Owls hunt mostly at night."),
        ("Which of these floats on water?", "cork", "Cork floats on water."),
        ("Why do owls hunt at night?", "Mice are awake then.", "Owls hunt at night because mice are awake then."),
        ("Where do owls nest?", "in hollow trees", "Owls nest in hollow trees."),
        ("Where are the tonsils found?", "the throat", "The tonsils are found in the throat."),
        ("Bread is raised by which organism?", "yeast", "Bread is raised by yeast."),
        ("What happens when wax is heated?", "It melts.", "When wax is heated, it melts."),
        ("Which statement about owls is true?", "Owls have feathers.", "Owls have feathers."),
        ("What is the capital of Peru?", "Lima", "The capital of Peru is Lima."),
        ("Name a noble gas?", "neon", "Name a noble gas? neon."),
    ],
)
def test_a_choice_becomes_a_statement(asked, choice, claim):
    assert claim_of(asked, choice) == claim


@pytest.mark.parametrize(
    ("stem", "positive"),
    [
        ("Which of these is NOT a metal?", "Which of these is a metal?"),
        ("Which bird cannot fly?", "Which bird can fly?"),
        ("Which bird can't fly?", "Which bird can fly?"),
        ("Which gas doesn’t burn?", "Which gas does burn?"),
        ("All of the following are metals except", "____ are metals"),
        ("Which is least likely to rust?", "Which is most likely to rust?"),
        ("Which statement about owls is false?", "Which statement about owls is true?"),
        ("In a thunderstorm, you should not", "In a thunderstorm, you should"),
    ],
)
def test_a_stem_that_asks_for_the_odd_one_out_is_turned_round(stem, positive):
    assert read_stem(stem) == ((), positive, True)


@pytest.mark.parametrize(
    "stem",
    [
        "Why do penguins not fly?",
        "Which statement explains why oil does not mix with water?",
        "Fish do not have lungs, so they breathe with",
        "What happens if a plant is not watered?",
        "A lamp does NOT light. Which part is broken?",
        "Which planet has the least mass?",
    ],
)
def test_a_negation_in_the_situation_turns_nothing(stem):
    read = read_stem(stem)
    assert (read.text, read.is_negative) == (stem, False)


def test_the_sentence_that_asks_need_not_be_the_last():
    assert read_stem("Which is a metal? Choose one.")[:2] == (("Choose one.",), "Which is a metal?")


def test_any_jumble_of_the_words_that_matter_gives_a_claim():
    words = ["which", "what", "why", "how many", "where", "is", "does", "not", "NOT", "except", "all of these", "____"]
    words += ["...", "?", ".", ",", ":", "because", "true", "least likely", "if", "can't", "\n", "\u200b", "It is red."]
    chance = random.Random(0)
    for _ in range(2000):
        stem, choice = (" ".join(chance.choices(words, k=chance.randint(1, most))) for most in (6, 2))
        if stem.strip() and choice.strip():
            assert claim_of(read_stem(stem).asked, choice).endswith((".", "?")), (stem, choice)
