"""The file that `solver new` starts a user with."""

import keyword
import re
from pathlib import Path
from string import Template

from factrail import bundled
from factrail.errors import InputError
from factrail.files.writing import atomic_write


def write_new_solver(name: str) -> str:
    """Write NAME.py, a solver that runs as it is, and return its FILE.py:Class."""
    path = Path(name if name.endswith(".py") else f"{name}.py")
    class_name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_]", path.stem))
    if not class_name.isidentifier() or keyword.iskeyword(class_name):
        raise InputError(f"{path.stem!r} cannot name a solver. Use letters, digits, - and _, and start with a letter.")
    if path.exists():
        raise InputError(f"{path} exists. Choose another name.")
    template = Template(bundled.read_text(__package__, "new_solver.py.txt"))
    with atomic_write(path) as file:
        file.write(template.substitute(name=path.stem, file=path.name, Name=class_name))
    return f"{path}:{class_name}"
