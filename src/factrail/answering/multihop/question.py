"""A question as layers around a name. Each hop takes in the next words on either side:

What is the capital of [the country where [the founder of [Acme]] was born]?
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from factrail.answering.multihop.words import BE, POSSESSIVES, TOKEN, Word, listed_terms, may_be_verb, words_around
from factrail.knowledge.triples import ARTICLES, RELATIVES, name_key
from factrail.text.lexicon import word_list
from factrail.text.spans import Span
from factrail.text.words import content_words

_MAX_NAME_TOKENS = 14
_NAMES_TRIED = 3
_MAX_PHRASES_PER_HOP = 5
_BARE_VERB_AFTER = frozenset({"do", "does", "did", "can", "will", "would", "should"})
_ASKS_KIND = re.compile(r"\W*(?:\w+ )?(?:which|what) (?!(?:is|was|are|were|do|does|did|the)\b)", re.IGNORECASE)
_SECOND_QUESTION = re.compile(r"\band (?:\w+ )?wh(?:o|at|ich|ere|en)\b")
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”')

_JOINTS = frozenset({"and", "or"})


@dataclass(frozen=True)
class ParsedQuestion:
    """A question, read outwards from one name in it.

    A state counts the phrases taken in so far on each side. The first state has none, and the last has all.
    """

    text: str
    name: Span

    @property
    def written_name(self) -> str:
        return self.text[slice(*self.name)]

    @cached_property
    def sides(self) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
        """The tokens before and after the name."""
        return list(TOKEN.finditer(self.text, 0, self.name[0])), list(TOKEN.finditer(self.text, self.name[1]))

    @cached_property
    def words(self) -> list[Word]:
        before, after = self.sides
        return words_around([token[0] for token in before], [token[0] for token in after])

    @cached_property
    def phrases(self) -> tuple[list[list[Word]], list[list[Word]]]:
        """Each side's phrases, the nearest first. Words that touch stay together before the name, and in a role."""
        before: list[list[Word]] = []
        for word in reversed([word for word in self.words if word.place < 0]):
            if before and before[-1][0].place == word.place + 1:
                before[-1].insert(0, word)
            else:
                before.append([word])
        after: list[list[Word]] = []
        for word in (word for word in self.words if word.place > 0):
            if after and after[-1][0].is_role and after[-1][-1].place == word.place - 1 and self._is_noun(word):
                after[-1].append(word)
            else:
                after.append([word])
        return before, after

    def _is_noun(self, word: Word) -> bool:
        """Whether a word is as "company" in "Acme's parent company", and not as "live" in "does Acme's owner live"."""
        if POSSESSIVES.intersection(self.tokens(word.place + 1, word.place + 2)):
            return True
        lead_up = set(self.tokens(-len(self.sides[0]), 0))
        if word.text.endswith("s") and lead_up & BE and not lead_up & (RELATIVES - {self.text.split()[0].lower()}):
            return True  # "Who are Ana's direct reports?" has its verb already.
        is_last = all(other.place != word.place + 1 for other in self.words)
        is_inflected = may_be_verb(word.text) or word.text in word_list("participles") or word.text.endswith("ly")
        return not (is_inflected or (is_last and lead_up & _BARE_VERB_AFTER))

    @cached_property
    def states(self) -> list[tuple[int, int]]:
        before, after = self.phrases
        return list(product(range(len(before) + 1), range(len(after) + 1)))

    @cached_property
    def steps(self) -> NDArray[np.intp]:
        """Each pair of states that one hop can join. A question may leave a hop unsaid, though not its last."""
        last = len(self.states) - 1
        pairs = [
            (start, end)
            for start, (left, right) in enumerate(self.states[: max(last, 1)])
            for end, (new_left, new_right) in enumerate(self.states)
            if left <= new_left and right <= new_right and new_left - left + new_right - right <= _MAX_PHRASES_PER_HOP
        ]
        return np.array(pairs)

    @cached_property
    def taken(self) -> NDArray[np.float32]:
        """For each step and word, 1 if the step takes that word in."""
        before, after = self.phrases
        inside = np.array(
            [
                [any(word in phrase for phrase in before[:left] + after[:right]) for word in self.words]
                for left, right in self.states
            ],
            np.float32,
        )
        return inside[self.steps[:, 1]] - inside[self.steps[:, 0]]

    @cached_property
    def shapes(self) -> dict[str, NDArray[np.float32]]:
        """What the grammar alone says of each step."""
        before = self.phrases[0]
        # The little words between each phrase and the next one inwards.
        inner_ends = [0, *(phrase[0].place for phrase in before)]
        gaps = [set(self.tokens(phrase[-1].place + 1, end)) for phrase, end in zip(before, inner_ends, strict=False)]
        breaks = np.cumsum([0, *(not gap.isdisjoint(ARTICLES) for gap in gaps)])
        clauses = np.cumsum([0, *(not gap.isdisjoint(RELATIVES) for gap in gaps)])
        (left, right), (new_left, new_right) = np.array(self.states)[self.steps].transpose(1, 2, 0)
        second = np.minimum(left + 1, new_left)
        phrases = new_left - left + new_right - right
        roles, others = (
            self.taken @ np.array([word.is_role == is_role and not word.is_kind for word in self.words])
            for is_role in (True, False)
        )
        is_role = np.array([*(phrase[-1].is_role for phrase in before), False])
        heads = np.cumsum([0, *~is_role])
        after_verbs = [phrase[0] for phrase in self.phrases[1] if not phrase[0].is_role]
        verbs = self.taken @ np.array([word in after_verbs for word in self.words])
        asks_kind = bool(_ASKS_KIND.match(self.text)) and not _SECOND_QUESTION.search(self.text)
        is_last = self.steps[:, 1] == len(self.states) - 1
        shapes = {
            # In "the spouse of the CEO of Acme live", it is not the CEO who lives anywhere.
            "verb_too_early": (verbs > 0) & is_role[new_left] & (heads[new_left] == heads[left]),
            # In "Which country was Ana born in?", the country is what the last hop must reach.
            "kind_too_early": asks_kind & (left < len(before)) & (new_left == len(before)) & ~is_last,
            "role_alone": (roles == 1) & (phrases == 1),
            "role_in_company": (roles > 0) & (others > 0) & (phrases > 1),
            "hop": np.ones(len(phrases)),
            "unsaid": phrases == 0,
            "articles_inside": breaks[new_left] - breaks[second],
            "phrases_beyond_two": np.maximum(phrases - 2, 0),
            "clause_is_closed": (clauses[new_left] > clauses[left]) & (new_right > right),
            "clause_is_alone": (clauses[new_left] > clauses[left]) & (phrases == 1),
            "after_only": (new_left == left) & (new_right > right),
        }
        return {name: values.astype(np.float32) for name, values in shapes.items()}

    def tokens(self, start: int, end: int) -> list[str]:
        """The tokens between two places, in lower case."""
        before, after = self.sides
        everything = [*(token[0].lower() for token in before), "", *(token[0].lower() for token in after)]
        return everything[max(len(before) + start, 0) : len(before) + end]

    def subquestion(self, step: int, subject: str) -> str:
        """The words that a step takes in, as a question about `subject` for a model, whose scores rest on them."""
        start, end = self.steps[step]
        inner, outer = self.span(start), self.span(end)
        if end == len(self.states) - 1:
            return self.text[: inner[0]] + subject + self.text[inner[1] :]
        phrase = self.text[outer[0] : inner[0]] + subject + self.text[inner[1] : outer[1]]
        return f"What is {phrase}?" if start != end else f"What does {subject} lead to?"

    def span(self, state: int) -> Span:
        """The part of the text that a state has taken in."""
        (left, right), (before, after) = self.states[state], self.sides
        start, end = self.name
        if self.text[start - 1 : start] in ('"', "“") and self.text[end : end + 1] in ('"', "”"):
            start, end = start - 1, end + 1
        place = self.phrases[0][left - 1][0].place if left else 0
        while -place < len(before) and before[place - 1][0].lower() in {*ARTICLES, *word_list("pointing")}:
            place -= 1
        if place:
            start = before[place].start()
        if right:
            place = self.phrases[1][right - 1][-1].place
            dangles = place < len(after) and after[place][0] in word_list("prepositions")
            end = after[place - 1 + dangles].end()
        return start, end


def parse_question(
    text: str, known: Callable[[Iterable[str]], set[str]], is_short_name: Callable[[str], object]
) -> list[ParsedQuestion]:
    """A parse for each of the likeliest names in `text`. `known` picks out the keys that the knowledge base has."""
    tokens = list(TOKEN.finditer(text))
    spans = {
        (first.start(), last.end())
        for index, first in enumerate(tokens)
        for last in tokens[index : index + _MAX_NAME_TOKENS]
        if not {first[0], last[0]} & POSSESSIVES and (first[0] not in ARTICLES or first is last)
    }
    keys = {span: name_key(text[slice(*span)]) for span in spans}
    found = known(set(keys.values()))
    stored = {span for span in spans if keys[span] in found and _is_name(text, span)}
    written = {match.span(match.lastindex or 0) for match in _QUOTED.finditer(text)} | set(_capitalised(text, tokens))
    names = [
        span
        for span in stored | written
        if not any(_is_inside(span, other) for other in stored)
        and not any(_is_inside(span, other) and not _is_title(text, span, other) for other in written)
    ]
    if not names:
        # In "where does dana live", any word may be a part of a name.
        names = [token.span() for token in tokens if content_words(token[0]) and is_short_name(token[0])]
    # Beside a name, a word such as "CEO" is a relation.
    names = [span for span in names if span in stored or not text[slice(*span)].isupper()] or names
    names.sort(key=lambda span: (-_prominence(text[slice(*span)], span in stored), span))
    return [ParsedQuestion(text, span) for span in names[:_NAMES_TRIED]]


def _is_name(text: str, span: Span) -> bool:
    """A stored name may be a mere word of the question, as "Who" and "It" are titles."""
    words = text[slice(*span)]
    is_small = all(word.lower() in word_list("function") for word in TOKEN.findall(words))
    return not is_small or (span[0] > 0 and words[0].isupper())


def _capitalised(text: str, tokens: list[re.Match[str]]) -> Iterable[Span]:
    """Runs of capitalised words, with the "of" or "de" between two of them."""
    names = [
        index
        for index, token in enumerate(tokens)
        if (not token[0].islower() or token[0][0].isdigit())
        and token[0] not in POSSESSIVES
        and (index or token[0].lower() not in word_list("function"))
    ]
    firsts = {index: index for index in names}
    for first, second in pairwise(names):
        between = text[tokens[first].end() : tokens[second].start()]
        is_role = between.strip().isalpha() and (tokens[first][0].isupper() or tokens[second][0].isupper())
        if set(between.strip(" .:-–'’!&/").split()) <= word_list("name_joints") and not is_role:
            firsts[second] = firsts[first]
    return {first: (tokens[first].start(), tokens[index].end()) for index, first in firsts.items()}.values()


def _is_inside(span: Span, other: Span) -> bool:
    return span != other and other[0] <= span[0] and span[1] <= other[1]


def _is_title(text: str, span: Span, other: Span) -> bool:
    """Whether a stored name may stand alone in a longer run, as Acme does in "Head of Sales of Acme"."""
    return span[1] == other[1] and text[: span[0]].endswith((" of ", " of the "))


def _prominence(name: str, is_stored: bool) -> float:
    words = name.split()
    return sum(2 if word[0].isupper() and not word.isupper() else 1 for word in words) + 1.5 * is_stored


def mentions(parsed: ParsedQuestion) -> list[list[Word]]:
    """The parts of a question that each name a relation: who [runs] the [parent company] of Acme?

    They are its roles and its verbs, but for those that only lead up to another, as in "holds the post of CEO".
    """
    found = [*_mentions_before(parsed), *_mentions_after(parsed)]
    return [words for words in found if any(word.term not in listed_terms("light") for word in words)]


def _mentions_before(parsed: ParsedQuestion) -> list[list[Word]]:
    found = []
    for phrase in parsed.phrases[0]:
        last = phrase[-1]
        opening = _token(parsed, phrase[0].place - 1)
        if last.is_role:
            found.append([*phrase])  # A copy, since a word may join it below.
        elif _token(parsed, last.place + 1) in _JOINTS and found:
            found[-1].append(last)
        elif not last.is_kind and opening not in ARTICLES and _takes_object(parsed, last, opening):
            found.append([last])
    return found


def _takes_object(parsed: ParsedQuestion, word: Word, opening: str) -> bool:
    following = _token(parsed, word.place + 1)
    if opening in BE and following in word_list("prepositions") - {"of"}:
        # "Responsible for the owner" is a relation, where "responsible for creating" only leads up to one.
        return not _token(parsed, word.place + 2).endswith("ing")
    return bool(word.verb_side) or following in ARTICLES or (opening in RELATIVES and following != "of")


def _mentions_after(parsed: ParsedQuestion) -> list[list[Word]]:
    """The roles, and then all the verbs as one: "specialises in", "was first introduced"."""
    roles = [phrase for phrase in parsed.phrases[1] if phrase[0].is_role]
    verbs = [phrase[0] for phrase in parsed.phrases[1] if is_verb_after(parsed, phrase[0])]
    return [*roles, verbs]


def is_verb_after(parsed: ParsedQuestion, word: Word) -> bool:
    """Whether a word that follows the name is a verb."""
    opens_noun = _token(parsed, word.place - 1) in word_list("determiners") | word_list("prepositions")
    return not (opens_noun or word.is_role or word.is_kind or word.text.endswith(("ly", "ing")))


def _token(parsed: ParsedQuestion, place: int) -> str:
    return "".join(parsed.tokens(place, place + 1))
