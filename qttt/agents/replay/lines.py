"""The text of a log as chunks of updates. It is never held whole.

A log is often a program's whole output, so there may be titles, progress prints and repeats of the
header among the updates. Each chunk is first offered to pandas, which is quick. If it has any odd
line, it is read again line by line.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import nan
from typing import Any, NamedTuple

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import FileError, counted, listed, quoted

HEADER = "state,move,reward,next_state,alpha,gamma,old,new"
NUMBERS = ("reward", "alpha", "gamma", "old", "new")
REWARD, ALPHA, GAMMA, OLD, NEW = range(len(NUMBERS))
# What stands for a column that is not there. Only a log with no moves may lack the numbers.
ABSENT = {"move": "", "table": "", "reward": "0", "gamma": "1"}
SEPARATORS = ",;\t"
CHUNK = 25_000  # lines
MAX_TITLES = 100  # lines above the header
ARRAY_LINES = 8  # that an update may go on for, as numpy prints each of two boards on several
NOTHING = {"", "none", "null", "nil", "undefined", "nan", "na", "<na>"}
_NUMBER = re.compile(
    r"""
    \s* (?:[\w.]+\()? \[*              # a wrapper, as in np.float64(0.5) or [0.5]
    ( -? (?: (?:\d++ (?:[.,]\d*+)? | \.\d++) (?:e[-+]?\d+)? | inf(?:inity)? | nan ) )
    \]* (?: (?:,\ ?[a-z].*)? \) )? \s*   # its end, as in tensor(0.5, dtype=torch.float64)
    """,
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)


class Texts(NamedTuple):
    """The fields of an update that are no numbers, as they were logged."""

    state: str
    move: str
    next_state: str
    table: str


@dataclass(frozen=True)
class Chunk:
    lines: Ints  # (updates,) the number of the line that each is on
    texts: list[Texts]  # the different ones, in the order in which they first come
    which: Ints  # (updates,) places in `texts`
    numbers: Floats  # (5, updates) in the order of NUMBERS


def is_nothing(text: str) -> bool:
    """Whether a field says that there is no value. Nine spaces do not: they are an empty board."""
    return text != " " * 9 and text.strip().lower() in NOTHING


class LineReader:
    """Reads the header at once, and the rest as `chunks` is iterated over."""

    def __init__(self, name: str, lines: Iterator[str]) -> None:
        self.name = name
        self.headers: list[int] = []  # the lines on which the header is repeated
        self.left_out = 0  # lines below the header that are no updates
        self.first_left_out = 0
        self.cut_line = 0  # a last line that has no line end, and so may have lost its last digits
        self._lines = lines
        self._done = 0  # lines that have been read

        self._header_text, self._separator = self._find_header()
        header = next(csv.reader([self._header_text], delimiter=self._separator))
        self._names = [_name(field) for field in header]
        self._is_padded = all(field.startswith(" ") for field in header[1:])

    def error(self, line: int, cause: str) -> FileError:
        return FileError(f"{self.name}, line {line}: {cause}")

    def chunks(self) -> Iterator[Chunk]:
        while texts := list(islice(self._lines, CHUNK)):
            is_long = len(texts) == CHUNK  # a short log need not wait for pandas to load
            chunk = self._by_pandas(texts) if is_long else None
            chunk = chunk or self._line_by_line(texts)
            self._done += len(texts)
            if chunk:
                yield chunk

    def _find_header(self) -> tuple[str, str]:
        """Read up to the header. Return its line, and the separator that it has."""
        lacking = HEADER.split(",")
        for text in islice(self._lines, MAX_TITLES):
            self._done += 1
            for separator in SEPARATORS:
                names = {_name(field) for field in text.split(separator)}
                optional = () if "move" in names else ABSENT
                missing = [name for name in HEADER.split(",") if name not in {*names, *optional}]
                if not missing:
                    return text, separator
                if "state" in names and len(missing) < len(lacking):
                    lacking = missing
        cause = "no header" if "state" in lacking else f"no column {listed(lacking, 'or')}"
        raise FileError(f"{self.name} has {cause}; a log starts with a line of {HEADER}")

    def _by_pandas(self, texts: list[str]) -> Chunk | None:
        """Read lines that are all plain updates or headers. Return None if any is not."""
        import pandas as pd  # slow to import, so only for a long log

        lines = self._done + 1 + np.arange(len(texts))
        is_header = np.zeros(len(texts), dtype=bool)
        if self._header_text in texts:
            is_header = np.array([text == self._header_text for text in texts])
            texts = [text for text in texts if text != self._header_text]
        columns = self._columns_of(texts)
        if columns is None:
            return None

        numbers = []
        for name in NUMBERS[:OLD]:  # these have few different spellings, so each is read once
            codes, spellings = pd.factorize(columns[name])
            values = [_number(name, spelling) for spelling in spellings]
            if None in values:
                return None
            numbers.append(np.array(values)[codes])
        numbers += [columns["old"], columns["new"]]

        which = np.zeros(len(texts), dtype=int)
        for name in Texts._fields:
            codes, spellings = pd.factorize(columns[name])
            which = pd.factorize(which * len(spellings) + codes)[0]
        firsts = np.unique(which, return_index=True)[1]
        distinct = [self._unpadded(name, columns[name][firsts].tolist()) for name in Texts._fields]

        self.headers += lines[is_header].tolist()
        return Chunk(lines[~is_header], list(map(Texts, *distinct)), which, np.array(numbers))

    def _columns_of(self, texts: list[str]) -> dict[str, Any] | None:
        """Each column as an array: numbers for old and new, else text. None if a line is odd."""
        import pandas as pd

        if not texts or not _has_line_end(texts[-1]):
            return None
        types = [float if name in ("old", "new") else object for name in self._names]
        options: dict[str, Any] = {"sep": self._separator, "dtype": dict(enumerate(types))}
        options |= {"header": None, "na_filter": False, "skip_blank_lines": False}
        try:
            frame = pd.read_csv(io.BytesIO("".join(texts).encode()), low_memory=False, **options)
        except ValueError:
            return None
        if frame.shape != (len(texts), len(self._names)):
            return None

        columns = {}
        for name in (*Texts._fields, *NUMBERS):
            if name in self._names:
                columns[name] = frame[self._names.index(name)].to_numpy()
            else:
                columns[name] = np.full(len(texts), ABSENT[name], dtype=object)
        return columns

    def _line_by_line(self, texts: list[str]) -> Chunk | None:
        """Read any lines. If the last update goes on past them, its lines are added to `texts`."""
        lines = []
        rows = []
        numbers = []
        at = 0
        while at < len(texts):
            line = self._done + 1 + at
            length = self._length_of_update(texts, at)
            text = " ".join(each.rstrip("\r\n") for each in texts[at : at + length])
            fields = self._fields(text)
            found = self._numbers(fields)
            if found is None:
                self._pass_over(line, fields, is_cut=not _has_line_end(texts[at + length - 1]))
                at += 1
                continue

            at += length
            if not _has_line_end(texts[at - 1]):
                if self._names[-1] != "new":  # then no check could tell whether it is whole
                    self._leave_out(line)
                    continue
                self.cut_line = line
            lines.append(line)
            rows.append(fields)
            numbers.append(found)
        return self._chunk_of(lines, rows, numbers) if lines else None

    def _length_of_update(self, texts: list[str], at: int) -> int:
        """How many lines it takes to close the brackets and quotes of line `at`; 1 if none does."""
        text = texts[at]
        for length in range(1, ARRAY_LINES + 2):
            if _depth(text) <= 0 and text.count('"') % 2 == 0:
                return length
            if at + length == len(texts):
                texts += islice(self._lines, 1)
            text += "".join(texts[at + length : at + length + 1])
        return 1

    def _fields(self, text: str) -> list[str]:
        """Split a line. A plain print of a tuple or a list stays one field, commas and all."""
        if '"' in text:
            pieces = next(csv.reader([text], delimiter=self._separator))
        else:
            pieces = text.split(self._separator)
        if len(pieces) <= len(self._names):
            return pieces

        fields: list[str] = []
        depth = 0
        for piece in pieces:
            if depth > 0:
                fields[-1] += f",{piece}"
            else:
                fields.append(piece)
            depth += _depth_of_piece(piece)
        has_spare_fields = "".join(fields[len(self._names) :]).strip()
        return fields if has_spare_fields else fields[: len(self._names)]

    def _numbers(self, fields: list[str]) -> list[float] | None:
        """The numbers of an update, or None if these fields are no update."""
        if len(fields) != len(self._names):
            return None
        numbers = [_number(name, self._field(fields, name)) for name in NUMBERS]
        return None if None in numbers else numbers  # type: ignore[return-value]

    def _field(self, fields: list[str], name: str) -> str:
        return fields[self._names.index(name)] if name in self._names else ABSENT[name]

    def _pass_over(self, line: int, fields: list[str], is_cut: bool) -> None:
        """Deal with a line that is no update. If it was clearly meant as one, refuse the log."""
        if [_name(field) for field in fields] == self._names:
            self.headers.append(line)
        elif "".join(fields).strip():
            cause = None if is_cut else self._damage(fields)
            if cause:
                raise self.error(line, cause)
            self._leave_out(line)

    def _damage(self, fields: list[str]) -> str | None:
        """What is wrong with a line that is nearly an update. None for any other line."""
        width = len(self._names)
        if len(fields) == width:
            texts = {name: self._field(fields, name) for name in NUMBERS}
            bad = [name for name in NUMBERS if _number(name, texts[name]) is None]
            is_nearly = len(bad) == 1 and not is_nothing(self._field(fields, "state"))
            return (
                f"{bad[0]} is {quoted(texts[bad[0]])}, which is not a number" if is_nearly else None
            )
        ends_in_numbers = all(_NUMBER.fullmatch(field) for field in fields[-3:])
        if len(fields) < width - 1 or not ends_in_numbers:
            return None
        cause = f"it has {counted(len(fields), 'field')}, and the header has {width}"
        return f"{cause}; print a board as one word" if len(fields) > width else cause

    def _leave_out(self, line: int) -> None:
        self.left_out += 1
        self.first_left_out = self.first_left_out or line

    def _chunk_of(self, lines: list[int], rows: list[list[str]], numbers: Any) -> Chunk:
        columns = [
            self._unpadded(name, [self._field(row, name) for row in rows]) for name in Texts._fields
        ]
        places: dict[Texts, int] = {}
        which = [places.setdefault(texts, len(places)) for texts in map(Texts, *columns)]
        return Chunk(np.array(lines), list(places), np.array(which), np.array(numbers).T)

    def _unpadded(self, name: str, fields: Sequence[str]) -> Sequence[str]:
        """Drop the space that follows each separator, if the header has such spaces."""
        if self._is_padded and name != self._names[0]:
            return [field.removeprefix(" ") for field in fields]
        return fields


def _name(field: str) -> str:
    """A field of the header as the name of its column."""
    return field.strip(' #"\ufeff\r\n').lower().replace(" ", "_")


def _has_line_end(text: str) -> bool:
    return text.endswith(("\n", "\r"))


def _depth(text: str) -> int:
    """How many more brackets the text opens than it closes."""
    return text.count("(") + text.count("[") - text.count(")") - text.count("]")


_depth_of_piece = lru_cache(maxsize=1_024)(_depth)


def _number(name: str, text: str) -> float | None:
    """The number in a field of this column, or None. No reward is 0, and no gamma is NaN."""
    if name in ("reward", "gamma") and is_nothing(text):
        return 0.0 if name == "reward" else nan
    try:
        return float(text)
    except ValueError:
        found = _NUMBER.fullmatch(text.replace("\u2212", "-"))
        return float(found[1].replace(",", ".")) if found else None
