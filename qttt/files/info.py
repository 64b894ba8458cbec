"""What a saved file says of itself: its format version, its board, and how it was made."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qttt.checks import named
from qttt.errors import FileError, InputError, readable
from qttt.files.recorded import Recorded, info_to_save
from qttt.game.board import Board
from qttt.table.qtable import Info, QTable
from qttt.version import __version__

INFO_NAME = "q-table-info.json"
FORMAT_VERSION = 1
MAX_BYTES = 1 << 16
OWN_DIGEST = "own_sha256"  # the key for the digest of the info file's own text


def header_of(board: Board, version: int) -> dict[str, object]:
    """The keys that every saved file has."""
    return {"format_version": version, "board": board.size, "win": board.win}


def _as_whole(value: object) -> int | None:
    """The value if it is a whole number, which a spreadsheet may have saved again as 3.0."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int) else None


def board_from(header: Mapping[str, object], path: Path, newest: int, advice: str = "") -> Board:
    """The board that a file's header names. A format version above `newest` is refused."""
    version = _as_whole(header.get("format_version"))
    size = header.get("board")
    win = _as_whole(header.get("win"))
    if version is not None and version > newest:
        raise FileError(f"{path} has format version {version}, and needs a newer qttt")
    try:
        if version is None or win is None or not isinstance(size, str):
            raise InputError("it does not give format_version, board and win")
        return Board.parse(size, win)
    except InputError as error:
        raise FileError(f"{path} is damaged: {error}{advice}") from error


def info_text(table: QTable, sizes: dict[str, int], digests: dict[str, str]) -> str:
    """The text of a table's info file. `sizes` and `digests` are those of its CSVs, by name.

    There is no timestamp, so that a run's bytes repeat.
    """
    header = header_of(table.board, FORMAT_VERSION)
    info = header | dict.fromkeys(["method", "learned", "episodes", "seed"])
    info |= {**info_to_save(table), **header}
    if info["method"] is not None and "learned" not in table.info:
        info["learned"] = True
    if not table.board.is_small:  # such a table is looked up without being read
        info["sizes"] = sizes
    info["sha256"] = digests
    info.pop("qttt_version", None)  # of the release that first saved the table
    info["qttt_version"] = __version__
    info[OWN_DIGEST] = _own_digest(info)
    return _as_text(info)


def _as_text(info: Info) -> str:
    return json.dumps(info, indent=2, default=str) + "\n"


def _digest_of_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _own_digest(info: Info) -> str:
    """A file cannot hold its own digest, so its last entry is the digest of all the others."""
    others = {key: value for key, value in info.items() if key != OWN_DIGEST}
    return _digest_of_text(_as_text(others))


def digests_of_tables(path: Path) -> dict[str, str]:
    """The digest that qttt left on each CSV and on the info file at `path`, by name.

    It is empty if the info file is missing or damaged.
    """
    try:
        digests = read_info(path).digests or {}
        info = _parsed(path)
    except FileError:
        return {}
    # Working its own digest out again gives the very same text only if nothing was edited.
    if OWN_DIGEST in info:
        info[OWN_DIGEST] = _own_digest(info)
    return {**digests, INFO_NAME: _digest_of_text(_as_text(info))}


def read_info(path: Path) -> Recorded:
    """What the info file at `path` says about the tables beside it."""
    info = _parsed(path)
    info_fits = info[OWN_DIGEST] == _own_digest(info) if OWN_DIGEST in info else None
    sizes = info.pop("sizes", None)
    digests = info.pop("sha256", None)
    info.pop(OWN_DIGEST, None)
    return Recorded(
        board_from(info, path, FORMAT_VERSION, _how_to_do_without()),
        info,
        sizes if isinstance(sizes, dict) else {},
        digests if isinstance(digests, dict) else None,
        info_fits=info_fits,
    )


def _parsed(path: Path) -> dict[str, Any]:
    with readable(path), path.open("rb") as file:
        content = file.read(MAX_BYTES)
    try:
        info = json.loads(content)
    except (ValueError, RecursionError) as error:
        cause = "it is not valid JSON"
        raise FileError(f"{path} is damaged: {cause}{_how_to_do_without()}") from error
    if not isinstance(info, dict):
        raise FileError(f"{path} is damaged: it is not a JSON object{_how_to_do_without()}")
    return info


def _how_to_do_without() -> str:
    return f"; without it, {named('board')} and {named('win')} name the board"
