"""The kinds of SOURCE, and the files that one stands for, told without opening it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, TypedDict

from qttt.checks import named, path_of
from qttt.errors import FileError, readable, warn
from qttt.files.folder import TABLE_NAMES, has_tables
from qttt.files.kinds import Folder
from qttt.table.qtable import BasePlayer

Source = Any  # a path, a Command, a Player, a dict, a list, an array, a DataFrame or a function
FIVE, FIVE_PATTERNS = SHIPPED = ("five", "five-patterns")  # the players that come with qttt
_FOLDER = Path(__file__).parent.parent / "five"
SHIPPED_FILES = {FIVE: _FOLDER / "five.npz", FIVE_PATTERNS: _FOLDER / "patterns.npz"}


class Opening(TypedDict, total=False):
    """The keywords that say how to open a source."""

    board: str | None
    win: int | None
    layout: str | None
    function: str | None
    timeout: float | None


@dataclass(frozen=True)
class Command:
    """A source that is run. Only the command line makes one of a string."""

    words: tuple[str, ...]


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def is_shipped(source: Source) -> bool:
    """Whether it names a player that comes with qttt, and no file or folder of the user's."""
    return is_path(source) and os.fsdecode(source) in SHIPPED and not os.path.lexists(source)


def is_run(source: Source, function: str | None) -> bool:
    """Whether it is a command, or a Python file whose function is asked for."""
    is_python = is_path(source) and os.fsdecode(source).lower().endswith(".py")
    return isinstance(source, Command) or (is_python and function is not None)


def options_for(source: Source, among: Sequence[Source], reading: Opening) -> Opening:
    """For one of several sources: without the options that are meant for the others.

    Among tables and functions, a layout is the functions' if it has `board=`, or else the tables'.
    """
    function, layout = reading.get("function"), reading.get("layout")
    options: Opening = (
        reading if is_run(source, function) else reading | {"function": None, "timeout": None}
    )
    is_code = [is_run(each, function) or callable(each) for each in (source, *among)]
    if layout is None or len(set(is_code)) == 1:
        return options
    from qttt.agents.layout import Layout

    if is_code[0] == bool(Layout.parse(layout).board):
        return options
    if is_code[0]:
        warn(f"{named('layout')} has no board=, so it is for the tables, not for {name_of(source)}")
    return options | {"layout": None}


def name_of(source: Source) -> str:
    """What to call a source. A command's arguments may be secrets, so only its program is named."""
    if is_path(source):
        return os.fsdecode(source)
    if isinstance(source, Command):
        return Path(source.words[0]).name
    if isinstance(source, BasePlayer) and source.is_code:
        return f"the {source.noun}"
    return f"the {'function' if callable(source) else type(source).__name__}"


def distinct_names(sources: Sequence[Source]) -> list[str]:
    """A name for each source. Sources of one name are numbered in order: "bot (1)", "bot (2)"."""
    names = [name_of(source) for source in sources]
    distinct: list[str] = []
    for name in names:
        if names.count(name) > 1:
            numbered = (f"{name} ({number})" for number in count(1))
            name = next(each for each in numbered if each not in names + distinct)
        distinct.append(name)
    return distinct


def paths_of(sources: Sequence[Source]) -> list[Path]:
    """The files that are read for sources that are all paths."""
    paths = [path for source in sources for path in files_at(path_of("source", source))]
    return [file for path in paths for file in (Folder(path).files if path.is_dir() else [path])]


def files_at(source: Path) -> list[Path]:
    """A folder that qttt wrote stands for its tables, and a shipped player's name for its file."""
    if is_shipped(source):
        return [SHIPPED_FILES[str(source)]]
    with readable(source):
        if not source.exists():
            is_command = str(source).startswith("run:")
            hint = (
                "use qttt.program for a command" if is_command else "`qttt generate` makes tables"
            )
            raise FileError(f"{source} does not exist; {hint}")
        if source.is_dir() and has_tables(source):
            return [source / name for name in TABLE_NAMES.values() if (source / name).exists()]
        # The current folder is the default, so nothing in it is taken for a table unasked.
        if source == Path() or (source.is_dir() and not Folder(source).files):
            where = "the current folder" if source == Path() else source
            raise FileError(f"there are no tables in {where}; make them with `qttt generate`")
    return [source]
