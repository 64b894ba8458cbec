"""The one door: a path or an object in, a Player out."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from qttt.checks import named, path_of, refusal, text, whole
from qttt.errors import FileError, InputError, readable, warn
from qttt.formats.folder import TABLE_NAMES, has_tables
from qttt.game.board import Board
from qttt.sources.agents.agent import Agent, Code
from qttt.sources.agents.function import Function
from qttt.sources.agents.program import Command, Program, PythonFile
from qttt.sources.container import ASK_IT, Container, Kind, container_of
from qttt.sources.foreign.content import Folder
from qttt.sources.foreign.layout import Layout
from qttt.sources.foreign.reading import read_foreign
from qttt.sources.ours.files import TableFiles, agreed_board, own_record, stamps
from qttt.sources.ours.merge import table_of_sheet
from qttt.sources.ours.recognise import has_our_rows, is_our_sheet
from qttt.sources.text import Sheet
from qttt.table.player import Player
from qttt.table.traits import traits_of
from qttt.words import listed

Source = Any  # a path, a Player, a dict, a list, an array, a DataFrame or a function
MAX_SEARCH = 100_000  # positions for each move
FIVE = "five"  # names the network that comes with qttt
FIVE_FILE = Path(__file__).with_name("five.pt")


def open_sources(
    sources: Sequence[Source],
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    function: str | None = None,
    timeout: float | None = None,
) -> Player:
    """One player from all the sources; with none, from the current folder."""
    win = None if win is None else whole("win", win)
    given = None if layout is None else Layout.parse(layout)
    if code := next((source for source in sources if is_run(source, function)), None):
        if len(sources) > 1:
            raise InputError(f"{name_of(code)} is code, and cannot be joined with other sources")
        agent = Agent(_code_of(code, function, timeout), Board.parse(board, win))
        return _as_asked(agent, name_of(code), board, win, given)
    for option, value in (("function", function), ("timeout", timeout)):
        if value is not None:
            warn(f"{named(option)} is for a Python file or a program, so it is not used")
    if len(sources) == 1 and not is_path(sources[0]):
        return _open_object(sources[0], board, win, given)
    paths = [path for source in sources or ["."] for path in _files_at(path_of("source", source))]
    before = stamps(paths)
    files = [Folder(path) if path.is_dir() else container_of(path) for path in paths]
    containers = [file for file in files if isinstance(file, Container)]
    for file in containers:
        _refuse_python(file)
    if networks := [file.path for file in containers if file.kind is Kind.NETWORK]:
        name = FIVE if networks[0] == FIVE_FILE else networks[0]
        if len(paths) > 1:
            raise InputError(f"{name} is a network, and cannot be joined with other sources")
        return _as_asked(_open_network(networks[0]), name, board, win, given)
    if containers == files and (ours := _open_ours(containers, before, board, win, given)):
        return ours
    return _open_foreign(files, listed(paths), board, win, given)


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def is_five(source: Source) -> bool:
    """A file or a folder of that name wins."""
    return is_path(source) and os.fsdecode(source) == FIVE and not os.path.lexists(source)


def is_run(source: Source, function: str | None) -> bool:
    """Whether it is a command, or a Python file whose function is asked for."""
    is_python = is_path(source) and os.fsdecode(source).lower().endswith(".py")
    return isinstance(source, Command) or (is_python and function is not None)


def options_for(source: Source, reading: dict[str, Any]) -> dict[str, Any]:
    """For one of several sources: without the options that are meant for the others."""
    is_code = is_run(source, reading.get("function"))
    return reading if is_code else reading | {"function": None, "timeout": None}


def paths_of(sources: Sequence[Source]) -> list[Path]:
    """The files that are read for sources that are all paths."""
    paths = [path for source in sources for path in _files_at(path_of("source", source))]
    return [file for path in paths for file in (Folder(path).files if path.is_dir() else [path])]


def name_of(source: Source) -> str:
    if is_path(source):
        return os.fsdecode(source)
    if isinstance(source, Command):
        return source.name
    if isinstance(source, Agent):
        return f"the {traits_of(source).noun}"
    return f"the {'function' if callable(source) else type(source).__name__}"


def with_search(player: Player, positions: int | None) -> Player:
    """`player` looking at this many positions for each move; as it is for None or 0."""
    if positions is None or not (positions := whole("search", positions, 0, MAX_SEARCH)):
        return player
    if not (traits := traits_of(player)).usual_search:
        raise InputError(f"{named('search')} applies to networks, not to a {traits.noun}")
    from qttt.neural.search import Search

    return Search(player, positions)


def _files_at(source: Path) -> list[Path]:
    """A folder that qttt wrote stands for its tables, and FIVE for its file."""
    if is_five(source):
        return [FIVE_FILE]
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


def _code_of(source: Source, function: str | None, timeout: float | None) -> Code:
    if isinstance(source, Command):
        return Program(source.words, timeout)
    with readable(path := path_of("source", source)):
        if not path.is_file():
            raise FileError(f"{path} does not exist, or is no file")
    return PythonFile(path, text("function", function, example="choose"), timeout)


def _refuse_python(file: Container) -> None:
    """Nothing runs unasked. A .py file that is only a table, as `q = {...}`, needs no running."""
    if file.path.suffix.lower() != ".py":
        return
    with readable(file.path), file.open() as opened:
        start = opened.read(1 << 20).decode(file.encoding, errors="replace")
    if file.kind is Kind.LITERAL and not re.search(
        r"^\s*def |\blambda\b(?!>)", start, re.MULTILINE
    ):
        return
    names = re.findall(r"^def (\w+)\(\w+[^,]*?\)", start, re.MULTILINE)
    likely = [name for name in names if re.search("choose|move|act|policy", name)]
    option = named("function", next(iter(likely or names), "NAME"))
    line = f"qttt verify {shlex.quote(str(file.path))} {option}" if option[0] == "-" else option
    raise InputError(f"{file.path} is code, which is run only if you name its function: {line}")


def _open_network(path: Path) -> Player:
    from qttt.neural.network import Network
    from qttt.neural.saving import load_learner

    return Network(load_learner(path))


def _open_ours(
    containers: list[Container],
    before: list[object],
    size: str | None,
    win: int | None,
    given: Layout | None,
) -> Player | None:
    """None for someone else's files, and for ours if the layout is to say how they are read."""
    records = {file.path: record for file in containers if (record := own_record(file))}
    if not all(file.path in records or has_our_rows(file) for file in containers):
        return None
    files = TableFiles(containers, records, before, size, win)
    is_text = all(file.kind is Kind.ROWS for file in containers)
    says_how_made = files.info.get("method") or (records and not is_text)
    if given and files.board == Board() and not says_how_made:
        return None
    if given:
        name = listed(file.path for file in containers)
        warn(f"{named('layout')} is not used for {name}, which qttt wrote")
    return files.tabulate() if files.board.is_tiny else files


def _open_foreign(
    contents: Sequence[Any], name: str, size: str | None, win: int | None, given: Layout | None
) -> Player:
    if Board.parse(size, win) != Board():
        cause = "is not in qttt's own layout, and others are read only for 3x3"
        raise InputError(f"{name} {cause}; {ASK_IT}")
    return read_foreign(contents, name, given or Layout())


def _open_object(source: Source, size: str | None, win: int | None, given: Layout | None) -> Player:
    name = name_of(source)
    if hasattr(source, "columns") and hasattr(source, "itertuples"):
        if not given and is_our_sheet(_sheet_of(source, name)):
            return table_of_sheet(_sheet_of(source, name), Board.parse(size, win))
        return _open_foreign([_sheet_of(source, name)], name, size, win, given)
    if isinstance(getattr(source, "board", None), Board) and hasattr(source, "score"):
        return _as_asked(source, "the player", size, win, given)
    if hasattr(source, "to_dict") and hasattr(source, "index"):  # a Series
        source = source.to_dict()
    if isinstance(source, Mapping | list | np.ndarray):
        return _open_foreign([source], name, size, win, given)
    if callable(source):
        return _as_asked(Agent(Function(source), Board.parse(size, win)), name, size, win, given)
    raise refusal("source", "a path, a table, a dict, an array or a function", source)


def _sheet_of(frame: Any, name: str) -> Sheet:
    """A DataFrame is read as the CSV that it would make."""
    header = [frame.index.name or "", *frame.columns]
    rows = [header, *frame.astype(object).where(frame.notna(), "").itertuples(name=None)]
    return Sheet(name, enumerate((list(map(str, row)) for row in rows), 1))


def _as_asked(
    player: Player, name: object, size: str | None, win: int | None, given: Layout | None
) -> Player:
    """A network that fits any size moves to the one asked for. Anything else has to agree."""
    traits = traits_of(player)
    if given:
        warn(f"{named('layout')} is for reading a saved table, so it is not used for {name}")
    if size is not None and traits.resized and win in (None, player.board.win):
        asked = Board.parse(size)
        return traits.resized(Board(asked.rows, asked.cols, player.board.win))
    agreed_board(player.board, name, size, win)
    return player
