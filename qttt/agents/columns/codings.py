"""The ways in which a board is coded as one number or two, and whether its sides take turns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qttt.agents.columns.grid import ARRANGEMENTS
from qttt.agents.columns.tokens import CELLS
from qttt.arrays import Bools, Floats, Ints

BITS = 1 << CELLS
MAX_NUMBER = 1e10  # ten decimal digits
SAMPLE = 500  # numbers, which soon rule out most bases


@dataclass(frozen=True)
class DecodedNumbers:
    digits: Ints  # (entries, 9) places in `symbols`, the highest digit first
    symbols: tuple[int, ...]
    turns: Ints | None  # (entries,) 0 or 1
    is_decimal: bool


def mark_differences(codes: Ints) -> Ints:
    """(3, states): with each symbol taken as empty, the difference in count of the other two."""
    first, second, third = ((codes == symbol).sum(axis=1) for symbol in range(3))
    return np.array([second - third, first - third, first - second])


def share_taking_turns(codes: Ints) -> float:
    """Return the share of the states whose counts of marks could arise in a game."""
    is_possible = abs(mark_differences(codes)) <= 1
    return float(is_possible.mean(axis=1).max())  # with the best choice of the empty symbol


def of_two_numbers(first: Floats, second: Floats) -> Ints | None:
    """(entries, 9): decode two numbers with a digit of 1 for each mark, in base 2 or 3."""
    for base in (2, 3):
        if (np.maximum(first, second) < base**CELLS).all():
            ones = _digits(first.astype(np.int64), base)
            others = _digits(second.astype(np.int64), base)
            if (ones + others).max() <= 1:
                return np.asarray(ones + 2 * others)
    return None


def codings(numbers: Floats | Ints, in_use: Bools) -> Iterator[DecodedNumbers]:
    """Yield each way to read the numbers, the plainest first. Unused rows may be out of range."""
    if abs(numbers).max() >= MAX_NUMBER:
        return
    for boards, turns in _without_turn(numbers.astype(np.int64)):
        sides = None
        if turns is not None:
            marks = np.unique(turns[in_use])
            if len(marks) > 2:
                continue
            sides = (turns != marks[0]).astype(int)

        for digits, fits, is_decimal in _as_digits(boards, in_use):
            symbols = np.flatnonzero(np.bincount(digits[fits].ravel(), minlength=3))
            if len(symbols) < 3:  # a tiny table may lack a mark
                symbols = np.union1d(symbols, [0, 1, 2])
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
    sample = boards[in_use][:: in_use.sum() // SAMPLE + 1]
    for base in (3, 4, 10):
        fits = (boards >= 0) & (boards < base**CELLS)
        if not fits[in_use].all() or len(np.unique(_digits(sample, base))) > 3:
            continue
        digits = _digits(boards, base)
        if base > 3:  # a number with a digit that no row in use has is no board
            is_unused = np.bincount(digits[in_use].ravel(), minlength=base) == 0
            fits &= ~is_unused[digits].any(axis=1)
        yield digits, fits, base == 10

    # Or the number has nine bits for each side, and no cell is set in both.
    high, low = np.divmod(boards, BITS)
    fits = (boards >= 0) & (high < BITS) & ((high & low) == 0)
    if fits[in_use].all():
        yield _digits(low, 2) + 2 * _digits(high, 2), fits, False


def _digits(numbers: Ints, base: int) -> Ints:
    """(numbers, 9): the last nine digits of each, the highest first."""
    place_values = base ** np.arange(CELLS - 1, -1, -1)
    return (numbers[:, None] // place_values % base).astype(np.int8)
