"""Checking arguments, in the caller's words: `episodes` in Python, `--episodes` in a command."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

from qttt.errors import InputError, listed, quoted

MAX_SEED = 2**63 - 1
StrPath = str | os.PathLike[str]
Paths = StrPath | Sequence[StrPath] | None
Wording = Callable[[str, object], str]  # from an argument's name, and its value or None


def as_keyword(name: str, value: object) -> str:
    return name if value is None else f"{name}={value!r}"


def as_flag(name: str, value: object) -> str:
    name = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name}" if value is None else f"--{name} {value}"


_wording: ContextVar[Wording] = ContextVar("wording", default=as_keyword)


@contextmanager
def worded(wording: Wording) -> Iterator[None]:
    """Inside the block, messages name arguments in this way."""
    token = _wording.set(wording)
    try:
        yield
    finally:
        _wording.reset(token)


def named(name: str, value: object = None) -> str:
    """An argument, with a value if one is given, as the caller would write it."""
    return _wording.get()(name, value)


def refusal(name: str, wanted: str, value: object) -> InputError:
    """The error for an argument whose value is not of the wanted kind."""
    if isinstance(value, str):
        given = quoted(value)
    elif isinstance(value, float | bool | None):
        given = repr(value)
    else:
        given = type(value).__name__
    return InputError(f"{named(name)} must be {wanted}, not {given}")


def number(name: str, value: Any, low: float, high: float) -> float:
    """Return the value if it is a number from low to high. NaN is outside every range."""
    if not _is_number(value):
        raise refusal(name, "a number", value)
    is_nan = value != value
    if is_nan or not low <= value <= high:
        raise InputError(f"{named(name)} must be from {low:,} to {high:,}")
    return float(value)


def whole(name: str, value: Any, low: int = -(10**30), high: int = 10**30) -> int:
    """Return the value if it is a whole number from low to high."""
    if not _is_number(value) or number(name, value, low, high) % 1:
        raise refusal(name, "a whole number", value)
    return int(value)


def seed_of(value: Any) -> int:
    return 0 if value is None else whole("seed", value, 0, MAX_SEED)


def switch(name: str, value: Any) -> bool:
    """Return the value if it is True or False."""
    is_collection = hasattr(value, "__len__")  # an array cannot even be compared with them
    if is_collection or value not in (True, False):
        raise refusal(name, "True or False", value)
    return bool(value)


def text(name: str, value: Any, example: str) -> str:
    if not isinstance(value, str):
        raise refusal(name, f"text such as {example!r}", value)
    return value


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise refusal(name, listed(choices, "or"), value)
    return value


def once_each(where: str, pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """The pairs as a dict. A second value for a name is refused, as it would undo the first."""
    given: dict[str, Any] = {}
    for name, value in pairs:
        if name in given:
            raise InputError(f"{where} can give {name} only once")
        given[name] = value
    return given


def path_of(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise refusal(name, "a path", value)
    return Path(os.fsdecode(value))


def path_or_none(name: str, value: Any) -> Path | None:
    return None if value is None else path_of(name, value)


def path_list(name: str, value: Any) -> list[Path]:
    """The paths of an argument that takes none, one or a list."""
    if value is None:
        return []
    given = value if isinstance(value, list | tuple) else [value]
    return [path_of(name, each) for each in given]


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)
