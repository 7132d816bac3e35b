import ast
import dataclasses
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import factrail
from factrail.evaluation import comparison, report, store, types

PACKAGE = Path(factrail.__file__).parent
ROOT = Path(__file__).parents[2]

# The other classes are results, which users read but do not make.
CONSTRUCTED = {"Checker", "Choice", "Guard", "KnowledgeBase", "Passage", "Question", "Solution", "Usage"}
# Members that only factrail itself has a use for, or whose values are of private classes.
PRIVATE_MEMBERS = {
    "Audit": {"path", "has_gates", "baseline"},
    "Comparison": {"first", "second", "fixed", "broken"},
    "Fact": {"setting"},
    "Guard": {"session"},
    "Hop": {"from_fact"},
    "KnowledgeBase": {"add_upload", "retriever", "version"},
    "Profile": {"score", "weights", "notes"},
    "Report": {"details", "missed_gates"},
}
# What is promised of the private classes that public members lead to.
REACHED = {
    "Comparison": [(".metrics[NAME]", comparison.MetricChange, "first second difference p_value")],
    "Report": [
        (".run", store.Run, "id status"),
        (".results[N]", types.Result, "credit error output to_dict"),
        (".breakdowns[BY][GROUP]", report.Summary, "n errors metrics"),
    ],
}


def test_the_public_names_keep_their_signatures(pin):
    pin("python.txt", [*(promise for name in factrail.__all__ for promise in _of_name(name)), *_of_integrations()])


def test_importing_the_package_imports_nothing_else_of_it():
    program = "import sys, factrail; print([name for name in sys.modules if name.startswith('factrail.')])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_the_docs_and_the_examples_use_no_private_module():
    modules = [module.name for module in pkgutil.iter_modules([PACKAGE]) if module.name != "integrations"]
    private = re.compile(rf"\bfactrail\.(?:{'|'.join(modules)}|integrations\.explaining)\b")
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.py")]
    assert [(file.name, found) for file in files for found in private.findall(file.read_text("utf-8"))] == []


def test_the_page_of_promises_lists_every_public_name():
    page = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in factrail.__all__ if not re.search(rf"`{name}[`(]", page)] == []


def _of_name(name):
    thing, heading = getattr(factrail, name), f"factrail.{name}"
    if not inspect.isclass(thing):
        lines = _calls(name, _parsed(thing))
    elif issubclass(thing, Exception):
        lines = [f"is a kind of {base.__name__}" for base in thing.__mro__[1:-2]]
    else:
        lines = [*(_calls(name, _parsed(thing)) if name in CONSTRUCTED else []), *_members(thing)]
    for path, kind, names in REACHED.get(name, []):
        lines += [path + line for line in _members(kind) if line.strip(".()") in names.split()]
    return [(heading, line) for line in lines]


def _members(kind):
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for name in dict.fromkeys([*fields, *vars(kind)]):
        is_special = name in ("__enter__", "__iter__", "__aiter__", "__bool__")
        if is_special or not (name.startswith("_") or name in PRIVATE_MEMBERS.get(kind.__name__, ())):
            member = getattr(kind, name, None)
            prefix = "async ." if inspect.iscoroutinefunction(member) else "."
            yield from _calls(prefix + name, _parsed(member)) if inspect.isfunction(member) else [prefix + name]


def _parsed(function):
    """Its parameters as `ast` has them, which is how those of the integrations are read."""
    bare = []
    for each in inspect.signature(function).parameters.values():
        is_plain = each.default is each.empty or isinstance(each.default, str | int | float | tuple | None)
        bare.append(each.replace(annotation=each.empty, default=each.default if is_plain else ...))
    return ast.parse(f"def f{inspect.Signature(bare)}: ...".replace("Ellipsis", "...")).body[0].args


def _calls(name, parameters):
    """A line for the parameters that have a place, and one for each keyword, so that a new keyword breaks nothing."""

    def written(parameter, default):
        return parameter.arg + (f"={ast.unparse(default)}" if default else "")

    defaults = [None] * (len(parameters.args) - len(parameters.defaults)) + parameters.defaults
    placed = [written(*pair) for pair in zip(parameters.args, defaults, strict=True) if pair[0].arg != "self"]
    keywords = list(zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True))
    placed += [f"*{parameters.vararg.arg}"] if parameters.vararg else []
    placed += [f"{parameter.arg}=REQUIRED" for parameter, default in keywords if not default]
    yield f"{name}({', '.join(placed)})"
    yield from (f"{name}(..., {written(parameter, default)})" for parameter, default in keywords if default)
    if parameters.kwarg:
        yield f"{name}(..., **keywords)"


def _of_integrations():
    """From their source, since their hosts are not installed here."""
    for path in sorted(PACKAGE.glob("integrations/*.py")):
        body = ast.parse(path.read_text("utf-8")).body
        assigned = {ast.unparse(node.targets[0]): node.value for node in body if isinstance(node, ast.Assign)}
        defined = {node.name: node for node in body if hasattr(node, "name")}
        for name in ast.literal_eval(assigned.get("__all__", "[]")):
            yield from ((f"factrail.integrations.{path.stem}.{name}", line) for line in _of_definition(defined[name]))


def _of_definition(node):
    if isinstance(node, ast.FunctionDef):
        yield from _calls(node.name, node.args)
        return
    yield from (f"is a kind of {ast.unparse(base)}" for base in node.bases)
    for member in node.body:
        if isinstance(member, ast.AnnAssign):
            yield f".{member.target.id}"
        elif getattr(member, "name", "") == "__init__":
            yield from _calls(node.name, member.args)
