"""Open a file of any kind that qttt reads, as lists, mappings, arrays or rows of text.

A workbook with two sheets gives `[("sheet X", Lines(...)), ("sheet O", Lines(...))]`, and a pickle
of one dict gives `[("", Pairs(...))]`.
"""

import ast
import io
import json
import re
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from qttt.agents.columns.lines import lines_of
from qttt.agents.columns.tokens import CELLS
from qttt.agents.refusals import MAX_ITEMS, SAVE_ALONE, Unreadable, require_at_most
from qttt.agents.unpickle import Pairs, unpickle
from qttt.errors import FileError, quoted, readable
from qttt.files.kinds import HEAD, PREAMBLE, Container, Folder, Kind, container_of
from qttt.files.sheets import Sheet, text_sheet, unpacked_size, workbook_sheets

# What can be parsed in a few seconds, or less. A binary file has room for a replay memory.
MEBIBYTES = {Kind.ROWS: 16, Kind.LITERAL: 16, Kind.WORKBOOK: 8}
BINARY_MEBIBYTES = 64
# Python's parser takes a kilobyte for each item of a literal.
PYTHON_MEBIBYTES, PYTHON_ITEMS = 4, 600_000
MAX_BRACKETS = 1_000_000  # each takes a call to build
MAX_FILES = 64  # in a folder or an archive
Contents = list[tuple[str, Any]]  # each with a name, if there are several


def contents_of(source: Any) -> Contents:
    """Open a folder, a file or a sheet. Anything else is content already."""
    if isinstance(source, Folder):
        require_at_most(MAX_FILES, len(source.files), "files")
        return [named for path in source.files for named in _contents_in_folder(path)]
    if not isinstance(source, Container):
        return [("", lines_of(source) if isinstance(source, Sheet) else source)]
    with readable(source.path):
        contents = _contents_of_file(source)
    return [("", contents[0][1])] if len(contents) == 1 else contents


def _contents_in_folder(path: Path) -> Contents:
    """Open one file of a folder. One that cannot be read, such as a picture, has no content."""
    try:
        contents = contents_of(container_of(path))
    except (FileError, Unreadable):
        contents = []
    named = [(".".join(filter(None, (path.name, label))), content) for label, content in contents]
    return named or [(path.name, None)]


def _contents_of_file(file: Container) -> Contents:
    size = unpacked_size(file) if file.kind in (Kind.WORKBOOK, Kind.NPZ) else file.size
    require_at_most(MEBIBYTES.get(file.kind, BINARY_MEBIBYTES), (size - 1 >> 20) + 1, "MiB")
    if file.kind is Kind.ROWS:
        return [("", lines_of(text_sheet(file, CELLS, file.size)))]
    if file.kind is Kind.WORKBOOK:
        return [(f"sheet {sheet.title}", lines_of(sheet)) for sheet in workbook_sheets(file, None)]
    with file.open() as opened:
        data = opened.read(file.size)
    if file.kind is Kind.LITERAL:
        return [("", _literal(data.decode(file.encoding, errors="replace")))]
    if file.kind is Kind.PICKLE:
        return [(f"pickle {n}", each) for n, each in enumerate(unpickle(data), 1)]
    if file.kind is Kind.NPY:
        return [(f"array {n}", each) for n, each in enumerate(_arrays(data), 1)]
    if file.kind is Kind.NPZ:
        return [("", Pairs((name, _arrays(npy)[0]) for name, npy in _unzipped(data)))]
    raise Unreadable(f"it is {file.kind.value} that qttt wrote", "give it on its own")


def _unzipped(data: bytes) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        require_at_most(MAX_FILES, len(members := archive.infolist()), "arrays")
        try:
            if {member.compress_type for member in members} - {0, zipfile.ZIP_DEFLATED}:
                raise zipfile.BadZipFile  # the other methods unpack without a bound
            return [
                (m.filename.removesuffix(".npy"), archive.open(m).read(m.file_size))
                for m in members
            ]
        except Exception as error:  # zipfile and zlib have many ways to reject a file
            raise Unreadable("it is a damaged archive", "save it again") from error


def _arrays(data: bytes) -> list[Any]:
    """Each array of an .npy file, as `numpy.save` may be called twice on one open file."""
    file, arrays = io.BytesIO(data), list[Any]()
    while (start := file.tell()) < len(data) or not arrays:
        require_at_most(MAX_FILES, len(arrays), "arrays")
        if header := re.match(
            rb"\x93NUMPY.{4,6}{'descr': '\|O'[^\n]*\n", data[start:][:HEAD], re.S
        ):
            return arrays + unpickle(data[start + header.end() :])
        try:
            with warnings.catch_warnings(action="ignore"):  # about a header that Python 2 wrote
                arrays.append(np.load(file, allow_pickle=False))
        except Exception as error:  # numpy passes on whatever Python's parser raises
            raise Unreadable("it is a damaged .npy file", "save it again") from error
    return arrays


def _literal(text: str) -> Any:
    """Parse JSON, JSON lines, or what Python's `repr` prints. Several values make a list."""
    text = PREAMBLE.sub("", text, count=1).rstrip("`; \r\n")
    require_at_most(MAX_ITEMS, text.count(","), "items")
    require_at_most(MAX_BRACKETS, sum(map(text.count, "[({")), "brackets")
    from_json = json.JSONDecoder(object_pairs_hook=Pairs, parse_int=float, strict=False).decode
    try:
        with suppress(ValueError):
            return from_json(text)
        with suppress(ValueError):
            return [from_json(line) for line in text.splitlines() if line.strip()]
        require_at_most(PYTHON_MEBIBYTES, (len(text) - 1 >> 20) + 1, "MiB of a Python literal")
        require_at_most(PYTHON_ITEMS, sum(map(text.count, ",:")), "items in a Python literal")
        with warnings.catch_warnings(action="ignore"):  # about unknown escapes
            lines = ast.parse(re.sub(r"\(<(class|function|type) [^\n{]{1,200}>,", "(", text)).body
        values = [_value_of(line.value) for line in lines if isinstance(line, ast.Expr)]
    except Unreadable:
        raise
    except (RecursionError, MemoryError, SyntaxError, ValueError, TypeError) as error:
        if isinstance(error, RecursionError | MemoryError) or "too many nested" in str(error):
            raise Unreadable("it is nested too deep", SAVE_ALONE) from error
        cause = (
            f"it is neither valid JSON nor a Python literal, and it ends in {quoted(text[-37:])}"
        )
        raise Unreadable(cause, "save it again, with json.dump or pickle.dump") from error
    return values[0] if len(values) == 1 else values


def _value_of(node: ast.expr | None) -> Any:
    """`ast.literal_eval`, except that a call such as `np.float64(0.5)` stands for its argument."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Dict(keys, values):
            return Pairs(zip(map(_value_of, keys), map(_value_of, values), strict=True))
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return list(map(_value_of, items))
        case ast.Call(args=[*_, last]):
            return _value_of(last)
        case ast.Call(keywords=fields):  # a named tuple
            return [_value_of(each.value) for each in fields]
        case ast.UnaryOp(ast.USub(), operand):
            return -_value_of(operand)
        case ast.Name(name) | ast.Attribute(attr=name):
            return None if name == "null" else float(name)  # nan or inf
    raise ValueError(node)
