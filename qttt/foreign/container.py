"""From a file's bytes to lists, mappings and arrays, going by the content and not the name."""

import ast
import csv
import gzip
import io
import json
import re
import warnings
import zipfile
import zlib
from contextlib import suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from qttt.errors import InputError, readable
from qttt.foreign.limits import MAX_ITEMS, MAX_LITERAL_MEBIBYTES, MAX_MEBIBYTES, Budget, NoTable
from qttt.foreign.unpickle import Pairs, unpickle

MAX_BYTES = MAX_MEBIBYTES << 20
_OLD_PICKLE = re.compile(rb"\([dl]p\d+\n|[}\]]q[\0\1]|c[\w.]+\r?\n\w+\r?\n[pq(]|\(i[\w.]+\n")
# What `repr` and `print` put around numbers and containers, and `literal_eval` does not take.
_WRAPPERS = re.compile(
    r"\b(?:np\.\w+|array|OrderedDict|Counter)(?=\()|\bdefaultdict(?=\()"
    r"|(?<=\()<[^\n{]{1,200}>, |,\s{1,80}dtype=[\w'<.]+"
)
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+(e[-+]?\d+)?", re.IGNORECASE)


class Lines(list[list[str]]):
    """The rows of a CSV or the like, which may start with titles and a header."""


def content_of(path: Path) -> tuple[Any, str]:
    """What the file holds, and a name for its kind."""
    with readable(path), path.open("rb") as file:
        data = _within_limit(file)
    try:
        if data.startswith(b"\x1f\x8b"):
            data = _within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
        if data.startswith(b"PK\3\4"):
            return _arrays(data), "an .npz archive"
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile) as error:
        if isinstance(error, InputError):
            raise
        raise InputError("it is a damaged archive") from error
    if data.startswith(b"\x93NUMPY"):
        return _array(data), "an .npy file"
    if data.startswith(b"\x80") or _OLD_PICKLE.match(data):
        return unpickle(data), "a pickle"
    return _text(data.decode(json.detect_encoding(data), errors="replace"))


def _within_limit(file: Any) -> bytes:
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"it is larger than {MAX_MEBIBYTES} MiB, the limit")
    return bytes(data)


def _arrays(data: bytes) -> Pairs:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        Budget(16, "arrays").spend(len(members))
        Budget(MAX_BYTES, "bytes unpacked").spend(sum(member.file_size for member in members))
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise ValueError
        return Pairs(
            (member.filename.removesuffix(".npy"), _array(_within_limit(archive.open(member))))
            for member in members
        )


def _array(data: bytes) -> Any:
    file, npy = io.BytesIO(data), np.lib.format
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about a header that Python 2 wrote
            is_first = npy.read_magic(file) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, is_fortran, dtype = read_header(file)
        if dtype.kind in "biufUS":
            Budget(MAX_ITEMS, "items").spend(prod(max(1, side) for side in shape))
            flat = np.frombuffer(data, dtype, prod(shape), file.tell())
            return flat.reshape(shape, order="F" if is_fortran else "C")
    except InputError:
        raise
    except Exception as error:  # numpy passes on whatever Python's parser raises
        raise InputError("it is a damaged .npy file") from error
    return unpickle(file.read()) if dtype.kind == "O" else None


def _text(text: str) -> tuple[Any, str]:
    if re.search(r"[\x00-\x08]", text):
        raise NoTable("it is neither text, a pickle nor an array")
    body = re.sub(
        r"\A((#|//).*\n){0,50}\s*(\w+ ?= ?)?", "", text
    )  # comments, and as in `q = {...}`
    if body.startswith(("{", "[", "(", "defaultdict", "OrderedDict")):
        Budget(MAX_ITEMS, "items").spend(sum(map(body.count, ",[{")))
        for parse, name in (
            (_json, "JSON"),
            (_json_lines, "JSON lines"),
            (_literal, "a Python literal"),
        ):
            with suppress(SyntaxError, json.JSONDecodeError):
                return parse(body), name
        if body.startswith("{") and not body.partition("\n")[0].rstrip().endswith("}"):
            raise InputError("it is neither valid JSON nor a Python literal")
    return _lines(text), "rows of text"


def _json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=Pairs, parse_int=float)
    except RecursionError as error:
        raise InputError("it is nested too deep") from error


def _json_lines(text: str) -> Any:
    return _json("[" + ",".join(filter(str.strip, text.splitlines())) + "]")


def _literal(text: str) -> Any:
    if re.match(r"[^\n]*[])][\t;, ]+[-\d.][^\n]*\n[\[(]", text[:2_000]):  # a state, then values
        raise SyntaxError
    if len(text) > MAX_LITERAL_MEBIBYTES << 20:
        raise InputError(
            f"it is not JSON, and a Python literal may have at most {MAX_LITERAL_MEBIBYTES} MiB"
        )
    text = re.sub(r"\bnan\b", "None", re.sub(r"\binf\b", "1e999", _WRAPPERS.sub("", text)))
    if re.search(r"\d{19}[,:}]", re.sub(r"\.\d+", "", text)):  # such keys can be made to collide
        raise SyntaxError
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.literal_eval(text.strip())
    except (ValueError, TypeError, MemoryError, RecursionError) as error:
        raise SyntaxError from error


def _lines(text: str) -> Lines:
    Budget(MAX_ITEMS, "items").spend(sum(map(text.count, ",;\t\n\r")))
    sample = re.sub(r'"[^"]*"', "", text[:20_000]).splitlines()
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in sample) > len(sample) / 2)
    if not any(separator in line for line in sample):
        separator = ","
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        return Lines([_with_point(field) for field in row] for row in rows)
    except csv.Error as error:
        raise NoTable("a quote is never closed") from error


def _with_point(field: str) -> str:
    return field.replace(",", ".") if "," in field and _DECIMAL_COMMA.fullmatch(field) else field
