"""The knowledge base, as callers see it."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self, get_args

from filelock import FileLock

from factrail.errors import InputError
from factrail.files.writing import storage_errors
from factrail.knowledge.facts import Action, Change, Conflict, Fact, Hit, Source, Statement
from factrail.knowledge.grammar import with_topics
from factrail.knowledge.index.keyword_search import read_choice
from factrail.knowledge.ingest import source_sync
from factrail.knowledge.ingest.source_files import find_roots
from factrail.knowledge.ingest.statements import Given, as_statement, require_text, sentences_of
from factrail.knowledge.open_files import WatchedFolder
from factrail.knowledge.retriever import Retriever
from factrail.knowledge.store import corrections, undo
from factrail.knowledge.store.reader import FILE_NAME, Store, open_database
from factrail.knowledge.store.sources import require_name
from factrail.knowledge.store.transaction import Transaction
from factrail.models.load import load_nli_model, shared_nli_model
from factrail.models.protocols import NLIModel

Format = Literal["auto", "documents", "sentences", "triples"]


class KnowledgeBase:
    """A folder of facts that can be corrected. Any number of threads and processes can use one at once.

    The folder is made if it is missing, unless `create` is false. `model` finds what an edit replaces, and conflicts.
    A plain NLI model has not learned that, so the default model takes its place.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        create: bool = True,
        model: str | os.PathLike[str] | NLIModel | None = None,
    ) -> None:
        self._given_model = model
        self.folder = Path(folder).absolute()
        if self.folder.is_file():
            raise InputError(f"{folder} is a file, and a knowledge base is a folder. Make one with factrail kb add.")
        if not create and not (self.folder / FILE_NAME).exists():
            raise InputError(f"There is no knowledge base in {folder}. Make one with: factrail kb add {folder} FILE")
        self._files = WatchedFolder(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"KnowledgeBase({str(self.folder)!r})"

    def close(self) -> None:
        """Close its files."""
        self._files.close()

    def add(
        self,
        *paths: str | os.PathLike[str],
        format: Format = "auto",
        name: str | None = None,
        dry_run: bool = False,
        find_conflicts: bool = True,
    ) -> Change:
        """Add files and folders, all or none. One that was added before, even at another path, is synchronised.

        `name` says outright which source one file or folder is: one that the knowledge base holds, or a new one.
        With `find_conflicts`, the change reports what its first 100 new facts contradict.
        """
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            raise InputError("Each file or folder must be a path. Pass a list of them as *paths.")
        if format not in get_args(Format):
            raise InputError(f"The format is auto, documents, sentences or triples, not {format!r}.")
        if name is not None and require_name(name) and len(paths) > 1:
            raise InputError("A name is for one file or folder. Add each one by itself.")
        roots = find_roots(paths, but_not=self.folder)
        return self._addition(
            lambda transaction: source_sync.add_files(transaction, roots, self.folder, format, name),
            dry_run,
            find_conflicts,
        )

    def add_facts(
        self, facts: Iterable[Given], *, source: str | None = None, dry_run: bool = False, find_conflicts: bool = True
    ) -> Change:
        """Add sentences, or (subject, relation, value) tuples. With `source`, they replace its earlier facts."""
        is_triple = isinstance(facts, tuple) and len(facts) == 3 and isinstance(facts[1], str) and facts[1][-1:] != "."
        given = map(as_statement, [facts] if is_triple or isinstance(facts, str) else facts)
        sentences = (sentence for statement in given for sentence in sentences_of(statement))
        return self._add(sentences, source, dry_run, find_conflicts)

    def add_text(
        self, text: str, *, source: str | None = None, dry_run: bool = False, find_conflicts: bool = True
    ) -> Change:
        """Add plain text or Markdown, which is read as a file is. With `source`, it replaces its earlier facts."""
        from factrail.knowledge.ingest.documents import statements_in

        require_text(text)
        # With a source, adding nothing would remove all of its facts.
        if not (statements := list(statements_in(text))):
            raise InputError("There is nothing to add: the text holds no sentence.")
        return self._add(statements, source, dry_run, find_conflicts)

    def add_upload(self, path: Path, *, dry_run: bool = False) -> Change:
        """Add a file that will not be kept, as the source that has the file's bare name."""
        from factrail.knowledge.ingest.readers import read_statements

        # Adding nothing would remove all of the source's facts.
        if not (statements := list(read_statements(path, "auto"))):
            raise InputError(f"There is nothing to add: {path} holds no sentence.")
        return self._add(statements, path.name, dry_run, find_conflicts=not dry_run)

    def edit(self, fact: Given, *, replaces: int | Sequence[int] | None = None, dry_run: bool = False) -> Change:
        """Add `fact`, and supersede the facts that it replaces, which a model finds.

        Where that is in doubt, `AmbiguousEditError` lists the candidates. `replaces` names the facts outright.
        """
        from factrail.knowledge.editing import plan_edit

        rivals: dict[Fact, float] = {}

        def write(transaction: Transaction) -> None:
            named = None if replaces is None else self._current([replaces] if isinstance(replaces, int) else replaces)
            plan = plan_edit(as_statement(fact), named, replace(self.retriever, may_fall_back=True), self._model())
            transaction.insert(plan.statements)
            corrections.correct(transaction, (target.id for target in plan.targets), transaction.id)
            rivals.update(plan.rivals)

        change = self._change("edit", write, dry_run)
        ended = {fact.id for fact in change.ended}
        left = [
            Conflict(new, old, score) for new in change.added for old, score in rivals.items() if old.id not in ended
        ]
        return replace(change, conflicts=tuple(left))

    def conflicts(self, *facts: int) -> list[Conflict]:
        """The pairs of current facts that contradict each other, or only those of the facts with these ids."""
        from factrail.knowledge.conflicts import find_conflicts

        chosen = self._store.current(self._store.fact(id).id for id in facts).values() if facts else self.facts()
        return find_conflicts(chosen, self.retriever, self._model, len(facts) or self.count())

    def retract(self, *facts: int, source: str | os.PathLike[str] | None = None, dry_run: bool = False) -> Change:
        """Take facts out of use: by their ids, with their copies, or by the source or folder that they came from."""
        if not facts and source is None:
            raise InputError("There is nothing to retract. Name the ids of facts, or a source.")

        def write(transaction: Transaction) -> None:
            corrections.correct(transaction, [fact.id for fact in self._current(facts)], transaction.id)
            if source is not None:
                source_sync.retract_sources(
                    transaction, os.fspath(source) if isinstance(source, os.PathLike) else source
                )

        return self._change("retract", write, dry_run)

    def undo(self, change: int | None = None) -> Change:
        """Reverse a change, by default the last that is in force. An undo is a change, and can be undone."""
        return self._change(
            "undo",
            lambda transaction: undo.undo(transaction, None if change is None else self._store.change(change).id),
        )

    def backup(self, folder: str | os.PathLike[str]) -> None:
        """Copy the facts and their history to `folder`, which is then a knowledge base. Writes may go on meanwhile."""
        target = Path(folder)
        with storage_errors(target):
            if target.is_file() or any(target.glob(f"{FILE_NAME}*")):
                raise InputError(f"{folder} is a file, or already holds a knowledge base. Name a new folder.")
        # Its own connection, so that a long copy holds up no reader.
        self._files.current()
        with closing(open_database(self.folder)) as database:
            database.copy_to(target / FILE_NAME)

    def search(self, query: str, limit: int = 10, *, by_meaning: bool | None = None) -> list[Hit]:
        """The current facts that best match `query`: by its words, and by its meaning too in a small knowledge base."""
        if not isinstance(query, str) or not isinstance(limit, int) or limit < 1:
            raise InputError(f"A search takes a string and a limit from 1, not {query!r} and {limit!r}.")
        return self.retriever.search(query, limit, by_meaning)

    def fact(self, id: int) -> Fact:
        """The fact with this id, current or not."""
        return self._store.fact(id)

    def facts(self, *, ended_too: bool = False) -> Iterator[Fact]:
        """The current facts, or all that there have been, the oldest first."""
        return self._store.facts(ended_too=ended_too)

    def count(self) -> int:
        """How many facts are current."""
        return self._store.count()

    def sources(self) -> list[Source]:
        """The files and names that facts come from, and those that were retracted, in order of name."""
        return self._store.sources()

    def history(self, fact: int | None = None, *, limit: int | None = None) -> list[Change]:
        """The changes, or those to one fact, the newest first."""
        return self._store.changes(None if fact is None else self._store.fact(fact).id, limit)

    @property
    def index(self) -> str:
        """Where its words are searched: "embedded", or the URL of an OpenSearch server."""
        return read_choice(self.folder)

    def use_index(self, index: str) -> None:
        """From now on, search the OpenSearch server at this URL, or the "embedded" index. The choice is stored.

        The facts are loaded first, and if that fails the choice stays as it was.
        """
        with self._write_lock():
            self.retriever.indexes.keywords.choose(index)

    @property
    def version(self) -> str:
        """The number and the time of the last change, for work whose results must all come from one state."""
        return next((f"change {change.id} of {change.at}" for change in self.history(limit=1)), "no change")

    @property
    def retriever(self) -> Retriever:
        """Over what the folder holds now. Take it anew for each use, since the folder may be rebuilt."""
        return self._files.current()

    @property
    def _store(self) -> Store:
        return self.retriever.store

    def _model(self) -> NLIModel:
        if isinstance(self._given_model, str | os.PathLike):
            self._given_model = load_nli_model(self._given_model)
        return self._given_model if self._given_model and self._given_model.max_segments > 1 else shared_nli_model()

    def _add(self, statements: Iterable[Statement], source: str | None, dry_run: bool, find_conflicts: bool) -> Change:
        def write(transaction: Transaction) -> None:
            if source is None:
                transaction.insert(transaction.without_repeats(list(with_topics(statements))))
            else:
                name = os.fspath(source) if isinstance(source, os.PathLike) else source
                source_sync.add_named(transaction, name, with_topics(statements))

        return self._addition(write, dry_run, find_conflicts)

    def _addition(self, write: Callable[[Transaction], None], dry_run: bool, find_conflicts: bool) -> Change:
        """The comparison comes after the transaction, so that other writers do not wait for the model."""
        from factrail.knowledge.conflicts import with_conflicts

        change = self._change("add", write, dry_run)
        change = replace(change, uncompared_count=change.added_count)
        return with_conflicts(change, self.retriever, self._model) if find_conflicts else change

    def _current(self, numbers: Iterable[int]) -> list[Fact]:
        facts = list(dict.fromkeys(map(self._store.fact, numbers)))
        for fact in facts:
            if fact.state != "current":
                raise InputError(f"Fact {fact.id} is already {fact.state}. Its history shows the change that did it.")
        return facts

    def _change(self, action: Action, write: Callable[[Transaction], None], dry_run: bool = False) -> Change:
        """Run `write` in one transaction. A dry run does the same work, and rolls it back."""
        with (
            self._writable_folder(dry_run) as folder,
            nullcontext() if dry_run else self.retriever.indexes.keywords.synchronised(),
            closing(open_database(folder)) as database,
            database.writing() as connection,
        ):
            transaction = Transaction(connection, action, dry_run=dry_run)
            write(transaction)
            return transaction.finish()

    @contextmanager
    def _writable_folder(self, dry_run: bool) -> Iterator[Path]:
        """Its own folder, locked. A dry run on a knowledge base that cannot be written gets a temporary copy."""
        if dry_run and not all(os.access(path, os.W_OK) for path in (self.folder, self.folder / FILE_NAME)):
            with tempfile.TemporaryDirectory(prefix="factrail-") as copy:
                self.backup(copy)
                yield Path(copy)
        else:
            with self._write_lock():
                yield self.folder

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        self._files.current()  # Taking the lock would make a folder that has been deleted.
        with storage_errors(self.folder), FileLock(self.folder / "locks" / "write.lock"):
            yield
