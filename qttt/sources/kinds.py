"""The kinds of SOURCE, told apart without opening them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from qttt.checks import named
from qttt.errors import warn
from qttt.table.qtable import BasePlayer

Source = Any  # a path, a Command, a Player, a dict, a list, an array, a DataFrame or a function
FIVE, FIVE_PATTERNS = SHIPPED = ("five", "five-patterns")  # the players that come with qttt


@dataclass(frozen=True)
class Command:
    """A source that is run. Only the command line makes one of a string."""

    words: tuple[str, ...]
    name: str


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def is_shipped(source: Source) -> bool:
    """Whether it names a player that comes with qttt, and no file or folder of the user's."""
    return is_path(source) and os.fsdecode(source) in SHIPPED and not os.path.lexists(source)


def is_run(source: Source, function: str | None) -> bool:
    """Whether it is a command, or a Python file whose function is asked for."""
    is_python = is_path(source) and os.fsdecode(source).lower().endswith(".py")
    return isinstance(source, Command) or (is_python and function is not None)


def options_for(source: Source, among: Sequence[Source], reading: dict[str, Any]) -> dict[str, Any]:
    """For one of several sources: without the options that are meant for the others.

    Among tables and functions, a layout is the functions' if it has `board=`, or else the tables'.
    """
    function, layout = reading.get("function"), reading.get("layout")
    options = reading if is_run(source, function) else reading | {"function": None, "timeout": None}
    is_code = [is_run(each, function) or callable(each) for each in (source, *among)]
    is_for_code = isinstance(layout, str) and bool(re.search(r"(^|,)\s*board\s*=", layout))
    if layout is None or len(set(is_code)) == 1 or is_code[0] == is_for_code:
        return options
    if is_code[0]:
        warn(f"{named('layout')} has no board=, so it is for the tables, not for {name_of(source)}")
    return options | {"layout": None}


def name_of(source: Source) -> str:
    if is_path(source):
        return os.fsdecode(source)
    if isinstance(source, Command):
        return source.name
    if isinstance(source, BasePlayer) and source.is_code:
        return f"the {source.noun}"
    return f"the {'function' if callable(source) else type(source).__name__}"
