"""Hashes of a user's code and of the code that it calls, by which a resumed run knows that it is unchanged.

Installed packages, data files and the values of variables are not followed.
"""

import ast
import dis
import hashlib
import inspect
import linecache
import site
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

Fingerprint = dict[str, str]
"""A hash for each file that the code is in, by the file's name."""

_NOT_IN_A_FILE = "this program"


def fingerprint_of_file(path: Path) -> Fingerprint:
    """Of a whole file, and of the user's files that it imports."""
    reached = _Reached(path)
    reached.add_file(path.resolve())
    return reached.fingerprint()


def fingerprint_of(given: Any) -> Fingerprint | None:
    """Of a function, a class or an object, and of what it uses. None if its source cannot be found.

    The rest of its own file is left out, because the call that resumes a run is often added to that file.
    """
    function = given.func if isinstance(given, partial) else given
    code = function if inspect.isroutine(function) or inspect.isclass(function) else type(function)
    try:
        source, path = inspect.getsource(code), Path(inspect.getfile(inspect.unwrap(code)))
    except (OSError, TypeError):
        return None
    owner = None if inspect.isclass(function) else getattr(function, "__self__", function)
    reached = _Reached(path)
    reached.add_text(f"{source}{getattr(owner, 'settings', '')}")
    reached.add_object(given)
    return reached.fingerprint()


class _Reached:
    """The code that can be reached from the file `start`: other files whole, and of `start` the parts in use."""

    def __init__(self, start: Path) -> None:
        self._start = start.resolve()
        self._package = [folder for folder in self._start.parents if (folder / "__init__.py").exists()][-1:]
        self._name = start.name if start.is_file() else _NOT_IN_A_FILE
        self._texts: dict[str, set[bytes]] = defaultdict(set)
        self._seen: set[object] = set()
        self._objects: dict[int, object] = {}

    def fingerprint(self) -> Fingerprint:
        return {
            name: hashlib.sha256(b"".join(sorted(self._texts[name]))).hexdigest()[:16] for name in sorted(self._texts)
        }

    def add_text(self, text: str) -> None:
        self._texts[self._name].add(text.encode(errors="backslashreplace"))

    def add_file(self, path: Path) -> None:
        if self._is_new(path):
            self._texts[f"{path.parent.name}/{path.name}" if path.stem == "__init__" else path.name].add(
                path.read_bytes()
            )
            self._add_imports(_parsed(path.read_bytes()), path)

    def add_object(self, value: Any) -> None:
        if id(value) in self._objects:
            return
        self._objects[id(value)] = value
        if isinstance(value, partial):
            arguments = [*enumerate(value.args), *value.keywords.items()]
            self.add_text(repr([pair for pair in arguments if isinstance(pair[1], str | int | float)]))
            parts = [value.func, *(argument for _, argument in arguments)]
        elif inspect.ismethod(value):
            parts = [value.__func__, value.__self__]
        elif inspect.ismodule(value):
            self._add_neighbour(Path(vars(value).get("__file__") or ""))
            parts = []
        elif isinstance(value, FunctionType):
            parts = self._add_function(value)
        elif inspect.isclass(value):
            members = [member for kind in value.__mro__ for member in vars(kind).values()]
            parts = [member for member in members if isinstance(member, FunctionType)]
            parts += [member.__func__ for member in members if isinstance(member, staticmethod | classmethod)]
            parts += [member.fget for member in members if isinstance(member, property)]
        else:
            # Decorators such as `cache` keep the function in `__wrapped__`.
            parts = [type(value), inspect.getattr_static(value, "__wrapped__", None)]
        for part in parts:
            self.add_object(part)

    def _add_function(self, function: FunctionType) -> list[Any]:
        """Add its source, and return the objects that it refers to."""
        path, used = Path(function.__code__.co_filename), []
        if path.is_file() and path.resolve() != self._start:
            self._add_neighbour(path)
        else:
            with suppress(OSError):
                source = inspect.getsource(function.__code__)
                self.add_text(source)
                # Under `if True`, the source of a method parses whatever its indentation.
                self._add_imports(_parsed(f"if True:\n{source}" if source[0].isspace() else source), path)
                names = set(_global_names(function.__code__))
                self._add_definitions(names, path)
                used = [function.__globals__.get(name) for name in names]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The cell is empty.
                used.append(cell.cell_contents)
        return used

    def _add_definitions(self, names: set[str], path: Path) -> None:
        """The statements of the module that give `names` their values, and those that these use in turn."""
        statements = list(_statements(_parsed("".join(linecache.getlines(str(path))))))
        while names := {name for name in names if self._is_new((path, name))}:
            defining = [statement for statement in statements if names & _bound_by(statement)]
            for statement in defining:
                if not isinstance(statement, ast.Import | ast.ImportFrom):
                    self.add_text(ast.unparse(statement))
                self._add_imports(statement, path)
            names = {name for statement in defining for name in _used_by(statement)}

    def _add_imports(self, tree: ast.AST, path: Path) -> None:
        """Imports are read from the source, so that one inside a function counts before it has run."""
        searched = [path.parent, *(package.parent for package in self._package), *map(Path, sys.path)]
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                found = _files_of((alias.name for alias in node.names), searched)
            elif isinstance(node, ast.ImportFrom):
                folders = path.resolve().parents[node.level - 1 : node.level] if node.level else searched
                found = _files_of((f"{node.module or ''}.{alias.name}" for alias in node.names), folders)
            else:
                continue
            for file in found:
                self._add_neighbour(file)

    def _add_neighbour(self, path: Path) -> None:
        path = path.resolve()
        # Code that is itself installed, such as a solver's entry point, owns the rest of its package.
        is_own = not _is_installed(path) or (
            _is_installed(self._start) and any(map(path.is_relative_to, self._package))
        )
        is_own = is_own and not path.is_relative_to(Path(__file__).resolve().parent)
        if is_own and path != self._start and path.suffix == ".py" and path.is_file():
            self.add_file(path)

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def _is_installed(path: Path) -> bool:
    return any(map(path.is_relative_to, _library_folders()))


@cache
def _library_folders() -> list[Path]:
    installed = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    folders = [*installed, *site.getsitepackages(), site.getusersitepackages()]
    return [Path(folder).resolve() for folder in folders]


def _files_of(modules: Iterable[str], folders: Iterable[Path]) -> Iterator[Path]:
    """The files that importing each dotted name would run."""
    for module in modules:
        parts = module.strip(".").split(".")
        for folder in folders:
            stems = [folder.joinpath(*parts[: count + 1]) for count in range(len(parts))]
            files = [
                file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py")) if file.is_file()
            ]
            if files:
                yield from files
                break


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _statements(tree: ast.AST) -> Iterator[ast.AST]:
    """Those that run when the module does, within `if`, `try` and `with` too."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.If | ast.Try | ast.ExceptHandler | ast.With | ast.For | ast.While):
            yield from _statements(node)
        elif isinstance(node, ast.stmt):
            yield node


def _used_by(statement: ast.AST) -> set[str]:
    """The globals that it reads. A function's parameter may share its name with one that it does not."""
    with suppress(SyntaxError):
        return set(_global_names(compile(ast.unparse(statement), "", "exec")))
    return set()


def _bound_by(statement: ast.AST) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
        case ast.Assign(targets=targets):
            return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.AugAssign(target=ast.Name(id=name)):
            return {name}
    return set()


def _parsed(source: str | bytes) -> ast.AST:
    """The source of a lambda can be a part of a line, and that of a notebook's cell can have magics."""
    with suppress(SyntaxError, ValueError):
        return ast.parse(source)
    return ast.Module([], [])
