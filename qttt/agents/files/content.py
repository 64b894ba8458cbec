"""Open a file of any kind that qttt reads, as lists, mappings, arrays or rows of text.

A workbook with two sheets gives `[("sheet X", Lines(...)), ("sheet O", Lines(...))]`, and a pickle
of one dict gives `[("", Pairs(...))]`.
"""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from qttt.agents.files import literal
from qttt.agents.files.limits import SAVE_ALONE, Budget
from qttt.agents.files.lines import Lines, lines_of
from qttt.agents.files.tokens import CELLS
from qttt.agents.files.unpickle import Pairs, unpickle
from qttt.agents.refusals import Unreadable
from qttt.errors import FileError, readable
from qttt.files.kinds import Container, Folder, Kind, container_of
from qttt.files.sheets import Sheet, text_sheet, unpacked_size, workbook_sheets

# What can be parsed in a few seconds, or less. A binary file has room for a replay memory.
MEBIBYTES = {Kind.ROWS: 16, Kind.LITERAL: 16, Kind.WORKBOOK: 8}
BINARY_MEBIBYTES = 64
MAX_FILES = 64  # in a folder or an archive

NamedContent = tuple[str, Any]


def contents_of(file: Container) -> list[NamedContent]:
    """Return each worksheet, array or pickle of the file, with a name if there are several."""
    _require_size(file.size, MEBIBYTES.get(file.kind, BINARY_MEBIBYTES), file.kind)
    if file.kind not in _READERS:
        raise Unreadable(f"it is {file.kind.value} that qttt wrote", "give it on its own")
    with readable(file.path):
        contents = list(_READERS[file.kind](file))
    return [("", contents[0][1])] if len(contents) == 1 else contents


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


def _literal(file: Container) -> Iterator[NamedContent]:
    yield "", literal.parse(_bytes(file).decode(file.encoding, errors="replace"))


def _pickles(file: Container) -> Iterator[NamedContent]:
    return ((f"pickle {n}", each) for n, each in enumerate(unpickle(_bytes(file)), 1))


def _npy(file: Container) -> Iterator[NamedContent]:
    return ((f"array {n}", each) for n, each in enumerate(_arrays(_bytes(file)), 1))


def _npz(file: Container) -> Iterator[NamedContent]:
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
    """Yield each array of an .npy file, as `numpy.save` may be called twice on one open file."""
    file, budget = io.BytesIO(data), Budget(MAX_FILES, "arrays")
    while not file.tell() or file.tell() < len(data):
        budget.spend()
        try:
            array = _next_array(file, data)
        except Exception as error:  # numpy passes on whatever Python's parser raises
            raise Unreadable("it is a damaged .npy file", "save it again") from error
        yield from unpickle(file.read()) if array is None else [array]


def _next_array(file: io.BytesIO, data: bytes) -> Any:
    """Read the array at the file's position. Return None if it holds objects, as a pickle does."""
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


def contents_of_source(source: Any) -> list[NamedContent]:
    """Open a folder, a file or a sheet. Anything else is content already."""
    if isinstance(source, Folder):
        Budget(MAX_FILES, "files").spend(len(source.files))
        return [named for path in source.files for named in _contents_in_folder(path)]
    if isinstance(source, Container):
        return contents_of(source)
    return [("", lines_of(source) if isinstance(source, Sheet) else source)]


def _contents_in_folder(path: Path) -> list[NamedContent]:
    """Open one file of a folder. One that cannot be read, such as a picture, has no content."""
    try:
        contents = contents_of(container_of(path))
    except (FileError, Unreadable):
        contents = []
    named = [(".".join(filter(None, (path.name, label))), content) for label, content in contents]
    return named or [(path.name, None)]
