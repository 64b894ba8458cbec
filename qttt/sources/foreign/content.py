"""What a file or a folder holds, as lists, mappings, arrays and rows of text."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from qttt.errors import readable
from qttt.sources.container import Container, Kind
from qttt.sources.foreign import literal
from qttt.sources.foreign.limits import SAVE_ALONE, Budget
from qttt.sources.foreign.refusals import Unreadable
from qttt.sources.foreign.sheets import Lines, lines_of
from qttt.sources.foreign.tokens import CELLS
from qttt.sources.foreign.unpickle import Pairs, unpickle
from qttt.sources.text import text_sheet
from qttt.sources.workbook import unpacked_size, workbook_sheets

# What can be parsed in a few seconds, or less. A binary file has room for a replay memory.
MEBIBYTES = {Kind.ROWS: 16, Kind.LITERAL: 16, Kind.WORKBOOK: 8}
BINARY_MEBIBYTES = 64
MAX_FILES = 64  # in a folder or an archive

Named = tuple[str, Any]


@dataclass(frozen=True)
class Folder:
    path: Path

    @cached_property
    def files(self) -> list[Path]:
        with readable(self.path):
            found = sorted(self.path.iterdir())
            return [path for path in found if path.is_file() and not path.name.startswith(".")]


def contents_of(file: Container) -> list[Named]:
    """Each worksheet, array or pickle of the file. If it has only one, that needs no name."""
    _require_size(file.size, MEBIBYTES.get(file.kind, BINARY_MEBIBYTES), file.kind)
    if file.kind not in _READERS:
        raise Unreadable(f"it is {file.kind.value} that qttt wrote", "give it on its own")
    with readable(file.path):
        found = list(_READERS[file.kind](file))
    return [("", found[0][1])] if len(found) == 1 else found


def _require_size(size: int, mebibytes: int, kind: Kind) -> None:
    if size > mebibytes << 20:
        raise Unreadable(
            f"it is larger than {mebibytes} MiB, the limit for {kind.value}", SAVE_ALONE
        )


def _bytes(file: Container) -> bytes:
    with file.open() as opened:
        return opened.read(file.size)


def _rows(file: Container) -> Iterator[tuple[str, Lines]]:
    yield "", lines_of(text_sheet(file, CELLS, file.size))


def _worksheets(file: Container) -> Iterator[tuple[str, Lines]]:
    _require_size(unpacked_size(file), MEBIBYTES[file.kind], file.kind)
    return ((f"sheet {sheet.title}", lines_of(sheet)) for sheet in workbook_sheets(file, None))


def _literal(file: Container) -> Iterator[Named]:
    yield "", literal.parse(_bytes(file).decode(file.encoding, errors="replace"))


def _pickles(file: Container) -> Iterator[Named]:
    return ((f"pickle {n}", each) for n, each in enumerate(unpickle(_bytes(file)), 1))


def _npy(file: Container) -> Iterator[Named]:
    return ((f"array {n}", each) for n, each in enumerate(_arrays(_bytes(file)), 1))


def _npz(file: Container) -> Iterator[Named]:
    try:
        with file.open() as opened, zipfile.ZipFile(opened) as archive:
            members = archive.infolist()
            Budget(MAX_FILES, "arrays").spend(len(members))
            _require_size(sum(member.file_size for member in members), BINARY_MEBIBYTES, file.kind)
            if {member.compress_type for member in members} - {0, zipfile.ZIP_DEFLATED}:
                raise zipfile.BadZipFile  # the other methods unpack without a bound
            data = {m.filename: archive.open(m).read(m.file_size) for m in members}
    except Unreadable:
        raise
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile) as error:
        raise Unreadable("it is a damaged archive", "save it again") from error
    yield "", Pairs((name.removesuffix(".npy"), next(_arrays(data[name]))) for name in data)


def _arrays(data: bytes) -> Iterator[Any]:
    """`numpy.save` may have been called more than once on the same open file."""
    file, budget = io.BytesIO(data), Budget(MAX_FILES, "arrays")
    while not file.tell() or file.tell() < len(data):
        budget.spend()
        try:
            array = _next_array(file, data)
        except Exception as error:  # numpy passes on whatever Python's parser raises
            raise Unreadable("it is a damaged .npy file", "save it again") from error
        yield from unpickle(file.read()) if array is None else [array]


def _next_array(file: io.BytesIO, data: bytes) -> Any:
    """None if it holds objects, and so a pickle follows."""
    npy = np.lib.format
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about a header that Python 2 wrote
        is_first = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(file)
    if dtype.hasobject:
        return None
    flat = np.frombuffer(data, dtype, prod(shape), file.tell())
    file.seek(flat.nbytes, io.SEEK_CUR)
    return flat.reshape(shape, order="F" if is_fortran else "C")


_READERS = {
    Kind.ROWS: _rows,
    Kind.WORKBOOK: _worksheets,
    Kind.LITERAL: _literal,
    Kind.PICKLE: _pickles,
    Kind.NPY: _npy,
    Kind.NPZ: _npz,
}
