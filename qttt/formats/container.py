"""What a file is, decided once from its content and never from its name."""

import gzip
import io
import json
import re
import zipfile
import zlib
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


@dataclass(frozen=True)
class Head:
    """The start of a file."""

    data: bytes
    text: str
    members: list[str]  # the names in it, if it is a zip archive


def container_of(path: Path) -> Container:
    with readable(path):
        if not path.is_file():
            raise FileError(f"{path} is not an ordinary file")
        with path.open("rb") as file:
            data = file.read(HEAD)
        unpacked = _gunzipped(path) if data.startswith(b"\x1f\x8b") else None
        data, size = (data, path.stat().st_size) if unpacked is None else (unpacked, len(unpacked))
        encoding = _encoding(data := data[:HEAD])
        head = Head(data, data.decode(encoding, errors="replace"), _members(path, data))
    found = next((found for recognise in RECOGNISERS if (found := recognise(head))), Kind.ROWS)
    if isinstance(found, str):
        raise FileError(f"{path} is {found}")
    if unpacked is not None and found in (Kind.NETWORK, Kind.DATABASE):
        raise FileError(f"{path} is {found.value}, gzipped; unpack it first")
    return Container(path, found, size, encoding, unpacked)


def _gunzipped(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            data = file.read((MAX_GZIP_MEBIBYTES << 20) + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileError(f"{path} is a damaged archive") from error
    if len(data) > MAX_GZIP_MEBIBYTES << 20:
        raise FileError(f"{path} unpacks to more than {MAX_GZIP_MEBIBYTES} MiB, the limit")
    return data


def _encoding(data: bytes) -> str:
    """UTF-16 with no BOM shows only in ASCII text, and a title may be in any script."""
    past_title = data[len(data) // 4 * 4 - 4 :]
    first = json.detect_encoding(data)
    return json.detect_encoding(past_title) if first == "utf-8" else first


def _members(path: Path, data: bytes) -> list[str]:
    if not data.startswith(b"PK\3\4"):
        return []
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist() or [""]
    except (zipfile.BadZipFile, ValueError, NotImplementedError):  # cut off: the first is left
        return [data[30:][: int.from_bytes(data[26:28], "little")].decode("latin1")]


# A recogniser gives the kind, or what the file is if qttt does not read it, or None for the rest.
Found = Kind | str | None


def _torch(head: Head) -> Found:
    is_zipped = any(name.endswith("/data.pkl") for name in head.members)
    if is_zipped and b"qttt_version" in head.data:
        return Kind.NETWORK
    if is_zipped or head.data[2:].startswith(b"\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19"):  # before 1.6
        return f"a PyTorch file that `qttt train` did not write; {ASK_IT}"
    return None


def _matlab(head: Head) -> Found:
    if re.match(rb"MATLAB \d\.\d MAT-file", head.data):
        return f"a MATLAB file; save its table with writematrix, as CSV {OR_ASK_IT}"
    return None


def _keras(head: Head) -> Found:
    if head.data.startswith(b"\x89HDF") or "model.weights.h5" in head.members:
        return f"a Keras or HDF5 file; {ASK_IT}"
    return None


def _archive(head: Head) -> Found:
    if not head.members:
        return None
    if head.members[0].endswith(".npy"):
        return Kind.NPZ
    if head.members[0] == "mimetype":
        return "an OpenDocument file; save it as CSV or .xlsx"
    if any(re.match(r"\[Content_Types\]|xl/|_rels/|docProps/", name) for name in head.members):
        return Kind.WORKBOOK
    return "a zip archive, not a table; unpack it first"


def _compressed(head: Head) -> Found:
    if re.match(rb"x[\x01\x9c\xda]|x\^.{0,99}[\x00-\x08]", head.data, re.DOTALL):
        advice = f"load it with joblib, and save it with pickle.dump {OR_ASK_IT}"
        return f"compressed as joblib does it; {advice}"
    if re.match(rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a", head.data):
        return "a compressed archive, not a table; unpack it first"
    return None


def _database(head: Head) -> Found:
    return Kind.DATABASE if head.data.startswith(b"SQLite format 3\0") else None


def _shelf(head: Head) -> Found:
    """`shelve` writes a dbm file, or else an index of keys with offsets in blocks of 512 bytes."""
    is_dbm = re.match(
        rb"[\xcd-\xcf]\x9a\x57\x13|(.{12})?(\0\x06\x15a|a\x15\x06\0)", head.data, re.S
    )
    index = re.findall(r"""^['"].*['"], \((\d{1,12}), (\d{1,12})\)\r?$""", head.text, re.MULTILINE)
    is_index = index and all(int(at) % 512 == 0 and int(size) > 3 for at, size in index)
    return f"a file of a `shelve`; {UNSHELVE} {OR_ASK_IT}" if is_dbm or is_index else None


def _npy(head: Head) -> Found:
    return Kind.NPY if head.data.startswith(b"\x93NUMPY") else None


def _pickle(head: Head) -> Found:
    """Protocols 0 and 1 have no signature, but start with a container or a class."""
    numbers = rb"(\(+(G.{8}|K.|M..|J....|[FIL][-+\d.e]+L?\r?\n)*)?"  # first in a tuple
    old = numbers + rb"(\([dl]p\d+\r?\n|[}\]]q[\0\1]|c[\w.]+\r?\n\w+\r?\n[pq(]|\(i[\w.]+\r?\n)"
    return Kind.PICKLE if re.match(rb"\x80[\2-\5]|" + old, head.data, re.DOTALL) else None


def _binary(head: Head) -> Found:
    if control := re.search(r"[\x00-\x08]", head.text):
        line = head.text.count("\n", 0, control.start()) + 1
        return f"no kind of file that qttt reads: line {line} has binary data {OR_ASK_IT}"
    return None


def _our_json(head: Head) -> Found:
    start = r'\s*{\s*"board":\s*"\d+x\d+",(\s*"win":\s*\d+,)?\s*"positions"'
    return Kind.EXPORT if re.match(start, head.text) else None


def _literal(head: Head) -> Found:
    """It opens a bracket. So may rows, but each of those closes its brackets on its own line."""
    first, *rest = PREAMBLE.sub("", head.text, count=1).rstrip("`; \r\n").splitlines() or [""]
    if not re.match(r"[\[({]|(defaultdict|OrderedDict|Counter)\(", first):
        return None
    is_closed = sum(map(first.count, "[({")) == sum(map(first.count, "])}"))
    has_rows = is_closed and any(line.strip() and line[0] != "{" for line in rest)
    return None if has_rows else Kind.LITERAL


RECOGNISERS = (
    _torch,
    _matlab,
    _keras,
    _archive,
    _compressed,
    _database,
    _shelf,
    _npy,
    _pickle,
    _binary,
    _our_json,
    _literal,
)
