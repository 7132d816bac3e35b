"""Random sequences of changes to a folder and to its knowledge base, compared with a simple model."""

import random
import shutil
from collections import Counter
from itertools import count

import pytest

from factrail import InputError, KnowledgeBase

HEADINGS = ("Basic", "Starter")
SENTENCES = ("The fee is 10 euros.", "Support is by mail.", "The trial lasts a week.")
STEPS = 45


class Model:
    """Pairs of a heading and a sentence: those that were read, less those corrected, and the corrections' own."""

    def __init__(self):
        self.read = Counter()
        self.differences, self.corrections, self.roots, self.in_force = {}, {}, {}, set()

    def current(self):
        in_force = [self.corrections[change] for change in self.in_force & self.corrections.keys()]
        stated = self.read + Counter(new for _, new in in_force if new)
        return Counter({pair: n for pair, n in stated.items() if pair not in {old for old, _ in in_force}})

    def record(self, change, *, read=None, correction=None):
        self.roots[change] = change, True
        self.in_force.add(change)
        if correction:
            self.corrections[change] = correction
        else:
            self.differences[change] = read - self.read, self.read - read
            self.read = read

    def is_reversed(self, change):
        root, puts_in_force = self.roots[change]
        return (root in self.in_force) != puts_in_force

    def undo(self, undo, change):
        root, puts_in_force = self.roots[change]
        self.roots[undo] = root, not puts_in_force
        self.in_force ^= {root}
        came, went = self.differences.get(root, (Counter(), Counter()))
        self.read = self.read + went - came if puts_in_force else self.read + came - went


class LifeCycle:
    def __init__(self, kb, home, seed):
        self.kb, self.home, self.random, self.model = kb, home, random.Random(seed), Model()
        self.numbers, self.folder = count(), home / "first" / "docs"
        self.pages, self.hidden = {}, {}
        self.folder.mkdir(parents=True)
        self.anchor = self._own_lines()
        self.write_page()
        self.write_page()

    def write_page(self):
        self.pages[f"page{next(self.numbers)}.md"] = [*self._own_lines(), self._shared_line()]
        self.synchronise()

    def add_sentence(self):
        if self.pages:
            self.pages[self._any(self.pages)].append(self._shared_line())
            self.synchronise()

    def drop_sentence(self):
        if self.pages and len(lines := self.pages[self._any(self.pages)]) > 3:
            lines.pop(self.random.randrange(3, len(lines)))
            self.synchronise()

    def rename_page(self):
        if self.pages:
            self.pages[f"page{next(self.numbers)}.md"] = self.pages.pop(self._any(self.pages))
            self.synchronise()

    def delete_or_empty_page(self):
        if self.pages:
            name = self._any(self.pages)
            self.hidden[name] = self.pages.pop(name), self.random.random() < 0.5
            self.synchronise()

    def restore_page(self):
        if self.hidden:
            name = self._any(self.hidden)
            self.pages[name] = self.hidden.pop(name)[0]
            self.synchronise()

    def move_or_check_out(self):
        self.synchronise()
        relocate = self.random.choice([shutil.move, shutil.copytree])
        self.folder = relocate(self.folder, self.home / f"place{next(self.numbers)}" / "docs")
        self.synchronise()

    def synchronise(self):
        pages = {**self.pages, "anchor.md": self.anchor}
        pages |= {name: [] for name, (_, is_emptied) in self.hidden.items() if is_emptied}
        for file in self.folder.iterdir():
            file.unlink()
        for name, lines in pages.items():
            text = "".join(f"# {heading}\n\n{sentence}\n\n" for heading, sentence in lines)
            (self.folder / name).write_text(text)
        preview, change = (self.kb.add(self.folder, dry_run=dry_run, find_conflicts=False) for dry_run in (True, False))
        assert (preview.added_count, preview.ended_count, preview.sources) == (
            change.added_count,
            change.ended_count,
            change.sources,
        )
        if change.id:
            self.model.record(change.id, read=Counter(line for lines in pages.values() for line in lines))
        else:
            assert self.model.read == Counter(line for lines in pages.values() for line in lines)

    def correct(self):
        facts = [fact for fact in self.kb.facts() if fact.is_edit or fact.text in SENTENCES]
        if facts:
            fact, new = self.random.choice(facts), f"Rule {next(self.numbers)} applies."
            old = fact.context, fact.text
            if self.random.random() < 0.6:
                self.model.record(self.kb.edit(new, replaces=fact.id).id, correction=(old, (fact.context, new)))
            else:
                self.model.record(self.kb.retract(fact.id).id, correction=(old, None))

    def undo(self):
        change = self.random.choice(sorted(self.model.roots)[-6:])
        try:
            undo = self.kb.undo(change)
        except InputError:
            assert self.model.is_reversed(change) or change != max(self.model.roots)
        else:
            assert not self.model.is_reversed(change)
            self.model.undo(undo.id, change)

    def check(self):
        expected = self.model.current()
        assert Counter((fact.context, fact.text) for fact in self.kb.facts() if fact.context) == expected
        hits = self.kb.search(" ".join(HEADINGS), 1000, by_meaning=False)
        assert Counter((hit.fact.context, hit.fact.text) for hit in hits if hit.fact.context) == expected

    def _any(self, pages):
        return self.random.choice(sorted(pages))

    def _own_lines(self):
        return [(HEADINGS[0], f"Note {next(self.numbers)} holds.") for _ in range(3)]

    def _shared_line(self):
        return self.random.choice(HEADINGS), self.random.choice(SENTENCES)


@pytest.mark.parametrize("seed", range(3))
def test_the_current_facts_are_the_pages_and_the_corrections_in_force(tmp_path, seed):
    with KnowledgeBase(tmp_path / "kb") as kb:
        cycle = LifeCycle(kb, tmp_path, seed)
        steps = [cycle.write_page, cycle.drop_sentence, cycle.rename_page, cycle.move_or_check_out, cycle.synchronise]
        steps += [cycle.add_sentence, cycle.delete_or_empty_page, cycle.restore_page] * 2
        steps += [cycle.correct] * 4 + [cycle.undo] * 6
        for _ in range(STEPS):
            cycle.random.choice(steps)()
            cycle.check()
