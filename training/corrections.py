"""Pairs that teach which stored fact a statement replaces. `written/corrections/README.md` has the notation."""

import random
import re
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path

from factrail.knowledge.update_pairs import remainder_pair, update_pair

_WRITTEN = Path(__file__).with_name("written") / "corrections"
_HELD_OUT_ONE_IN = 7
_NEGATIVES = {"!": 3, "=": 1, "+": 3}


@dataclass
class Page:
    """Facts by their letters, each with its heading, and statements as (mark, letters, text)."""

    title: str
    facts: dict[str, tuple[str, str]] = field(default_factory=dict)
    statements: list[tuple[str, str, str]] = field(default_factory=list)

    def stored(self, letter):
        """A fact's text and its setting."""
        text, heading = self.facts[letter]
        return text, ": ".join(filter(None, [self.title, heading]))


def pages(pattern, *, held_out=False):
    """The pages of the files that match `pattern`, on one side of the split."""
    found, heading = [], ""
    for path in sorted(_WRITTEN.glob(pattern)):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            key, text = line.split(" ", 1)
            if key == "#":
                found.append(Page(text.strip("-")))
                heading = ""
            elif key == "@":
                heading = text
            elif key[0] in _NEGATIVES:
                found[-1].statements.append((key[0], key[1:], text))
            else:
                found[-1].facts[key] = (text, heading)
    return [page for number, page in enumerate(found) if (number % _HELD_OUT_ONE_IN == 3) == held_out]


def pairs(pattern, *, held_out=False):
    """(premise, hypothesis, label) for each statement and the facts that it names or most resembles."""
    rng = random.Random(0)
    found = []
    for page in pages(pattern, held_out=held_out):
        for statement in page.statements:
            found += [*_with_named_facts(page, *statement, rng), *_with_other_facts(page, *statement, rng)]
        found += _between_facts(page, rng)
    return [(*pair, label) for pair, label in found]


def _with_named_facts(page, mark, letters, text, rng):
    label = "contradiction" if mark == "!" else "entailment"
    for letter in letters:
        old = page.stored(letter.lower())
        pair, variant = update_pair(*old, text), _variant(page, letter.lower(), text, rng)
        yield pair, label
        if mark == "=" or rng.random() < 0.6:
            yield variant, label
        if letter.isupper():
            yield from ((remainder_pair(each), "entailment") for each in (pair, variant))
        elif mark == "!" and rng.random() < 0.6:
            yield remainder_pair(rng.choice([pair, variant])), "neutral"
        # The search for conflicts compares two stored facts, in either order.
        if mark == "!" and rng.random() < 0.4:
            yield update_pair(text, rng.choice(["", page.title, old[1]]), *old), label


def _with_other_facts(page, mark, letters, text, rng):
    others = [letter for letter in page.facts if letter not in letters.lower()]
    others.sort(key=lambda letter: -_overlap(" ".join(page.facts[letter]), text) - rng.random() / 20)
    for letter in others[: _NEGATIVES[mark]]:
        yield update_pair(*page.stored(letter), text), "neutral"
    if rng.random() < 0.6:
        yield _variant(page, others[0], text, rng), "neutral"
    # A page's title is stored as a fact too.
    if page.title and rng.random() < 0.08:
        yield update_pair(page.title, "", text), "neutral"


def _between_facts(page, rng):
    together = {two for _, letters, _ in page.statements for two in permutations(letters.lower(), 2)}
    apart = [two for two in permutations(page.facts, 2) if two[0] < two[1] and two not in together]
    apart.sort(key=lambda two: -_overlap(*(page.facts[letter][0] for letter in two)))
    for two in apart[:4]:
        first, second = rng.sample(two, 2)
        yield update_pair(*page.stored(first), *page.stored(second)), "neutral"


def _variant(page, letter, text, rng):
    """A pair whose page has no title, or whose update names the page."""
    return update_pair(*page.facts[letter], text, rng.choice(["", page.title]))


def _overlap(one, other):
    ours, theirs = ({word[:5] for word in re.findall(r"\w{3,}", text.lower())} for text in (one, other))
    return len(ours & theirs) / len(ours | theirs)
