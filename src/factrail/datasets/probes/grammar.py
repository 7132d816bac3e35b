"""Filling the templates of templates.toml with words."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from factrail import bundled
from factrail.datasets.probes.trees import Tree, as_sentence
from factrail.datasets.probes.vocabulary import Vocabulary, entry_trees

_PLURAL_SHARE = 0.35


class OutOfWordsError(Exception):
    """A template needs more words of a class, which is the argument, than the vocabulary has."""


@cache
def read_templates() -> dict[str, dict[str, list[str]]]:
    """The tables `phrases` and `subcases`."""
    return bundled.read_toml(__package__, "templates.toml")


def fill(template: str, vocabulary: Vocabulary, rng: random.Random) -> tuple[Tree, Tree]:
    """The premise and the hypothesis of `template`. No entry of `vocabulary` fills two slots."""
    premise, hypothesis = _Filler(vocabulary, rng).expand(template.replace("=>", ""))
    return as_sentence(premise), as_sentence(hypothesis)


@cache
def _tokens(template: str) -> list[str]:
    return re.findall(r"[()]|[^\s()]+", template)


@dataclass
class _Filler:
    vocabulary: Vocabulary
    rng: random.Random
    used: set[str] = field(default_factory=set)

    def expand(self, template: str) -> list[Tree]:
        return list(self._read(iter(_tokens(template)), {}))

    def _read(self, tokens: Iterator[str], slots: dict[str, list[Tree]]) -> Iterator[Tree]:
        """The trees up to the next closing bracket."""
        while (token := next(tokens, ")")) != ")":
            if token == "(":
                label, children = next(tokens), tuple(self._read(tokens, slots))
                yield Tree(label, children) if children[0].label else Tree(label, word=children[0].word)
            elif token.startswith("$"):
                slot, _, form = token[1:].partition(".")
                if slot not in slots:
                    slots[slot] = self._choose(slot.rstrip("0123456789"), form)
                yield from _in_form(slots[slot], form)
            else:
                yield Tree("", word=token)

    def _choose(self, name: str, form: str) -> list[Tree]:
        if phrases := read_templates()["phrases"].get(name):
            return self.expand(self.rng.choice(phrases))
        entries = self.vocabulary.get(name, ())
        if self.used.issuperset(entries):
            raise OutOfWordsError(name)
        while (entry := self.rng.choice(entries)) in self.used:
            pass
        self.used.add(entry)
        return entry_trees(name, entry, plural=form == "plural" or self.rng.random() < _PLURAL_SHARE)


def _in_form(trees: list[Tree], form: str) -> list[Tree]:
    match form:
        case "was":
            return [Tree("VBD", word="were" if trees[-1].leaves()[-1].label == "NNS" else "was")]
        case "participle":
            return [trees[0]._replace(label="VBN"), *trees[1:]]
        case "verb":
            return trees[:1]
        case _:
            return trees
