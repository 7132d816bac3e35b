"""The errors that factrail raises on purpose. Each message says where, what, and what to do."""

import importlib.util
import re
import sys

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")


class FactrailError(Exception):
    """The base of every error that factrail raises on purpose."""


class InputError(FactrailError):
    """An argument, a file or a row cannot be used as it is."""


class LimitError(InputError):
    """The input is larger than a limit allows. The message names the setting that raises the limit."""


class ModelError(FactrailError):
    """A model could not be fetched, built, loaded or run."""


class StorageError(FactrailError):
    """Results or caches could not be read or written."""


class MissingExtraError(FactrailError):
    """A feature needs an optional dependency that is not installed."""


def one_line(message: object) -> str:
    """A message or a file's name, with an escape in place of each character that a terminal would act on."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(message))


def first_line(error: BaseException) -> str:
    """The start of another library's message, to quote inside one of ours."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Raise the one-line install hint unless all of `modules` can be imported."""
    if any(importlib.util.find_spec(module) is None for module in modules):
        # This interpreter has factrail, from wherever it came, so pip keeps that and adds only the extra.
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        command = f'{python} -m pip install "factrail[{extra}]"'
        raise MissingExtraError(f"{feature} needs the {extra} extra. Install it with: {command}")
