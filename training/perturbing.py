"""Unlabelled inputs, made by small changes to labelled ones. Only a teacher can say what each change did.

A change to the evidence matters most: the answer stays as natural as it was, so only reading tells the two apart.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from factrail.models.protocols import ModelInput

_CONTEXT = re.compile(r"(?:^| )(?=(?:Chat|Answer so far): )")
_NOTES = re.compile(r"(?:^| )Notes: ")
_SENTENCE_END = re.compile(r"(?<=[.!?|]) ")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_TERM = re.compile(r"\d+(?:[.,:]\d+)*|(?<=[^.!?|] )[A-Z]\w+(?: [A-Z]\w+)*|\b[a-z]{5,}\b")
_LEAST_EVIDENCE = 120
_NEIGHBOURS = 12
_MOST_SWAPPED_WORDS = 3


@dataclass
class _Draft:
    sentences: list[str]
    segments: list[str]
    notes: str
    context: str

    @classmethod
    def of(cls, item):
        first, *context = _CONTEXT.split(item.premise, maxsplit=1)
        evidence, *notes = _NOTES.split(first, maxsplit=1)
        return cls(_SENTENCE_END.split(evidence), list(item.segments), "".join(notes), "".join(context))

    @property
    def evidence(self):
        return " ".join(self.sentences)

    @property
    def numbers(self):
        return _NUMBER.findall(" ".join([*self.sentences, *self.segments]))


def perturbed(inputs, times, seed=0):
    """About `times` new inputs for each of `inputs`, in which those with like evidence are neighbours."""
    inputs = [item for item in inputs if isinstance(item, ModelInput) and len(item.premise) > _LEAST_EVIDENCE]
    changer = _Changer(inputs, random.Random(seed))
    made = (changer.change(number % len(inputs)) for number in range(round(times * len(inputs))))
    known = set(inputs)
    return [item for item in dict.fromkeys(made) if item not in known and all(map(str.strip, item.segments))]


class _Changer:
    def __init__(self, inputs, rng):
        self._inputs, self._rng = inputs, rng
        self._swaps = _swaps(inputs)
        self._changes = {
            self._drop_evidence: 4,
            self._exchange_in_evidence: 4,
            self._swap_in_evidence: 3,
            self._swap_in_answer: 3,
            self._misattribute: 3,
            self._rename: 2,
            self._shorten: 1,
            self._fuse: 1.5,
            self._borrow: 3,
            self._distract: 1,
        }

    def change(self, place):
        draft = _Draft.of(self._inputs[place])
        numbers = draft.numbers
        for change in self._rng.choices([*self._changes], [*self._changes.values()], k=self._rng.choice([1, 2, 2, 3])):
            change(draft, self._rng.randrange(len(draft.segments)), place)
        # The notes were worked out from the numbers as they stood.
        notes = f"Notes: {draft.notes}" if draft.notes and draft.numbers == numbers else ""
        return ModelInput(" ".join(filter(None, [draft.evidence, notes, draft.context])), tuple(draft.segments))

    def _drop_evidence(self, draft, at, _):
        if len(draft.sentences) > 1:
            del draft.sentences[self._source(draft, at)]

    def _exchange_in_evidence(self, draft, at, _):
        if pair := self._term_and_rival(draft, at):
            draft.sentences = [_replaced(s, dict([pair, pair[::-1]])) for s in draft.sentences]

    def _misattribute(self, draft, at, _):
        if pair := self._term_and_rival(draft, at):
            draft.segments[at] = _replaced(draft.segments[at], dict([pair]))

    def _swap_in_evidence(self, draft, at, _):
        source = self._source(draft, at)
        draft.sentences[source] = self._swapped(draft.sentences[source])

    def _swap_in_answer(self, draft, at, _):
        draft.segments[at] = self._swapped(draft.segments[at])

    def _rename(self, draft, at, _):
        """The same change everywhere, which mostly keeps the label."""
        if pair := self._term_and_rival(draft, at, self._rng.choice(self._inputs).premise):
            draft.sentences, draft.segments, (draft.context, draft.notes) = (
                [_replaced(text, dict([pair])) for text in texts]
                for texts in (draft.sentences, draft.segments, (draft.context, draft.notes))
            )

    def _shorten(self, draft, at, _):
        if len(clauses := draft.segments[at].split(", ")) > 1:
            del clauses[self._rng.randrange(len(clauses))]
            text = ", ".join(clauses).rstrip(".") + "."
            draft.segments[at] = text[0].upper() + text[1:]

    def _fuse(self, draft, at, _):
        """The start of one sentence of the evidence and the end of another, joined at a word that both have."""
        first, second = (self._rng.choice(draft.sentences).strip("| ").split() for _ in range(2))
        if joints := [word for word in first[2:40] if word in second[-40:-1]]:
            joint = self._rng.choice(joints)
            draft.segments[at] = " ".join(first[: first.index(joint, 2)] + second[second.index(joint) :][:40])

    def _borrow(self, draft, at, place):
        """What a neighbour says, which is often another answer on the same document."""
        other = self._inputs[(place + self._rng.randint(-_NEIGHBOURS, _NEIGHBOURS)) % len(self._inputs)]
        if (segment := self._rng.choice(other.segments)) not in draft.segments:
            draft.segments[at] = segment

    def _distract(self, draft, at, place):
        other = _Draft.of(self._inputs[(place + self._rng.randint(1, _NEIGHBOURS)) % len(self._inputs)])
        draft.sentences.insert(self._rng.randint(0, len(draft.sentences)), self._rng.choice(other.sentences))

    def _source(self, draft, at):
        """The place of one of the sentences that the segment most resembles."""
        terms = set(_TERM.findall(draft.segments[at]))
        shared = [len(terms.intersection(_TERM.findall(sentence))) for sentence in draft.sentences]
        return self._rng.choices(range(len(shared)), [count**2 + 0.1 for count in shared])[0]

    def _term_and_rival(self, draft, at, rivals_from=None):
        """A term of both the segment and the evidence, and another of the same shape. Numbers and names come first."""
        known = _TERM.findall(draft.evidence)
        if terms := [term for term in _TERM.findall(draft.segments[at]) if term in known]:
            [term] = self._rng.choices(terms, [1 if term.islower() else 4 for term in terms])
            others = _TERM.findall(rivals_from) if rivals_from else known
            if rivals := [other for other in others if other != term and _shape(other) == _shape(term)]:
                return term, self._rng.choice(rivals)
        return None

    def _swapped(self, text):
        words = text.split(" ")
        places = [
            (start, start + size)
            for start in range(len(words))
            for size in range(1, min(_MOST_SWAPPED_WORDS, len(words) - start) + 1)
            if " ".join(words[start : start + size]) in self._swaps
        ]
        if places:
            options = [self._swaps[" ".join(words[start:end])] for start, end in places]
            [choice] = self._rng.choices(range(len(places)), list(map(len, options)))
            words[slice(*places[choice])] = [self._rng.choice(options[choice])]
        return " ".join(words)


def _swaps(inputs):
    """The few words by which a sentence and its twin differ, as "rose" and "fell" do, if that happens repeatedly."""
    sentences = defaultdict(set)
    for first, second in pairwise(inputs):
        for one, other in zip(first.segments, second.segments, strict=False):
            left, right = one.split(), other.split()
            size = len(left)
            for end in (0, -1):
                while len(left) > 1 < len(right) and left[end] == right[end]:
                    del left[end], right[end]
            texts = " ".join(left), " ".join(right)
            is_small = one != other and max(len(left), len(right)) <= _MOST_SWAPPED_WORDS < size - len(left)
            if is_small and not _NUMBER.search("".join(texts)):
                sentences[texts].add(min(one, other))
                sentences[texts[::-1]].add(min(one, other))
    swaps = defaultdict(list)
    for (old, new), seen in sentences.items():
        if len(seen) > 1:
            swaps[old] += [new] * len(seen)
    return dict(swaps)


def _shape(term):
    if term[0].isdigit():
        return re.sub(r"\d+", "0", term), len(term) // 2
    return term[-2:] if term.islower() else "name"


def _replaced(text, replacements):
    pattern = "|".join(map(re.escape, replacements))
    return re.sub(rf"(?<![\w.,])(?:{pattern})(?!\w|[.,]\d)", lambda match: replacements[match[0]], text)
