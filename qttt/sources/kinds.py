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
from qttt.files.info import INFO_NAME
from qttt.files.kinds import Folder
from qttt.table.qtable import BasePlayer

Source = Any  # a path, a Command, a Player, a dict, a list, an array, a DataFrame or a function
FIVE = "five"
FIVE_PATTERNS = "five-patterns"
SHIPPED = (FIVE, FIVE_PATTERNS)  # the players that come with qttt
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
    """Return the options for one of several sources, without those that are meant for the others.

    Tables and functions may be mixed. A layout with `board=` then describes the functions, and any
    other layout describes the tables.
    """
    function = reading.get("function")
    options = reading.copy()
    if not is_run(source, function):
        options["function"] = None
        options["timeout"] = None

    def is_code(each: Source) -> bool:
        return is_run(each, function) or callable(each)

    layout = reading.get("layout")
    is_mixed = any(is_code(each) != is_code(source) for each in among)
    if layout is None or not is_mixed:
        return options
    from qttt.agents.layout import Layout

    is_for_functions = bool(Layout.parse(layout).board)
    if is_code(source) == is_for_functions:
        return options
    if is_code(source):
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
    files = []
    for source in sources:
        for path in files_at(path_of("source", source)):
            files += Folder(path).files if path.is_dir() else [path]
    return files


def files_read(sources: Sequence[Source]) -> list[Path]:
    """The files of any sources, with the info files beside them. No output may replace one."""
    files = paths_of([source for source in sources if is_path(source)])
    return files + [file.with_name(INFO_NAME) for file in files]


def files_at(source: Path) -> list[Path]:
    """The paths that a source stands for: a folder's tables, a shipped player's file, or itself."""
    if is_shipped(source):
        return [SHIPPED_FILES[str(source)]]
    with readable(source):
        if not source.exists():
            if str(source).startswith("run:"):
                raise FileError(f"{source} does not exist; use qttt.program for a command")
            raise FileError(f"{source} does not exist; `qttt generate` makes tables")
        if source.is_dir() and has_tables(source):
            return [source / name for name in TABLE_NAMES.values() if (source / name).exists()]
        # The current folder is the default, so nothing in it is taken for a table unasked.
        if source == Path() or (source.is_dir() and not Folder(source).files):
            where = "the current folder" if source == Path() else source
            raise FileError(f"there are no tables in {where}; make them with `qttt generate`")
    return [source]
