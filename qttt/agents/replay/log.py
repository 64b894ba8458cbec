"""A log of updates as chunks of lines. It is never held whole."""

import re
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain, groupby, islice
from typing import IO, Any, NamedTuple

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import FileError, counted, listed, quoted
from qttt.files.kinds import Container
from qttt.files.sheets import Sheet
from qttt.progress import report

COLUMNS = ("state", "move", "next_state", "reward", "alpha", "gamma", "old", "new")
REWARD, ALPHA, GAMMA, OLD, NEW = range(5)  # among a line's numbers
CHUNK, LONG_CHUNK = 10_000, 25_000  # lines
MAX_STEPS = 300_000  # different states, moves and next states, which is twice what 3x3 has
FADED = 0.001  # an alpha or a gamma below this moves no value far
SAMPLE = 1_000  # numbers of a chunk's column, among which the longest is looked for
ARRAY_LINES = 4  # further ones, as numpy prints each of two boards on three
MAX_TITLES = 100  # lines above the header
DIGITS = 7  # significant ones: float32 has no more, so no sum is held to more
DECIMALS = 15  # as good as exact
FEW_VALUES = 10  # a column with no more has constants, which 0.1 spells as exactly as 0.100000
NOTHING = {"", "none", "null", "nil", "undefined", "nan", "na", "<na>"}
# A number, perhaps wrapped as in np.float64(0.5), tensor(0.5, dtype=...) or [0.5].
_NUMBER = re.compile(
    r"\s*(?:[\w.]+\()?\[*"
    r"(-?(?:(?:\d++(?:[.,]\d*+)?|\.\d++)(?:e[-+]?\d+)?|inf(?:inity)?|nan))"
    r"\]*(?:(?:, ?[a-z].*)?\))?\s*",
    re.IGNORECASE | re.ASCII,
)

Texts = tuple[str, str, str]  # a state, a move and a next state, as they were logged
Rows = Iterator[tuple[int, list[str]]]


class Chunk(NamedTuple):
    lines: Sequence[int]
    texts: list[Texts]
    which: Ints  # (lines,) places in `texts`
    numbers: Floats  # (5, lines), from the reward to the new value
    longest: list[str]  # for each of those five, its longest spelling, if that is known
    starts_run: bool  # whether it follows a header, as each run that adds to the file writes one


class Seen(NamedTuple):
    """Of the lines that have the same state, move and next state."""

    line: int  # the first
    reward: float  # on that line


class Updates(NamedTuple):
    """A chunk of lines, ready to check. Each array is (lines,), but for the numbers."""

    lines: Ints
    steps: Ints  # places in `Log.seen`
    numbers: Floats
    starts_run: bool
    old_error: Floats
    slack: Floats


class Log:
    """Reads a log once, for what the checks must know beforehand. Its numbers wait in `spool`."""

    def __init__(self, sheet: Sheet, file: Container | None, spool: IO[bytes]) -> None:
        self._spool, self._precision, self._starts_run = spool, Precision(), list[bool]()
        self.seen: dict[Texts, Seen] = {}
        self._counts = np.zeros(MAX_STEPS + LONG_CHUNK, dtype=int)
        self.faded = {"alpha": (0, 0), "gamma": (0, 0)}  # since which line, and for how many
        places: dict[Texts, int] = {}
        for chunk in _chunks(sheet, file):
            steps = [places.setdefault(texts, len(places)) for texts in chunk.texts]
            self._add(chunk, np.array(steps)[chunk.which])
            if len(places) > MAX_STEPS:
                raise sheet.error(chunk.lines[-1], "it has more different moves than 3x3 has")
        if not self.seen:
            raise FileError(f"{sheet.name} has a header and no updates")

    @property
    def counts(self) -> list[int]:
        """The number of lines of each of `seen`."""
        return list(self._counts[: len(self.seen)].tolist())

    def _add(self, chunk: Chunk, steps: Ints) -> None:
        distinct, firsts, counts = np.unique(steps, return_index=True, return_counts=True)
        self._counts[distinct] += counts
        for at in firsts[distinct >= len(self.seen)].tolist():
            seen = Seen(chunk.lines[at], float(chunk.numbers[REWARD, at]))
            self.seen[chunk.texts[chunk.which[at]]] = seen
        self._precision.add(chunk)
        for name, column in (("alpha", ALPHA), ("gamma", GAMMA)):
            last = int((abs(chunk.numbers[column, ::-1]) < FADED).cumprod().sum())
            since, count = self.faded[name] if last == len(steps) else (0, 0)
            self.faded[name] = (since or chunk.lines[-last], count + last) if last else (0, 0)
        self._starts_run.append(chunk.starts_run)
        np.save(self._spool, np.vstack([chunk.lines, steps, chunk.numbers]))

    def updates(self) -> Iterator[Updates]:
        self._spool.seek(0)
        for starts_run in self._starts_run:
            places, numbers = np.split(np.load(self._spool), [2])
            errors = self._precision.error(OLD, numbers[OLD]), self._precision.slack(numbers)
            yield Updates(*places.astype(int), numbers, starts_run, *errors)  # type: ignore[call-arg]


def _chunks(sheet: Sheet, file: Container | None) -> Iterator[Chunk]:
    header, starts_run = _header(sheet), True
    places = list(map([_name(field) for field in header].index, COLUMNS))
    is_padded = all(field.startswith(" ") for field in header[1:])
    plain_header = [name.strip() for name in header] if is_padded else header
    while batch := list(islice(sheet.rows, CHUNK)):
        is_plain = not is_padded and all(len(row) == len(header) and any(row) for _, row in batch)
        if not is_plain:
            batch = list(_mended(iter(batch), sheet, len(header), is_padded))
        for is_header, run in groupby(batch, lambda each: each[1] == plain_header):
            if not is_header:
                lines, rows = zip(*run, strict=True)
                columns = list(zip(*rows, strict=True))
                yield _chunk(sheet, lines, [columns[place] for place in places], starts_run)
            starts_run = is_header
        if file and is_plain and not starts_run and batch[-1][0] - batch[0][0] == CHUNK - 1:
            done = yield from _by_pandas(file, batch[-1][0], len(header), places)
            if done is None:
                return
            deque(islice(sheet.rows, done), maxlen=0)  # pass over those lines
        file = None


def _by_pandas(
    file: Container, start: int, width: int, places: list[int]
) -> Generator[Chunk, None, int | None]:
    """Read on from a line, five times as fast. Returns the lines read, if an odd one stops it."""
    import pandas as pd  # slow to import, so only for a long log

    types = {place: float if at >= 3 else object for at, place in enumerate(places)}
    options: dict[str, Any] = {"names": range(width), "dtype": types, "skiprows": start}
    options |= {"na_filter": False, "skip_blank_lines": False, "encoding": file.encoding}
    done = 0
    with suppress(ValueError), file.open() as stream:
        for frame in pd.read_csv(stream, chunksize=LONG_CHUNK, low_memory=False, **options):
            if not isinstance(frame.index, pd.RangeIndex):  # a line had spare fields
                return done
            which = np.asarray(frame.groupby(places[:3], sort=False).ngroup(), dtype=np.int64)
            distinct = frame[places[:3]].drop_duplicates().to_numpy().tolist()
            lines = range(start + done + 1, start + (done := done + len(frame)) + 1)
            numbers = frame[places[3:]].to_numpy().T
            yield Chunk(lines, list(map(tuple, distinct)), which, numbers, [], False)
            report(f"Reading {file.path.name}", stream.tell() / file.size)
        return None
    return done


def _name(field: str) -> str:
    return field.strip(" #\ufeff").lower().replace(" ", "_")


def _header(sheet: Sheet) -> list[str]:
    lacking = list(COLUMNS)
    for _, row in islice(sheet.rows, MAX_TITLES):
        names = set(map(_name, row))
        lacking = min(lacking, [name for name in COLUMNS if name not in names], key=len)
        if not lacking:
            return row
    cause = "no header" if len(lacking) == len(COLUMNS) else f"no column {listed(lacking, 'or')}"
    raise FileError(f"{sheet.name} has {cause}; a log starts with a line of {','.join(COLUMNS)}")


def _mended(batch: Rows, sheet: Sheet, width: int, is_padded: bool) -> Rows:
    """Drop blank lines, and join what a plain print of a tuple, a list or an array has split."""
    for line, row in batch:
        more = islice(chain(batch, sheet.rows), ARRAY_LINES)
        while _opened("".join(row)) > 0 and (rest := next(more, None)):
            row = row + rest[1]
        fields, depth = list[str](), 0
        for field in row:
            if depth > 0:
                fields[-1] += f",{field}"
            else:
                fields.append(field.removeprefix(" ") if is_padded and fields else field)
            depth += _opened(field)
        if not "".join(fields).strip():
            continue
        if len(fields) < width or "".join(fields[width:]).strip():
            cause = f"it has {counted(len(fields), 'field')}, and the header has {width}"
            raise sheet.error(line, cause + "; print a board as one word" * (len(fields) > width))
        yield line, fields[:width]


@lru_cache(maxsize=1_024)
def _opened(text: str) -> int:
    return text.count("(") + text.count("[") - text.count(")") - text.count("]")


def _chunk(sheet: Sheet, lines: Sequence[int], columns: Any, starts_run: bool) -> Chunk:
    states, moves, afters, *others = columns
    numbers, longest = [], []
    for name, column in zip(COLUMNS[3:], others, strict=True):
        try:
            numbers.append(np.array(column, dtype=float))
        except ValueError:
            column = list(map(partial(_plain, sheet, name), lines, column, afters))
            numbers.append(np.array(column, dtype=float))
        longest.append(max(column[:: len(column) // SAMPLE + 1], key=len))
    texts = list(zip(states, moves, afters, strict=True))
    return Chunk(lines, texts, np.arange(len(texts)), np.array(numbers), longest, starts_run)


def _plain(sheet: Sheet, name: str, line: int, text: str, next_state: str) -> str:
    if number := _NUMBER.fullmatch(text.replace("\u2212", "-")):
        return number[1].replace(",", ".")
    if name == "gamma" and is_nothing(text) and is_nothing(next_state):
        return "0"
    raise sheet.error(line, f"{name} is {quoted(text)}, which is not a number")


def is_nothing(text: str) -> bool:
    """Nine spaces are an empty board."""
    return text != " " * 9 and text.strip().lower() in NOTHING


class Precision:
    """How far each printed number may be from the learner's own, going by the longest ones."""

    def __init__(self) -> None:
        self._decimals, self._digits = np.zeros(5), np.full(5, 3)
        self._values: list[set[float]] = [set() for _ in range(5)]  # a few of each column
        self._has_fractions = np.zeros(5, dtype=bool)
        self._largest = 0.0

    def add(self, chunk: Chunk) -> None:
        finite = np.where(np.isfinite(chunk.numbers), chunk.numbers, 0)
        self._has_fractions |= (finite % 1).any(axis=1)
        self._largest = max(self._largest, abs(finite[[REWARD, OLD, NEW]]).max())
        for column, text in enumerate(chunk.longest):
            _, digits, exponent = Decimal(text).as_tuple()
            if isinstance(exponent, int):
                self._decimals[column] = max(self._decimals[column], min(-exponent, DECIMALS))
                self._digits[column] = max(self._digits[column], min(len(digits), DIGITS))
        for values, column in zip(self._values, finite, strict=True):
            if len(values) <= FEW_VALUES:
                values.update(np.unique(column).tolist())

    def error(self, column: int, numbers: Floats) -> Floats:
        """Half of the last decimal, or of the last significant digit if that is more."""
        alike = [column]
        if column in (OLD, NEW) or len(self._values[column]) <= FEW_VALUES:
            alike += [OLD, NEW]
        decimals, digits = self._decimals[alike].max(), self._digits[alike].max()
        if not self._has_fractions[alike].any():
            decimals, digits = DECIMALS, DIGITS
        first_digit = np.floor(np.log10(abs(numbers)))
        return np.asarray(0.501 * 10 ** np.maximum(-decimals, first_digit + 1 - digits))

    def slack(self, numbers: Floats) -> Floats:
        """(lines,): how far those errors together can put a sum from the new value."""
        reward, alpha, gamma, old, _ = abs(numbers)
        errors = [self.error(column, numbers[column]) for column in range(5)]
        moved = abs(numbers[NEW] - numbers[OLD]) + errors[NEW] + errors[OLD]
        # Bounds on the target less the old value, and on the future.
        gap = np.fmin(moved / np.maximum(alpha - errors[ALPHA], 0), 3 * self._largest)
        future = np.fmin((gap + old + reward) / gamma, self._largest)
        in_target = errors[REWARD] + self.error(OLD, future) + errors[GAMMA] * future
        arithmetic = 10.0 ** (1 - DIGITS) * (old + alpha * (reward + future))
        rounding = errors[NEW] + errors[OLD] + errors[ALPHA] * gap
        return np.asarray(rounding + (alpha + errors[ALPHA]) * in_target + arithmetic)
