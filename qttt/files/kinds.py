"""What a file is, decided once from its content and never from its name."""

import gzip
import io
import json
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import IO

from qttt.errors import FileError, readable

HEAD = 1 << 16  # bytes that say what a file is
MAX_GZIP_MEBIBYTES = 64  # unpacked: the most that any foreign file may hold
ADAPTERS = "docs/agents.md#adapters"
ASK_IT = f"to judge the agent in it, write ten lines that ask it: see {ADAPTERS}"
OR_ASK_IT = f"(or ask the agent itself: see {ADAPTERS})"
UNSHELVE = "open it with shelve, and save dict(shelf) with pickle.dump"
# What may stand before JSON or a literal: comments, a Markdown fence, and as in `const q = `.
PREAMBLE = re.compile(r"(?:\s*(?:#|//|```).*\n){0,50}\s*(?:(?:\w+ )?\w+ ?= ?)?")


class Kind(Enum):
    ROWS = "rows of text"
    WORKBOOK = "a workbook"
    EXPORT = "a JSON export"
    DATABASE = "a database"
    NETWORK = "a network"
    LITERAL = "JSON or a Python literal"
    PICKLE = "a pickle"
    NPY = "an .npy file"
    NPZ = "an .npz archive"


@dataclass(frozen=True)
class Container:
    path: Path
    kind: Kind
    size: int  # in bytes, once unpacked
    encoding: str  # if it is text
    unpacked: bytes | None  # the content of a gzipped file

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.unpacked is None else io.BytesIO(self.unpacked)


@dataclass(frozen=True)
class Folder:
    """A folder that qttt did not write, whose files are read as one table."""

    path: Path

    @cached_property
    def files(self) -> list[Path]:
        with readable(self.path):
            paths = sorted(self.path.iterdir())
            return [path for path in paths if path.is_file() and not path.name.startswith(".")]


_AS_PICKLE = f"save its table with pickle.dump {OR_ASK_IT}"
_NOT_OUR_TORCH = f"a PyTorch file that `qttt train` did not write; {ASK_IT}"
_ZIP = rb"PK\x03\x04"
# How a file starts, and its kind, or else what it is that qttt does not read. The first that fits
# counts. A zip archive is followed here by the names in it, each on a line.
SIGNATURES: dict[bytes, Kind | str] = {
    _ZIP + rb"(?=.*qttt_version).*/data\.pkl": Kind.NETWORK,
    _ZIP + rb".*/data\.pkl|..\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19": _NOT_OUR_TORCH,
    _ZIP + rb".*\nmodel\.weights\.h5\n|\x89HDF": f"a Keras or HDF5 file; {ASK_IT}",
    _ZIP + rb".{26}[^\0]*?\.npy": Kind.NPZ,
    _ZIP + rb".{26}mimetype": "an OpenDocument file; save it as CSV or .xlsx",
    _ZIP + rb"(.{26}|.*\n)(\[Content_Types\]|xl/|_rels/|docProps/)": Kind.WORKBOOK,
    _ZIP: "a zip archive, not a table; unpack it first",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "a compressed archive, not a table; unpack it first",
    rb"x[\x01\x9c\xda]|x\^.{0,99}[\0-\x08]": f"compressed as joblib does it; {_AS_PICKLE}",
    rb"MATLAB \d\.\d MAT-file": f"a MATLAB file; save its table with writematrix {OR_ASK_IT}",
    rb"SQLite format 3\0": Kind.DATABASE,
    rb"[\xcd-\xcf]\x9a\x57\x13|(.{12})?(\0\x06\x15a|a\x15\x06\0)|'[^\n]*', \(0, \d\d+\)\r?\n": (
        f"a file of a `shelve`; {UNSHELVE} {OR_ASK_IT}"
    ),
    rb"\x93NUMPY": Kind.NPY,
    rb"\x80[\x02-\x05]": Kind.PICKLE,
    # Protocols 0 and 1 have no signature, but start with a container or a class, after any numbers.
    rb"(\(+(G.{8}|K.|M..|J....|[FIL][-+\d.e]+L?\r?\n)*)?"
    rb"(\([dl]p\d+\r?\n|[}\]]q[\0\x01]|c[\w.]+\r?\n\w+\r?\n[pq(]|\(i[\w.]+\r?\n)": Kind.PICKLE,
}


def container_of(path: Path) -> Container:
    with readable(path):
        if not path.is_file():
            raise FileError(f"{path} is not an ordinary file")
        with path.open("rb") as file:
            head = file.read(HEAD)
        unpacked = _gunzipped(path) if head.startswith(b"\x1f\x8b") else None
        head, size = (
            (head, path.stat().st_size) if unpacked is None else (unpacked[:HEAD], len(unpacked))
        )
        start, encoding = head + _zipped_names(path, head), json.detect_encoding(head)
    fitting = (kind for sign, kind in SIGNATURES.items() if re.match(sign, start, re.DOTALL))
    kind = next(fitting, None) or _kind_of_text(head.decode(encoding, errors="replace"))
    if isinstance(kind, str):
        raise FileError(f"{path} is {kind}")
    if unpacked is not None and kind in (Kind.NETWORK, Kind.DATABASE):
        raise FileError(f"{path} is {kind.value}, gzipped; unpack it first")
    return Container(path, kind, size, encoding, unpacked)


def _gunzipped(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            data = file.read((MAX_GZIP_MEBIBYTES << 20) + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileError(f"{path} is a damaged archive") from error
    if len(data) > MAX_GZIP_MEBIBYTES << 20:
        raise FileError(f"{path} unpacks to more than {MAX_GZIP_MEBIBYTES} MiB, the limit")
    return data


def _zipped_names(path: Path, head: bytes) -> bytes:
    if head.startswith(b"PK"):
        with (
            suppress(zipfile.BadZipFile, ValueError, NotImplementedError),
            zipfile.ZipFile(path) as archive,
        ):
            return "\n".join(["", *archive.namelist(), ""]).encode(errors="replace")
    return b""


def _kind_of_text(text: str) -> Kind | str:
    if control := re.search(r"[\x00-\x08]", text):
        line = text.count("\n", 0, control.start()) + 1
        return f"no kind of file that qttt reads: line {line} has binary data {OR_ASK_IT}"
    if re.match(r'\s*{\s*"board":\s*"\d+x\d+",(\s*"win":\s*\d+,)?\s*"positions"', text):
        return Kind.EXPORT
    # A literal opens a bracket. So may rows, but each of those closes it on its own line.
    first, *rest = PREAMBLE.sub("", text, count=1).rstrip("`; \r\n").splitlines() or [""]
    opens = re.match(r"[\[({]|(defaultdict|OrderedDict|Counter)\(", first)
    is_closed = sum(map(first.count, "[({")) == sum(map(first.count, "])}"))
    has_rows = is_closed and any(line.strip() and line[0] != "{" for line in rest)
    return Kind.LITERAL if opens and not has_rows else Kind.ROWS
