"""Parse trees, and the two ways in which NLI files write them."""

import re
from functools import reduce
from typing import NamedTuple


class Tree(NamedTuple):
    """A phrase with `children`, or a part of speech with its `word`."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str = ""

    def leaves(self) -> list["Tree"]:
        return [leaf for child in self.children for leaf in child.leaves()] if self.children else [self]

    def tokenised(self) -> str:
        """The words with a space between each two, punctuation included."""
        return " ".join(leaf.word for leaf in self.leaves())

    def prose(self) -> str:
        return re.sub(r" ([,.])", r"\1", self.tokenised())

    def labelled(self) -> str:
        """The Penn Treebank form."""
        return f"({self.label} {self.word or ' '.join(child.labelled() for child in self.children)})"

    def binary(self) -> str:
        """The unlabelled form, with wide phrases branching to the right."""
        parts = [child.binary() for child in reversed(self.children)]
        return reduce(lambda right, left: f"( {left} {right} )", parts) if parts else self.word


def as_sentence(clause: Tree) -> Tree:
    """`clause` under a root, with a capital and a full stop."""
    return Tree("ROOT", (_capitalised(Tree(clause.label, (*clause.children, Tree(".", word=".")))),))


def _capitalised(tree: Tree) -> Tree:
    if tree.children:
        return Tree(tree.label, (_capitalised(tree.children[0]), *tree.children[1:]))
    return Tree(tree.label, word=tree.word[0].upper() + tree.word[1:])
