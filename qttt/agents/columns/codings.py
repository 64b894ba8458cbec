"""The ways in which a board is coded as one number or two, and whether its sides take turns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qttt.agents.columns.grid import ARRANGEMENTS
from qttt.agents.columns.tokens import CELLS
from qttt.arrays import Bools, Floats, Ints

BITS = 1 << CELLS
MAX_NUMBER = 1e10  # ten decimal digits


@dataclass(frozen=True)
class DecodedNumbers:
    digits: Ints  # (entries, 9) places in `symbols`, the highest digit first
    symbols: tuple[int, ...]
    turns: Ints | None  # (entries,) 0 or 1
    is_decimal: bool


def mark_differences(codes: Ints) -> Ints:
    """(3, states): with each symbol taken as empty, the difference in count of the other two."""
    counts = np.array([(codes == symbol).sum(axis=1) for symbol in range(3)])
    return np.asarray(counts[[1, 0, 0]] - counts[[2, 2, 1]])


def share_taking_turns(codes: Ints) -> float:
    """Return the share of the states whose counts of marks could arise in a game."""
    return float((abs(mark_differences(codes)) <= 1).mean(axis=1).max())


def of_two_numbers(first: Floats, second: Floats) -> Ints | None:
    """(entries, 9): decode two numbers with a digit of 1 for each mark, in base 2 or 3."""
    for base in (2, 3):
        if (np.maximum(first, second) < base**CELLS).all():
            ones, others = (_digits(each.astype(np.int64), base) for each in (first, second))
            if (ones + others).max() <= 1:
                return np.asarray(ones + 2 * others)
    return None


def codings(numbers: Floats | Ints, in_use: Bools) -> Iterator[DecodedNumbers]:
    """Yield each way to read the numbers, the plainest first. Unused rows may be out of range."""
    if abs(numbers).max() >= MAX_NUMBER:
        return
    for boards, turns in _without_turn(numbers.astype(np.int64)):
        if turns is not None and len(marks := np.unique(turns[in_use])) > 2:
            continue
        sides = None if turns is None else (turns != marks[0]).astype(int)
        for digits, fits, is_decimal in _as_digits(boards, in_use):
            symbols = np.flatnonzero(np.bincount(digits[fits].ravel(), minlength=3))
            symbols = symbols if len(symbols) == 3 else np.union1d(symbols, [0, 1, 2])
            if len(symbols) == 3:
                places = np.where(fits[:, None], np.searchsorted(symbols, digits), -1)
                yield DecodedNumbers(
                    digits=places.astype(np.int8),
                    symbols=tuple(symbols.tolist()),
                    turns=sides,
                    is_decimal=is_decimal,
                )


def _without_turn(numbers: Ints) -> Iterator[tuple[Ints, Ints | None]]:
    """Yield each way to split a number into the board and, above or below it, the turn."""
    yield numbers, None
    yield numbers - 1, None  # as a language that counts from 1 has it
    yield numbers + ARRANGEMENTS // 2, None  # the marks are -1, 0 and 1
    for size in (ARRANGEMENTS, 1 << 15, 1 << 16, BITS * BITS, 10**CELLS):
        yield numbers % size, numbers // size
    for size in (2, 3, 10):
        yield numbers // size, numbers % size


def _as_digits(boards: Ints, in_use: Bools) -> Iterator[tuple[Ints, Bools, bool]]:
    """For each base that fits, yield the digits, which numbers are boards, and if it is base 10."""
    sample = boards[in_use][:: in_use.sum() // 500 + 1]
    for base in (3, 4, 10):
        fits = (boards >= 0) & (boards < base**CELLS)
        if fits[in_use].all() and len(np.unique(_digits(sample, base))) <= 3:
            digits = _digits(boards, base)
            unused = np.bincount(digits[in_use].ravel(), minlength=base) == 0
            yield digits, fits & (base == 3 or ~unused[digits].any(axis=1)), base == 10
    fits = (boards >= 0) & (boards < BITS * BITS) & (boards & boards >> CELLS == 0)
    if fits[in_use].all():  # nine bits for each side
        yield _digits(boards % BITS, 2) + 2 * _digits(boards // BITS, 2), fits, False


def _digits(numbers: Ints, base: int) -> Ints:
    return (numbers[:, None] // base ** np.arange(CELLS - 1, -1, -1) % base).astype(np.int8)
