"""The header that info files, workbooks and networks all carry: a format version and a board."""

from collections.abc import Mapping
from pathlib import Path

from qttt.errors import FileError, InputError
from qttt.game.board import Board


def header_of(board: Board, version: int) -> dict[str, object]:
    return {"format_version": version, "board": board.size, "win": board.win}


def board_from(header: Mapping[str, object], path: Path, newest: int, advice: str = "") -> Board:
    version, size, win = (
        int(value) if isinstance(value, float) and value.is_integer() else value  # re-saved as 3.0
        for value in map(header.get, ("format_version", "board", "win"))
    )
    if isinstance(version, int) and version > newest:
        raise FileError(f"{path} has format version {version}, and needs a newer qttt")
    try:
        if not (isinstance(version, int) and isinstance(size, str) and isinstance(win, int)):
            raise InputError("it does not give format_version, board and win")
        return Board.parse(size, win)
    except InputError as error:
        raise FileError(f"{path} is damaged: {error}{advice}") from error
