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
from qttt.files.text import text_of

HEAD = 1 << 16  # bytes that say what a file is
MAX_GZIP_MEBIBYTES = 64  # unpacked: the most that any foreign file may hold
VERIFY_A_FUNCTION = "`qttt verify FILE.py --function NAME`"
ASK_IT = (
    "to judge the agent in it, write a function that takes a state such as x---o---- and returns "
    f"the agent's cell, from 1 to 9, and run {VERIFY_A_FUNCTION}"
)
OR_ASK_IT = f"(or ask the agent itself, with {VERIFY_A_FUNCTION})"
USE_DIFF = "to compare two tables, run `qttt diff OLD NEW`"
UNSHELVE = "open it with shelve, and save dict(shelf) with pickle.dump"
NOT_OUR_TORCH = f"a PyTorch file that `qttt train` did not write; {ASK_IT}"
KERAS = f"a Keras or HDF5 file; {ASK_IT}"
_PREAMBLE = re.compile(
    r"""
    (?: \s* (?: \# | // | ``` ) .* \n ){0,50}    # lines of comments, or a Markdown fence
    \s*
    (?: (?: \w+ \  )? \w+ \ ? = \ ? )?           # an assignment, as in `const q = `
    """,
    re.VERBOSE,
)
_OUR_JSON = re.compile(
    r"""
    \s* {
    \s* "board": \s* "\d+x\d+",
    (\s* "win": \s* \d+,)?
    \s* "positions"
    """,
    re.VERBOSE,
)
_LITERAL_STARTS = ("[", "(", "{", "defaultdict(", "OrderedDict(", "Counter(")
# Pickles of protocols 0 and 1 have no signature, so they are known by their first instructions.
_OLD_PICKLE = re.compile(
    rb"""
    ( \(+                                                    # perhaps a tuple,
      (G.{8} | K. | M.. | J.... | [FIL][-+\d.e]+L?\r?\n)*    # with some numbers in it
    )?
    ( \([dl]p\d+\r?\n               # and then a dict or a list, in protocol 0
    | [}\]]q[\0\x01]                # or in protocol 1,
    | c[\w.]+\r?\n\w+\r?\n[pq(]     # or a class,
    | \(i[\w.]+\r?\n                # or an instance of one
    )
    """,
    re.VERBOSE | re.DOTALL,
)
_SHELF = re.compile(
    rb"""
    [\xcd-\xcf]\x9a\x57\x13                   # GNU dbm
    | (.{12})? (\0\x06\x15a | a\x15\x06\0)    # Berkeley DB, in either byte order
    | '[^\n]*',\ \(0,\ \d\d+\)\r?\n           # the index of dbm.dumb
    """,
    re.VERBOSE | re.DOTALL,
)
_ZLIB = re.compile(
    rb"""
    x [\x01\x9c\xda]
    | x\^ .{0,99} [\0-\x08]    # text can begin with x^ too, so a binary byte must follow
    """,
    re.VERBOSE | re.DOTALL,
)
_ARCHIVE = re.compile(
    rb"""
    BZh\d1AY          # bzip2
    | \xfd7zXZ        # xz
    | 7z\xbc\xaf      # 7-Zip
    | Rar!\x1a
    """,
    re.VERBOSE,
)
_ZIP = b"PK\x03\x04"
_FIRST_NAME_AT = 30  # the byte of a zip archive at which the name of its first member starts
_WORKBOOK_PARTS = ("[Content_Types]", "xl/", "_rels/", "docProps/")
_PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")  # by protocol
_OLD_TORCH = b"\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19"  # a pickled number, after the protocol's two bytes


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


def container_of(path: Path) -> Container:
    """Find out what the file is. A kind that qttt does not read is refused by its name."""
    with readable(path):
        if not path.exists():
            raise FileError(f"{path} does not exist")
        if not path.is_file():
            raise FileError(f"{path} is not an ordinary file")
        with path.open("rb") as file:
            head = file.read(HEAD)
        size = path.stat().st_size
        unpacked = None
        if head.startswith(b"\x1f\x8b"):
            unpacked = _gunzipped(path)
            head = unpacked[:HEAD]
            size = len(unpacked)
        encoding = json.detect_encoding(head)
        kind = _kind_of_zip(path, head) or _kind_by_signature(head) or _kind_of_text(head, encoding)

    if isinstance(kind, str):
        raise FileError(f"{path} is {kind}")
    if unpacked is not None and kind in (Kind.NETWORK, Kind.DATABASE):
        raise FileError(f"{path} is {kind.value}, gzipped; unpack it first")
    return Container(path, kind, size, encoding, unpacked)


def holds_a_network(path: Path) -> bool:
    """Whether `qttt train` saved this file."""
    with path.open("rb") as file:
        return _kind_of_zip(path, file.read(HEAD)) is Kind.NETWORK


def literal_in(text: str) -> str:
    """The text without the comments, assignment or Markdown fence around JSON or a literal."""
    return _PREAMBLE.sub("", text, count=1).rstrip("`; \r\n")


# Each of the next three returns a Kind, or else the words for a kind that qttt does not read.


def _kind_of_zip(path: Path, head: bytes) -> Kind | str | None:
    if not head.startswith(_ZIP):
        return None
    # A damaged or gzipped archive has no list of its members, but the first is named in the head.
    first = head[_FIRST_NAME_AT:].partition(b"\0")[0].decode("latin-1")
    names = [first, *_zipped_names(path)]

    if any("/data.pkl" in name for name in names):
        is_ours = b"qttt_version" in head or any("qttt_version" in name for name in names)
        return Kind.NETWORK if is_ours else NOT_OUR_TORCH
    if "model.weights.h5" in names:
        return KERAS
    if ".npy" in first:
        return Kind.NPZ
    if first.startswith("mimetype"):
        return "an OpenDocument file; save it as CSV or .xlsx"
    if any(name.startswith(_WORKBOOK_PARTS) for name in names):
        return Kind.WORKBOOK
    return "a zip archive, not a table; unpack it first"


def _kind_by_signature(head: bytes) -> Kind | str | None:
    if head[2:].startswith(_OLD_TORCH):
        return NOT_OUR_TORCH
    if head.startswith(b"\x89HDF"):
        return KERAS
    if _ARCHIVE.match(head):
        return "a compressed archive, not a table; unpack it first"
    if _ZLIB.match(head):
        return f"compressed as joblib does it; save its table with pickle.dump {OR_ASK_IT}"
    if re.match(rb"MATLAB \d\.\d MAT-file", head):
        return f"a MATLAB file; save its table with writematrix {OR_ASK_IT}"
    if head.startswith(b"SQLite format 3\0"):
        return Kind.DATABASE
    if _SHELF.match(head):
        return f"a file of a `shelve`; {UNSHELVE} {OR_ASK_IT}"
    if head.startswith(b"\x93NUMPY"):
        return Kind.NPY
    if head.startswith(_PICKLES) or _OLD_PICKLE.match(head):
        return Kind.PICKLE
    return None


def _kind_of_text(head: bytes, encoding: str) -> Kind | str:
    text = text_of(head, encoding)
    control_code = re.search(r"[\x00-\x08]", text)
    if control_code:
        line = text.count("\n", 0, control_code.start()) + 1
        return f"no kind of file that qttt reads: line {line} has binary data {OR_ASK_IT}"
    if _OUR_JSON.match(text):
        return Kind.EXPORT
    return Kind.LITERAL if _is_literal(text) else Kind.ROWS


def _is_literal(text: str) -> bool:
    """Whether it opens a bracket. So may rows, but each of those closes it on its own line."""
    first, *rest = literal_in(text).splitlines() or [""]
    if not first.startswith(_LITERAL_STARTS):
        return False
    opened = sum(first.count(bracket) for bracket in "[({")
    closed = sum(first.count(bracket) for bracket in "])}")
    has_more_rows = any(line.strip() and not line.startswith("{") for line in rest)
    return opened != closed or not has_more_rows


def _zipped_names(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return []


def _gunzipped(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            data = file.read((MAX_GZIP_MEBIBYTES << 20) + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileError(f"{path} is a damaged archive") from error
    if len(data) > MAX_GZIP_MEBIBYTES << 20:
        raise FileError(f"{path} unpacks to more than {MAX_GZIP_MEBIBYTES} MiB, the limit")
    return data
