"""From rows of atoms to entries: which columns are the state, the move and the value."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import InputError
from qttt.foreign.atoms import CELLS, Atom, Atoms
from qttt.foreign.limits import NoTable
from qttt.foreign.parts import ARRANGEMENTS, flattened
from qttt.foreign.tails import Column, are_whole, entries_in, is_move, wide
from qttt.game.keys import decode

MAX_TITLES = 5
DIGITS = (0.0, 1.0, 2.0)


@dataclass(frozen=True)
class Entries:
    symbols: tuple[Atom, ...]  # that the states are spelled with
    states: Ints  # (rows, 9) places in `symbols`
    tags: Ints  # (rows,) which of two marks is saved beside the state, or 0 throughout
    row: Ints  # (entries,)
    moves: Ints  # (entries, 1) numbers, (entries, 2) pairs, or (entries, 0) for a state's value
    values: Floats  # (entries,)
    numbered: bool = False  # whether the states were saved as numbers in base 3
    only_moves: bool = False  # whether the table has the move to play, and no values


def of_matrix(matrix: Floats) -> Entries:
    states = decode(np.arange(ARRANGEMENTS), CELLS)
    tags = np.zeros(ARRANGEMENTS, dtype=int)
    return Entries(DIGITS, states, tags, *wide(matrix), numbered=True)


def of_rows(rows: list[Atoms]) -> Entries:
    sample = rows[min(MAX_TITLES, len(rows) // 2) :][:: max(1, len(rows) // 500)]
    at, width, numbered = _state_columns(sample)
    states = [_state(row[at : at + width], numbered) for row in rows]
    symbols = tuple(
        s for s, _ in Counter(s for state in states[-500:] for s in state or ()).most_common(3)
    )
    symbols = DIGITS if numbered else symbols
    known = {state for state in set(states) if state and set(state) <= set(symbols)}
    first = next((n for n, state in enumerate(states[: MAX_TITLES + 1]) if state in known), 0)
    if any(_has_values(row, len(rows[first])) for row in rows[:first]):
        raise InputError("entry 1 has no state of the kind that the others have")
    if not known.issuperset(states[first:]):
        number = next(n for n, state in enumerate(states) if n >= first and state not in known)
        raise InputError(
            f"entry {number + 1 - first:,} has no state of the kind that the others have"
        )
    header, rows, states = rows[:first][-1:], rows[first:], states[first:]
    place = {state: [symbols.index(symbol) for symbol in state] for state in known}

    before: list[Column] = list(zip(*(row[:at] for row in rows), strict=True))
    tails = [flattened(row[at + width :]) for row in rows]
    if at and not any(_is_fraction(atom) for tail in tails for atom in tail):
        # The values may come before the state.
        ahead = [
            n for n, column in enumerate(before) if any(map(_is_fraction, column)) or not tails[0]
        ]
        tails = [
            flattened(tuple(row[n] for n in ahead)) + tail
            for row, tail in zip(rows, tails, strict=True)
        ]
        before = [column for n, column in enumerate(before) if n not in ahead]
    tag = next(filter(_is_tag, before), None)
    if tag is None and min(map(len, tails)) > 1 and _is_tag(firsts := [t[0] for t in tails]):
        is_a_value = type(firsts[0]) is float and set(map(len, tails)) == {CELLS}
        tag, tails = (None, tails) if is_a_value else (firsts, [tail[1:] for tail in tails])
    tags = [0] * len(rows) if tag is None else [int(mark != tag[0]) for mark in tag]
    # One row for each distinct state and tag.
    row_of: dict[tuple[Any, int], int] = {}
    own_rows = np.array(
        [row_of.setdefault(key, len(row_of)) for key in zip(states, tags, strict=True)]
    )
    marks = np.array([place[state] for state, _ in row_of], dtype=np.int8)
    moves = [column for column in before if column is not tag and is_move(column)]
    line, cells, values, only_moves = entries_in(tails, moves, marks[own_rows], header)
    tagged = np.array([mark for _, mark in row_of])
    return Entries(symbols, marks, tagged, own_rows[line], cells, values, numbered, only_moves)


def joined(parts: list[Entries]) -> Entries:
    """Several tables as one, such as one for each side."""
    whole, symbols = parts[0], tuple(dict.fromkeys(s for part in parts for s in part.symbols))
    if len(symbols) > 3 or len({(p.moves.shape[1], p.numbered) for p in parts}) > 1:
        raise InputError("the tables are not laid out alike, so they cannot be joined")
    starts = np.cumsum([0, *(len(part.states) for part in parts)])
    return replace(
        whole,
        symbols=symbols,
        states=np.vstack([np.array([*map(symbols.index, p.symbols)])[p.states] for p in parts]),
        tags=np.concatenate([part.tags for part in parts]),
        row=np.concatenate([part.row + start for part, start in zip(parts, starts, strict=False)]),
        moves=np.vstack([part.moves for part in parts]),
        values=np.concatenate([part.values for part in parts]),
    )


def _state_columns(sample: list[Atoms]) -> tuple[int, int, bool]:
    """Where the state starts, how many columns it takes, and whether it is a base-3 number."""
    usual = sorted(map(len, sample))[len(sample) // 50] if sample else 0
    columns = list(zip(*(row[:40] for row in sample if len(row) >= usual), strict=False))
    numbers = [
        at
        for at, c in enumerate(columns[:-1][:3])
        if are_whole(c, ARRANGEMENTS - 1) and max(c) > 99
    ]
    for at, column in enumerate(columns[: CELLS + 3]):
        if not any(type(atom) is tuple or (type(atom) is float and atom >= 1e5) for atom in column):
            continue
        states = [state for atom in column if (state := _state((atom,), False))]
        # Nine values can pass for a state, where they are last and a number may be the state.
        may_be_values = at == max(map(len, sample)) - 1 and (numbers or not at)
        is_mostly_states = len(states) > 0.9 * len(column)
        if not may_be_values and is_mostly_states and _few_symbols(flattened(tuple(states))):
            return at, 1, False
    for at in range(min(4, len(columns) - CELLS)):
        window = columns[at : at + CELLS]
        if all(len(set(c)) > 1 for c in window) and _few_symbols([a for c in window for a in c]):
            return at, CELLS, False
    if not numbers:
        raise NoTable("it has no states: nine marks each, or a number in base 3")
    return numbers[-1 if _counts_up(columns[numbers[0]]) else 0], 1, True


def _state(atoms: Atoms, numbered: bool) -> Atoms | None:
    if len(atoms) != 1:
        return atoms if len(atoms) == CELLS else None
    if type(atom := atoms[0]) is tuple:
        return None if numbered else atom
    if type(atom) is not float or not 0 <= atom < 1e9 or atom % 1:
        return None
    digits = np.base_repr(int(atom), 3) if numbered else str(int(atom))  # its zeros were dropped
    fits = len(digits) <= CELLS and max(digits) <= "2"
    return tuple(map(float, digits.zfill(CELLS))) if fits else None


def _is_fraction(atom: Atom) -> bool:
    return type(atom) is float and not atom.is_integer()


def _has_values(row: Atoms, length: int) -> bool:
    """Whether a row above the first state is a damaged entry, and no title."""
    return len(row) > 1 and _is_fraction(row[-1]) and (type(row[-2]) is float or len(row) == length)


def _few_symbols(atoms: Column) -> bool:
    common = Counter(atoms).most_common(3)
    return sum(n for _, n in common) > 0.98 * len(atoms) and tuple not in {
        type(a) for a, _ in common
    }


def _counts_up(column: Column) -> bool:
    return len(set(np.diff(column))) == 1


def _is_tag(column: Column) -> bool:
    marks = set(column)
    are_words = all(type(mark) is str and mark.strip() for mark in marks)
    return len(marks) <= 2 and (are_words or (len(column) >= 50 and are_whole(column, 2, -1)))
