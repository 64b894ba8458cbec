"""Someone's code as a player. Nothing is run unless the user has asked for that."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from qttt.checks import named, path_of, text
from qttt.errors import FileError, InputError, listed, readable, warn
from qttt.files.kinds import Container, Kind
from qttt.game.board import Board
from qttt.sources.kinds import Command, Source, is_path
from qttt.table.qtable import BasePlayer

DEPTHS = ("*", "*/*", "*/*/*")  # in a submission: room for an unpacked archive with a package in it
READ = 1 << 20  # bytes of a Python file that are looked through, without running it
_FUNCTION = re.compile(
    r"""
    ^ \s* def [ ]
    | \b lambda \b (?!>)    # but not the <lambda> in a printed defaultdict
    """,
    re.MULTILINE | re.VERBOSE,
)


def open_code(
    source: Source,
    board: Board,
    function: str | None = None,
    timeout: float | None = None,
    layout: str | None = None,
) -> BasePlayer:
    """Return a player that asks a command, a function, or `function` in a Python file."""
    from qttt.agents.ask.agent import Agent
    from qttt.agents.ask.asking import Function
    from qttt.agents.ask.program import Program, PythonFile
    from qttt.agents.ask.signature import Signature

    if isinstance(source, Command):
        if layout is not None:
            warn(f"{named('layout')} is for a table or a function, so it is not used for a program")
        return Agent(Program(source.words, timeout), board)
    signature = Signature.parse(layout)
    if callable(source):
        return Agent(Function(source, signature, board), board)
    path = path_of("source", source)
    with readable(path):
        if not path.is_file():
            raise FileError(f"{path} does not exist, or is no file")
    name = text("function", function, example="choose")
    return Agent(PythonFile(path, name, signature, board, timeout), board)


def file_with_function(source: Source, function: str | None) -> Source:
    """For a folder, return the Python file in it that defines the function, without running any.

    Any other source is returned as it is, and so is a folder with no code in it.
    """
    if function is None or not is_path(source):
        return source
    folder = path_of("source", source)
    if not folder.is_dir():
        return source

    name = text("function", function, example="choose").partition(".")[0]
    code: list[Path] = []
    for files in _code_by_depth(folder):
        found = [file for file in files if file.suffix == ".py" and _defines(file, name)]
        if len(found) > 1:
            raise InputError(f"{listed(found)} each define {name}; give one of them")
        if found:
            return found[0]
        code += files
    if code:
        for file in code:
            refuse_notebook(file)
        raise InputError(f"no Python file in {folder} defines {name}")
    warn(f"{folder} has no Python file, so it is read as a table")
    return source


def _defines(file: Path, name: str) -> bool:
    """Whether the Python file binds this name at its top level."""
    name = re.escape(name)
    pattern = rf"""
        ^ (def|class) \s+ {name} \b
        | ^ {name} \s* [=:]                  # an assignment
        | ^ (from \s+ \S+ \s+)? import \b    # an import,
          ([^\n(]* | \s* \( [^)]*)           # on one line or in brackets,
          \b as \s+ {name} \b                # under this name
    """
    return bool(re.search(pattern, _start_of(file), re.MULTILINE | re.VERBOSE))


def _code_by_depth(folder: Path) -> Iterator[list[Path]]:
    for depth in DEPTHS:
        with readable(folder):
            files = [*folder.glob(f"{depth}.py"), *folder.glob(f"{depth}.ipynb")]
        yield sorted(file for file in files if not _is_hidden(file.relative_to(folder)))


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _start_of(path: Path) -> str:
    with readable(path):
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(READ)


def refuse_notebook(path: Path) -> None:
    if path.suffix.lower() == ".ipynb":
        command = f"jupyter nbconvert --to script {shlex.quote(str(path))}"
        raise InputError(f"{path} is a notebook; make a script of it first, with {command}")


def refuse_python(file: Container) -> None:
    """Refuse a .py file with no function named, unless it is only a table such as `q = {...}`."""
    refuse_notebook(file.path)
    if file.path.suffix.lower() != ".py":
        return
    has_functions = _FUNCTION.search(_start_of(file.path))
    if file.kind is Kind.LITERAL and not has_functions:
        return
    line = named("function", "NAME")
    if line.startswith("--"):
        line = f"qttt verify {shlex.quote(str(file.path))} {line}"
    raise InputError(f"{file.path} is code, which is run only if you name its function: {line}")
