"""What qttt raises and warns, and pieces of its sentences. Every message is one line."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path


class QtttError(Exception):
    """The base of every error that qttt raises on purpose."""


class InputError(QtttError, ValueError):
    """An option, a state or a file cannot be used. The command exits with 2."""


class FileError(InputError):
    """A table or network file is missing, damaged or ambiguous."""


class TooSlow(InputError):
    """Someone's code ran out of time, which settles nothing about it."""


class WriteError(QtttError):
    """A file could not be written. The command exits with 1."""


class QtttWarning(UserWarning):
    """The work went on, but something about the input deserves a look."""


def warn(message: str) -> None:
    warnings.warn(message, QtttWarning, stacklevel=3)


def require_extra(extra: str, purpose: str, *packages: str) -> None:
    """Say what to install unless the `packages`, which the optional `extra` brings, are there."""
    missing = [package for package in packages if find_spec(package) is None]
    if missing:
        names = " ".join(missing)
        raise InputError(
            f"{purpose} needs {listed(missing)}: run pip install {names} where qttt is installed, "
            f'or pip install ".[{extra}]" in its folder; with pipx, run pipx inject qttt {names}; '
            f"with uv, install qttt again and add --with {','.join(missing)}"
        )


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn an OSError in the block into a FileError about this path."""
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error


def quoted(text: str) -> str:
    """A user's text as it may stand in a message: short, on one line, control codes escaped."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def printable(text: str) -> str:
    """`text` on one line, whatever a file name in it holds."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def counted(count: int, noun: str) -> str:
    """Such as "1 move" or "1,200 moves"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], word: str = "and") -> str:
    """Such as "1, 2 and 3"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} {word} {last}" if others else last


def capital(text: str) -> str:
    """The text with its first letter in upper case, and the rest as it is."""
    return text[0].upper() + text[1:]


def short_number(value: float | None) -> str:
    """A value to three significant digits."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:zg}"  # with z, it is never -0


def aligned(rows: list[list[str]]) -> str:
    """Rows of fields as a table, flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        fields = [field.rjust(width) for field, width in zip(row, widths, strict=True)]
        lines.append("  ".join(fields).rstrip())
    return "\n".join(lines)
