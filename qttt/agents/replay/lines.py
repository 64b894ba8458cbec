"""The text of a log as chunks of updates. It is never held whole.

A log is often a program's whole output, so there may be titles, progress prints and repeats of the
header among the updates. Each line is split into fields, and then each column is read as a whole.
"""

import csv
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import nan
from typing import NamedTuple

import numpy as np

from qttt.agents.columns.tokens import of_text
from qttt.arrays import Floats, Ints
from qttt.errors import FileError, counted, listed, quoted
from qttt.files.sheets import Fields, separator_of
from qttt.files.text import NOT_FINITE, number_pattern

HEADER = "state,move,reward,next_state,alpha,gamma,old,new"
NUMBERS = ("reward", "alpha", "gamma", "old", "new")
REWARD, ALPHA, GAMMA, OLD, NEW = range(len(NUMBERS))
# What stands for a column that is not there. Only a log with no moves may lack the numbers.
ABSENT = {"move": "", "table": "", "reward": "0", "gamma": "1"}
FEWEST_COLUMNS = len(HEADER.split(",")) - len(("move", "reward", "gamma"))
CHUNK = 25_000  # lines
MAX_TITLES = 100  # lines above the header
ARRAY_LINES = 8  # that an update may go on for, as numpy prints each of two boards on several
LONGEST_PRINT = 200  # characters of progress before an update, which is more than a terminal shows
_PAIR = re.compile(r" ?[0-3], ?[0-3]")
NOTHING = {"", "none", "null", "nil", "undefined", "nan", "na", "<na>"}
_NUMBER = re.compile(
    rf"""
    \s* (?:[\w.]+\()? \[*                   # a wrapper, as in np.float64(0.5) or [0.5]
    ( {number_pattern(".,")} | {NOT_FINITE} )
    \]* (?: (?:,\ ?[a-z].*)? \) )? \s*      # its end, as in tensor(0.5, dtype=torch.float64)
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


@dataclass(frozen=True)
class Starts:
    """What the first field of an update looks like, going by some that are known."""

    fields: set[str]
    first_letters: set[str]
    letters: set[str]
    shapes: set[tuple[int, int]]  # the number of characters, and of tokens

    @classmethod
    def of(cls, fields: set[str]) -> "Starts":
        shapes = {(len(field), len(of_text(field))) for field in fields}
        return cls(fields, {field[:1] for field in fields}, set("".join(fields)), shapes)

    def may_include(self, field: str) -> bool:
        return set(field) <= self.letters and (len(field), len(of_text(field))) in self.shapes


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
        self._last_text = ""
        self._texts: dict[tuple[str, ...], Texts] = {}  # by the fields as they were split

        self._header_text, self._separator = self._find_header()
        header = next(csv.reader([self._header_text], delimiter=self._separator))
        self._names = [_name(field) for field in header]
        self._is_padded = all(field.startswith(" ") for field in header[1:])

    def error(self, line: int, cause: str) -> FileError:
        return FileError(f"{self.name}, line {line}: {cause}")

    def chunks(self) -> Iterator[Chunk]:
        while texts := list(islice(self._lines, CHUNK)):
            self._take_off_progress(texts)
            lines, fields = self._fields_of(texts)
            self._done += len(texts)
            chunk = self._chunk_of(lines, fields)
            if chunk:
                yield chunk
        self.headers.sort()

    def _find_header(self) -> tuple[str, str]:
        """Read up to the header. Return its line, and the separator that it has."""
        lacking = HEADER.split(",")
        for text in islice(self._lines, MAX_TITLES):
            self._done += 1
            separator = separator_of(text, needed=FEWEST_COLUMNS - 1)
            names = {_name(field) for field in text.split(separator)}
            optional = () if "move" in names else ABSENT
            missing = [name for name in HEADER.split(",") if name not in {*names, *optional}]
            if not missing:
                return text, separator
            if "state" in names and len(missing) < len(lacking):
                lacking = missing
        cause = "no header" if "state" in lacking else f"no column {listed(lacking, 'or')}"
        raise FileError(f"{self.name} has {cause}; a log starts with a line of {HEADER}")

    def _take_off_progress(self, texts: list[str]) -> None:
        """Mend each update that follows a print such as "\\rEpisode 100" on the same line."""
        follows_a_print = [text[-1:] == "\r" for text in (self._last_text, *texts[:-1])]
        self._last_text = texts[-1]
        if not any(follows_a_print) or self._header_text.endswith("\r"):  # as every line then does
            return
        others = (text for text, follows in zip(texts, follows_a_print, strict=True) if not follows)
        updates = filter(self._is_whole, map(self._fields, others))
        starts = Starts.of({fields[0] for fields in updates})
        for at in np.flatnonzero(follows_a_print).tolist():
            texts[at] = self._without_progress(texts[at], self._done + 1 + at, starts)

    def _without_progress(self, text: str, line: int, starts: Starts) -> str:
        """The end of the line that is an update. A line with no such end stays as it is."""
        first_fields = {}  # by the end of the line that starts with each
        for skipped in range(min(len(text), LONGEST_PRINT)):
            if text[skipped] in starts.first_letters:
                fields = self._fields(text[skipped:])
                if self._is_whole(fields) and starts.may_include(fields[0]):
                    first_fields[text[skipped:]] = fields[0]
        known = [end for end, field in first_fields.items() if field in starts.fields]
        ends = known or list(first_fields)
        if text in first_fields or not ends:
            return text
        # A board has nine marks, so the longest is whole. A number could start at any digit.
        if len(ends) > 1 and len(of_text(first_fields[ends[0]])) == 1:
            raise self.error(line, "a progress print runs into it; print progress to stderr")
        return ends[0]

    def _fields_of(self, texts: list[str]) -> tuple[list[int], Fields]:
        """The line of each update, and all their fields one after another.

        The plain lines between two odd ones are split together, which is far quicker. If the last
        update goes on past `texts`, its lines are added to them.
        """
        first = self._done + 1
        odd_places = self._odd_places(texts)
        lines: list[int] = []
        fields: Fields = []
        end = len(texts)
        at = 0
        while at < len(texts):
            later = bisect_left(odd_places, at)
            next_odd = odd_places[later] if later < len(odd_places) else max(end, at)
            if at < next_odd:
                lines += range(first + at, first + next_odd)
                fields += self._separator.join(texts[at:next_odd]).split(self._separator)
                at = next_odd
                continue
            update, length = self._odd_update(texts, at)
            if update:
                lines.append(first + at)
                fields += update
            at += length
        return lines, fields

    def _odd_places(self, texts: list[str]) -> list[int]:
        """The lines that need a closer look than a split at each separator."""
        separator = self._separator
        usual = len(self._names) - 1
        may_go_on = self._names[-1] not in NUMBERS  # as an array does that is printed in rows
        return [
            at
            for at, text in enumerate(texts)
            if text.count(separator) != usual
            or '"' in text
            or text == self._header_text
            or text[-1] not in "\r\n"
            or (may_go_on and _depth(text) > 0)
        ]

    def _odd_update(self, texts: list[str], at: int) -> tuple[Fields, int]:
        """The fields of an odd line, or none if it is no update, and how many lines it takes."""
        line = self._done + 1 + at
        if texts[at] == self._header_text:
            self.headers.append(line)
            return [], 1
        length = self._length_of_update(texts, at)
        fields = self._fields(" ".join(map(_without_line_end, texts[at : at + length])))
        is_cut = not _has_line_end(texts[at + length - 1])
        return (fields, length) if self._is_kept(line, fields, is_cut) else ([], 1)

    def _is_kept(self, line: int, fields: Fields, is_cut: bool) -> bool:
        """Whether a line that needed a closer look is an update. Any other is dealt with."""
        if not self._is_whole(fields):
            self._pass_over(line, fields, is_cut)
            return False
        if is_cut and self._names[-1] != "new":  # then no check could tell whether it is whole
            self._leave_out(line)
            return False
        if is_cut:
            self.cut_line = line
        return True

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
        if has_spare_fields:
            return self._with_a_pair_for_the_move(fields)
        return fields[: len(self._names)]

    def _with_a_pair_for_the_move(self, fields: Fields) -> Fields:
        """The fields, with a move that was printed as `1,2` made one, if that mends the line."""
        if len(fields) != len(self._names) + 1 or "move" not in self._names:
            return fields
        at = self._names.index("move")
        pair = ",".join(fields[at : at + 2])
        joined = [*fields[:at], pair, *fields[at + 2 :]]
        return joined if _PAIR.fullmatch(pair) and self._is_whole(joined) else fields

    def _is_whole(self, fields: Fields) -> bool:
        """Whether these are the fields of an update."""
        if len(fields) != len(self._names):
            return False
        return all(_number(name, self._field(fields, name)) is not None for name in NUMBERS)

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
        self.first_left_out = min(self.first_left_out or line, line)

    def _chunk_of(self, lines: list[int], fields: Fields) -> Chunk | None:
        """Read the columns. A line that turns out not to have its numbers is no update."""
        if not lines:
            return None

        def column(name: str) -> Fields:
            if name not in self._names:
                return [ABSENT[name]] * len(lines)
            return fields[self._names.index(name) :: len(self._names)]

        try:
            numbers = np.array([_numbers(name, column(name)) for name in NUMBERS])
        except ValueError:
            return self._chunk_of(*self._only_whole(lines, fields))

        place_of: dict[tuple[str, ...], int] = {}
        steps = zip(*map(column, Texts._fields), strict=True)
        which = [place_of.setdefault(step, len(place_of)) for step in steps]
        return Chunk(np.array(lines), list(map(self._texts_of, place_of)), np.array(which), numbers)

    def _only_whole(self, lines: list[int], fields: Fields) -> tuple[list[int], Fields]:
        """The same lines and fields, without those that are no updates."""
        width = len(self._names)
        kept_lines = []
        kept_fields = []
        for row, line in enumerate(lines):
            own = list(map(_without_line_end, fields[row * width : (row + 1) * width]))
            if self._is_kept(line, own, is_cut=False):
                kept_lines.append(line)
                kept_fields += own
        return kept_lines, kept_fields

    def _texts_of(self, step: tuple[str, ...]) -> Texts:
        if step not in self._texts:
            self._texts[step] = Texts(*map(self._unpadded, Texts._fields, step))
        return self._texts[step]

    def _unpadded(self, name: str, field: str) -> str:
        """Drop any line end, and the space that follows a separator if the header has such."""
        field = _without_line_end(field)
        return field.removeprefix(" ") if self._is_padded and name != self._names[0] else field


def _name(field: str) -> str:
    """A field of the header as the name of its column."""
    return field.strip(' #"\r\n').lower().replace(" ", "_")


def _has_line_end(text: str) -> bool:
    return text.endswith(("\n", "\r"))


def _without_line_end(text: str) -> str:
    return text.rstrip("\r\n")


def _depth(text: str) -> int:
    """How many more brackets the text opens than it closes."""
    return text.count("(") + text.count("[") - text.count(")") - text.count("]")


_depth_of_piece = lru_cache(maxsize=1_024)(_depth)


def _numbers(name: str, texts: Sequence[str]) -> Floats:
    """(updates,): the numbers of a column. Raise ValueError if some field has none."""
    with suppress(ValueError):
        return np.fromiter(map(float, texts), float)
    number_of = {text: _number(name, text) for text in set(texts)}
    if None in number_of.values():
        raise ValueError(name)
    return np.fromiter(map(number_of.__getitem__, texts), float)


def _number(name: str, text: str) -> float | None:
    """The number in a field of this column, or None. No reward is 0, and no gamma is NaN."""
    if name in ("reward", "gamma") and is_nothing(text):
        return 0.0 if name == "reward" else nan
    try:
        return float(text)
    except ValueError:
        found = _NUMBER.fullmatch(text.replace("\u2212", "-"))
        return float(found[1].replace(",", ".")) if found else None
