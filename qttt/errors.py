"""What qttt raises and warns. Every message is one line, fit to show to a user."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path


class QtttError(Exception):
    """The base of every error that qttt raises on purpose."""


class InputError(QtttError, ValueError):
    """An option, a state or a file cannot be used. The command exits with 2."""


class FileError(InputError):
    """A table or network file is missing, damaged or ambiguous."""


class WriteError(QtttError):
    """A file could not be written. The command exits with 1."""


class QtttWarning(UserWarning):
    """The work went on, but something about the input deserves a look."""


def warn(message: str) -> None:
    warnings.warn(message, QtttWarning, stacklevel=3)


def require_extra(module: str, extra: str, purpose: str) -> None:
    """Say what to install unless `module`, which the optional `extra` brings, is there."""
    if find_spec(module) is None:
        raise InputError(
            f'{purpose} needs {module}: run pip install ".[{extra}]" in the qttt folder'
        )


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error
