"""Taking a stem apart: the situation, what is asked, and whether that is the odd one out."""

from typing import NamedTuple

from factrail.answering.solvers.patterns import pattern
from factrail.text.sentences import sentence_spans

_OPPOSITES = {"least": "most", "unlikely": "likely"}
_IN_FULL = {"ca": "can not", "wo": "will not"}


class Stem(NamedTuple):
    """A stem taken apart. One that asks for the odd one out is reworded to ask for the others."""

    situation: tuple[str, ...]
    asked: str
    is_negative: bool

    @property
    def text(self) -> str:
        """The whole stem, as reworded."""
        return " ".join([*self.situation, self.asked])


def read_stem(stem: str) -> Stem:
    """The sentence that asks is the one with a blank, else the last question, else the last."""
    sentences = [stem[start:end] for start, end in sentence_spans(stem)]
    place = max(
        range(len(sentences)),
        key=lambda at: (bool(pattern("blank").search(sentences[at])), sentences[at].endswith("?"), at),
    )
    if place < len(sentences) - 1 and sentences[-1][-1].isalnum() and sentences[place].endswith("?"):
        place = len(sentences) - 1  # The choices finish it.
    asked = sentences.pop(place)
    positive = _positive(asked)
    return Stem(tuple(sentences), positive or asked, positive is not None)


def _positive(asked: str) -> str | None:
    """`asked` without the word that turns it round, if it has one."""
    asked = pattern("irregular").sub(lambda short: _IN_FULL[short[1].lower()], asked)
    if exception := pattern("exception").search(asked):
        return pattern("all_of_these").sub("____", asked[: exception.start()], count=1)
    wh = pattern("asking").search(asked)
    start = wh.end() if wh else 0
    if not wh and pattern("subordinate").match(asked):
        start = asked.find(",") + 1
    for turn in (pattern("negation").search(asked, start), pattern("opposite").search(asked, start)):
        if turn and not pattern("subordinate").search(asked, start, turn.start()):
            if turn.re is pattern("negation") and not (wh or turn[0].isupper() or turn.end() >= len(asked) - 1):
                continue  # As in "Fish do not have lungs, so they breathe with".
            word = _OPPOSITES.get(turn[0].lower(), "true") if turn.re is pattern("opposite") else ""
            return asked[: turn.start()] + word + asked[turn.end() :]
    return None
