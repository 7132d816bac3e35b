"""A run's page as one HTML file, which holds its scripts, its styles and its data, and can fetch nothing."""

import base64
import gzip
import hashlib
import html
import json
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path, PurePath
from string import Template
from typing import Any

from factrail.evaluation.report import load_metrics
from factrail.evaluation.store import Run, RunStore
from factrail.evaluation.types import Result
from factrail.server.runs.labels import labels_of

STATIC = Path(__file__).with_name("static")

_ENTRY = "saved.js"
_IMPORTED = re.compile(r'(?<= from ")\.[^"]+(?=";$)', re.MULTILINE)


def saved_page(store: RunStore, run: Run, results: Sequence[Result]) -> str:
    """The page, in ASCII. It is meant to be passed on, so it names the run's files without their folders."""
    metrics = load_metrics(store, run)
    settings = metrics["system"]["settings"]
    data = {
        "run": run.to_dict()
        | {"files": [PurePath(file).name for file in run.definition.plan.files], "labels": labels_of(run)},
        "report": metrics
        | {"data": [], "options": {}, "system": {"settings": {"threshold": settings.get("threshold")}}},
        "items": [result.to_dict() for result in results],
    }
    style, start = (STATIC / "style.css").read_text("ascii"), f'import "{_ENTRY}";'
    imports = json.dumps({"imports": _modules(_ENTRY)})
    return Template(Path(__file__).with_name("saved.html").read_text("ascii")).substitute(
        title=html.escape(run.id),
        policy=f"default-src 'none'; script-src data: {_hash(imports)} {_hash(start)}; style-src {_hash(style)}",
        style=style,
        imports=imports,
        start=start,
        data=_packed(data),
    )


def _modules(name: str) -> dict[str, str]:
    """A module and all that it imports, as data URLs. Those have no folder, so each import gets its full name."""
    modules: dict[str, str] = {}

    def include(relative: re.Match[str]) -> str:
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative[0]))
        modules.update(_modules(imported))
        return imported

    code = _IMPORTED.sub(include, (STATIC / name).read_text("utf-8"))
    return modules | {name: f"data:text/javascript;charset=utf-8;base64,{_base64(code.encode())}"}


def _packed(data: Any) -> str:
    """In Base64, no text of a user's can end the element that holds it."""
    return _base64(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), compresslevel=6, mtime=0))


def _hash(content: str) -> str:
    return f"'sha256-{_base64(hashlib.sha256(content.encode()).digest())}'"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
