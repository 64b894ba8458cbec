"""`q-table-info.json`: which board the tables beside it are for, and how they were made."""

import json
from pathlib import Path

from qttt import __version__
from qttt.errors import FileError, InputError
from qttt.game.board import Board
from qttt.table import Info, QTable

INFO_NAME = "q-table-info.json"
FORMAT_VERSION = 1
MAX_BYTES = 1 << 16


def info_text(table: QTable) -> str:
    """No timestamp, so that the same command gives the same bytes."""
    info: dict[str, object] = dict.fromkeys(
        ["format_version", "board", "win", "method", "learned", "episodes", "seed"]
    )
    info |= table.info
    info |= {"format_version": FORMAT_VERSION, "board": table.board.size, "win": table.board.win}
    if info["method"] is not None:
        info["learned"] = info["method"] != "exact"
    return json.dumps(info | {"qttt_version": __version__}, indent=2) + "\n"


def read_info(path: Path) -> tuple[Board, Info]:
    try:
        with path.open("rb") as file:
            info = json.loads(file.read(MAX_BYTES))
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise _damaged(path, "it is not valid JSON") from error
    if not isinstance(info, dict):
        raise _damaged(path, "it is not a JSON object")
    return board_from(info, path), info


def board_from(header: dict[str, object], path: Path, newest: int = FORMAT_VERSION) -> Board:
    """The board in the header that info files, workbooks and networks all carry."""
    version, size, win = (
        int(value) if isinstance(value, float) and value.is_integer() else value  # re-saved as 3.0
        for value in map(header.get, ("format_version", "board", "win"))
    )
    if isinstance(version, int) and version > newest:
        raise FileError(f"{path} has format version {version}, and needs a newer qttt")
    if not (isinstance(version, int) and isinstance(size, str) and isinstance(win, int)):
        raise _damaged(path, "it does not give format_version, board and win")
    try:
        return Board.parse(size, win)
    except InputError as error:
        raise _damaged(path, str(error)) from error


def _damaged(path: Path, cause: str) -> FileError:
    advice = "; without it, --board and --win name the board" if path.name == INFO_NAME else ""
    return FileError(f"{path} is damaged: {cause}{advice}")
