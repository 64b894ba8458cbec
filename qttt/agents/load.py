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
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from qttt.agents.columns.lines import lines_of
from qttt.agents.columns.tokens import CELLS
from qttt.agents.refusals import MAX_ITEMS, SAVE_ALONE, Unreadable, require_at_most
from qttt.agents.unpickle import Pairs, fraction, unpickle
from qttt.errors import FileError, quoted, readable
from qttt.files.kinds import HEAD, Container, Folder, Kind, container_of, literal_in
from qttt.files.sheets import Sheet, text_sheet, unpacked_size, workbook_sheets
from qttt.files.text import text_of

# What can be parsed in a few seconds, or less. A binary file has room for a replay memory.
MEBIBYTES = {Kind.ROWS: 16, Kind.LITERAL: 16, Kind.WORKBOOK: 8}
BINARY_MEBIBYTES = 64
# Python's parser takes a kilobyte for each item of a literal.
PYTHON_MEBIBYTES = 4
PYTHON_ITEMS = 600_000
MAX_BRACKETS = 1_000_000  # each takes a call to build
MAX_FILES = 64  # in a folder or an archive
Contents = list[tuple[str, Any]]  # each with a name, if there are several
_OBJECT_ARRAY = re.compile(
    rb"""
    \x93NUMPY .{4,6}                # the signature, the version and the header's length
    {'descr':\ '\|O' [^\n]* \n      # the header of an array of objects, which a pickle follows
    """,
    re.DOTALL | re.VERBOSE,
)
_FACTORY = re.compile(  # of a printed defaultdict, which is no valid Python
    r"""
    \( < (class|function|type) \  [^\n{]{1,200} >,    # as in (<class 'float'>,
    """,
    re.VERBOSE,
)


def contents_of(source: Any) -> Contents:
    """Open a folder, a file or a sheet. Anything else is content already."""
    if isinstance(source, Folder):
        require_at_most(MAX_FILES, len(source.files), "files")
        return [named for path in source.files for named in _contents_in_folder(path)]
    if isinstance(source, Sheet):
        return [("", lines_of(source))]
    if not isinstance(source, Container):
        return [("", source)]

    with readable(source.path):
        contents = _contents_of_file(source)
    if len(contents) == 1:  # which needs no name
        _, content = contents[0]
        return [("", content)]
    return contents


def _contents_in_folder(path: Path) -> Contents:
    """Open one file of a folder. One that cannot be read, such as a picture, has no content."""
    try:
        contents = contents_of(container_of(path))
    except (FileError, Unreadable):
        contents = []
    if not contents:
        return [(path.name, None)]
    return [(f"{path.name}.{label}" if label else path.name, each) for label, each in contents]


def _mebibytes(size: int) -> int:
    return ceil(size / 2**20)


def _contents_of_file(file: Container) -> Contents:
    size = unpacked_size(file) if file.kind in (Kind.WORKBOOK, Kind.NPZ) else file.size
    require_at_most(MEBIBYTES.get(file.kind, BINARY_MEBIBYTES), _mebibytes(size), "MiB")
    if file.kind is Kind.ROWS:
        return [("", lines_of(text_sheet(file, CELLS, file.size)))]
    if file.kind is Kind.WORKBOOK:
        return [(f"sheet {sheet.title}", lines_of(sheet)) for sheet in workbook_sheets(file, None)]
    with file.open() as opened:
        data = opened.read(file.size)
    if file.kind is Kind.LITERAL:
        return [("", _literal(text_of(data, file.encoding)))]
    if file.kind is Kind.PICKLE:
        return [(f"pickle {n}", each) for n, each in enumerate(unpickle(data), 1)]
    if file.kind is Kind.NPY:
        return [(f"array {n}", each) for n, each in enumerate(_arrays(data), 1)]
    if file.kind is Kind.NPZ:
        return [("", Pairs((name, _arrays(npy)[0]) for name, npy in _unzipped(data)))]
    raise Unreadable(f"it is {file.kind.value} that qttt wrote", "give it on its own")


def _unzipped(data: bytes) -> list[tuple[str, bytes]]:
    """The name and the bytes of each array in an .npz archive."""
    arrays = []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        require_at_most(MAX_FILES, len(members), "arrays")
        try:
            for member in members:
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile  # the other methods unpack without a bound
                content = archive.open(member).read(member.file_size)
                arrays.append((member.filename.removesuffix(".npy"), content))
        except Exception as error:  # zipfile and zlib have many ways to reject a file
            raise Unreadable("it is a damaged archive", "save it again") from error
    return arrays


def _arrays(data: bytes) -> list[Any]:
    """Each array of an .npy file, as `numpy.save` may be called twice on one open file."""
    file = io.BytesIO(data)
    arrays: list[Any] = []
    while not arrays or file.tell() < len(data):
        require_at_most(MAX_FILES, len(arrays), "arrays")
        start = file.tell()
        header = _OBJECT_ARRAY.match(data, start, start + HEAD)
        if header:
            return arrays + unpickle(data[header.end() :])
        try:
            with warnings.catch_warnings(action="ignore"):  # about a header that Python 2 wrote
                arrays.append(np.load(file, allow_pickle=False))
        except Exception as error:  # numpy passes on whatever Python's parser raises
            raise Unreadable("it is a damaged .npy file", "save it again") from error
    return arrays


def _literal(text: str) -> Any:
    """Parse JSON, JSON lines, or what Python's `repr` prints. Several values make a list."""
    text = literal_in(text)
    require_at_most(MAX_ITEMS, text.count(","), "items")
    require_at_most(MAX_BRACKETS, sum(map(text.count, "[({")), "brackets")
    from_json = json.JSONDecoder(object_pairs_hook=Pairs, parse_int=float, strict=False).decode
    try:
        with suppress(ValueError):
            return from_json(text)
        with suppress(ValueError):
            return [from_json(line) for line in text.splitlines() if line.strip()]
        return _python_literal(text)
    except Unreadable:
        raise
    except (RecursionError, MemoryError, SyntaxError, ValueError, TypeError) as error:
        if isinstance(error, RecursionError | MemoryError) or "too many nested" in str(error):
            raise Unreadable("it is nested too deep", SAVE_ALONE) from error
        end = quoted(text[-37:])
        cause = f"it is neither valid JSON nor a Python literal, and it ends in {end}"
        raise Unreadable(cause, "save it again, with json.dump or pickle.dump") from error


def _python_literal(text: str) -> Any:
    require_at_most(PYTHON_MEBIBYTES, _mebibytes(len(text)), "MiB of a Python literal")
    require_at_most(PYTHON_ITEMS, text.count(",") + text.count(":"), "items in a Python literal")
    with warnings.catch_warnings(action="ignore"):  # about unknown escapes
        statements = ast.parse(_FACTORY.sub("(", text)).body
    values = [_value_of(each.value) for each in statements if isinstance(each, ast.Expr)]
    return values[0] if len(values) == 1 else values


def _value_of(node: ast.expr | None) -> Any:
    """Evaluate a literal as `ast.literal_eval` does, and the calls that `repr` prints too."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Dict(keys, values):
            return Pairs(zip(map(_value_of, keys), map(_value_of, values), strict=True))
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_value_of(item) for item in items]
        case ast.Call():
            return _value_of_call(node)
        case ast.UnaryOp(ast.USub(), operand):
            return -_value_of(operand)
        case ast.Name(name) | ast.Attribute(attr=name):
            return None if name == "null" else float(name)  # nan or inf
    raise ValueError(node)


def _value_of_call(call: ast.Call) -> Any:
    """What a printed object stands for. No argument that holds data is ever dropped."""
    match call:
        case ast.Call(ast.Name("Fraction"), [numerator, denominator]):
            return fraction(_value_of(numerator), _value_of(denominator))
        case ast.Call(args=[only]):  # as in np.float64(0.5)
            return _value_of(only)
        case ast.Call(ast.Name("defaultdict" | "array"), [_, content]):  # after its factory or type
            return _value_of(content)
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    return [_value_of(argument) for argument in arguments]  # as a tuple, such as Move(1, 2)
