"""What a saved file says of itself: its format version, its board, and how it was made."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from qttt.checks import named
from qttt.errors import FileError, InputError, readable
from qttt.game.board import Board
from qttt.table.qtable import Info, QTable
from qttt.version import __version__

INFO_NAME = "q-table-info.json"
FORMAT_VERSION = 1
MAX_BYTES = 1 << 16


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


@dataclass(frozen=True)
class Recorded:
    """What a file says about its table."""

    board: Board
    info: Info
    sizes: Info = field(default_factory=dict)  # of big tables as they were written, by file name
    digests: Info | None = None  # of the CSVs as they were written, by file name
    is_unchanged: bool = True  # False for a CSV that differs from what was written

    @property
    def claims(self) -> Info:
        """How the table was made. Of a changed file that is no longer known."""
        return self.info if self.is_unchanged else {}

    def as_of_now(self, path: Path, *, by_digest: bool) -> "Recorded":
        """Compare one of its CSVs with what was written."""
        is_same = not self.sizes or self.sizes.get(path.name) == path.stat().st_size
        if is_same and by_digest and self.digests is not None:
            is_same = self.digests.get(path.name) == digest_of(path)
        return replace(self, is_unchanged=is_same)


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def info_text(table: QTable, files: dict[str, Path]) -> str:
    """`files` are the CSVs, by name. There is no timestamp, so that a run's bytes repeat."""
    header = header_of(table.board, FORMAT_VERSION)
    info = header | dict.fromkeys(["method", "learned", "episodes", "seed"])
    info |= {**table.info, **header}
    if info["method"] is not None and "learned" not in table.info:
        info["learned"] = True
    if not table.board.is_small:  # such a table is looked up without being read
        info["sizes"] = {name: file.stat().st_size for name, file in files.items()}
    info["sha256"] = {name: digest_of(file) for name, file in files.items()}
    info.pop("qttt_version", None)
    return json.dumps(info | {"qttt_version": __version__}, indent=2, default=str) + "\n"


def read_info(path: Path) -> Recorded:
    advice = f"; without it, {named('board')} and {named('win')} name the board"
    with readable(path), path.open("rb") as file:
        content = file.read(MAX_BYTES)
    try:
        info = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is damaged: it is not valid JSON{advice}") from error
    if not isinstance(info, dict):
        raise FileError(f"{path} is damaged: it is not a JSON object{advice}")
    sizes, digests = (
        found if isinstance(found := info.pop(key, None), dict) else None
        for key in ("sizes", "sha256")
    )
    board = board_from(info, path, FORMAT_VERSION, advice)
    return Recorded(board, info, sizes or {}, digests)
