"""Someone's code as a player. Nothing is run unless the user has asked for that."""

import re
import shlex

from qttt.checks import named, path_of, text
from qttt.errors import FileError, InputError, readable
from qttt.formats.container import Container, Kind
from qttt.game.board import Board
from qttt.sources.kinds import Command, Source
from qttt.table.player import Player


def open_code(source: Source, board: Board, function: str | None, timeout: float | None) -> Player:
    """`source` is a command, a function, or a Python file in which `function` is to be asked."""
    from qttt.agents.ask.agent import Agent
    from qttt.agents.ask.function import Function
    from qttt.agents.ask.program import Program, PythonFile

    if isinstance(source, Command):
        return Agent(Program(source.words, timeout), board)
    if callable(source):
        return Agent(Function(source), board)
    with readable(path := path_of("source", source)):
        if not path.is_file():
            raise FileError(f"{path} does not exist, or is no file")
    return Agent(PythonFile(path, text("function", function, example="choose"), timeout), board)


def refuse_python(file: Container) -> None:
    """Refuse a .py file with no function named, unless it is only a table such as `q = {...}`."""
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
