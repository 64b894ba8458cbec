"""From rows of atoms to entries: which columns are the state, the move and the value."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import InputError
from qttt.foreign.atoms import CELLS, Atom, Atoms
from qttt.foreign.limits import NoTable
from qttt.foreign.parts import ARRANGEMENTS, flattened
from qttt.game.keys import decode

MAX_TITLES = 5
DIGITS = (0.0, 1.0, 2.0)
Column = Sequence[Atom]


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
    return Entries(DIGITS, states, tags, *_wide(matrix), numbered=True)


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
    if not known.issuperset(states[first:]):
        number = next(n for n, state in enumerate(states) if n >= first and state not in known)
        raise InputError(
            f"entry {number + 1 - first:,} has no state of the kind that the others have"
        )
    header, rows, states = rows[:first][-1:], rows[first:], states[first:]
    place = {state: [symbols.index(symbol) for symbol in state] for state in known}

    before: list[Column] = list(zip(*(row[:at] for row in rows), strict=True))
    tails = [flattened(row[at + width :]) for row in rows]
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
    moves = [column for column in before if column is not tag and _is_move(column)]
    line, cells, values, only_moves = _tail(tails, moves, marks[own_rows], header)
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
    for at, column in enumerate(columns[:4]):
        if not any(type(atom) is tuple or (type(atom) is float and atom >= 1e5) for atom in column):
            continue
        states = [state for atom in column if (state := _state((atom,), False))]
        is_last = at == max(map(len, sample)) - 1
        if (
            not is_last
            and len(states) > 0.9 * len(column)
            and _few_symbols(flattened(tuple(states)))
        ):
            return at, 1, False
    for at in range(min(4, len(columns) - CELLS)):
        window = columns[at : at + CELLS]
        if all(len(set(c)) > 1 for c in window) and _few_symbols([a for c in window for a in c]):
            return at, CELLS, False
    numbers = [
        at
        for at, c in enumerate(columns[:-1][:3])
        if _are_whole(c, ARRANGEMENTS - 1) and max(c) > 99
    ]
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


def _few_symbols(atoms: Column) -> bool:
    common = Counter(atoms).most_common(3)
    return sum(n for _, n in common) > 0.98 * len(atoms) and tuple not in {
        type(a) for a, _ in common
    }


def _are_whole(column: Column, high: int, low: int = 0) -> bool:
    return all(type(atom) is float and low <= atom <= high and not atom % 1 for atom in set(column))


def _counts_up(column: Column) -> bool:
    return len(set(np.diff(column))) == 1


def _is_tag(column: Column) -> bool:
    marks = set(column)
    are_words = all(type(mark) is str and mark.strip() for mark in marks)
    return len(marks) <= 2 and (are_words or (len(column) >= 50 and _are_whole(column, 2, -1)))


def _is_move(column: Column) -> bool:
    return _are_whole([atom for atom in set(column) if atom != ""] or [""], CELLS)


def _tail(
    tails: list[Atoms], moves: list[Column], marks: Ints, header: list[Atoms]
) -> tuple[Ints, Ints, Floats, bool]:
    """For each entry its line, move and value, from what follows the state on each line."""
    widths = set(map(len, tails))
    if not moves and widths != {CELLS} and (listed := _listed(tails, marks)):
        return *listed, False
    if len(widths) > 1 or widths == {0}:
        usual = Counter(map(len, tails)).most_common(1)[0][0]
        odd = next((n for n, tail in enumerate(tails) if len(tail) != usual), 0)
        raise InputError(
            f"entry {odd + 1:,} has {len(tails[odd])} fields after its state, and most have {usual}"
        )
    columns: list[Column] = list(zip(*tails, strict=True))
    if len(columns) >= CELLS:
        matrix = np.column_stack([_numbers(column) for column in columns[:CELLS]])
        line, cells, values = _wide(matrix)
        named = _named_moves(header[0]) if header and len(columns) == CELLS else None
        return line, cells if named is None else named[cells[:, 0]], values, False
    rest = [column for column in columns if moves or not _is_move(column)]
    if not moves and len(rest) < len(columns):
        moves = [column for column in columns if _is_move(column)]
        is_pair = len(moves) > 1 and all(_are_whole(column, 3) for column in moves[:2])
        moves, rest = moves[: 1 + is_pair], rest or moves[1 + is_pair :]
        if not rest and len(set(zip(*moves, strict=True))) < 5:  # whole values, such as 0 and 1
            moves, rest = [], columns
    value = next(
        (c for c in rest if not _are_whole(c, 10**9)), rest[0] if rest else [1.0] * len(tails)
    )
    given = np.array([_numbers(column) for column in moves[-2:]]).reshape(-1, len(tails)).T
    line = np.flatnonzero(~np.isnan(given).any(axis=1))  # a finished game may have None for a move
    return line, given[line].astype(int), _numbers(value)[line], not rest


def _listed(tails: list[Atoms], marks: Ints) -> tuple[Ints, Ints, Floats] | None:
    """Lines of unequal length: each move with its value, or the values of the legal moves."""
    tails = [
        tail[: max((n for n, a in enumerate(tail, 1) if a != ""), default=0)] for tail in tails
    ]
    lengths = np.array(list(map(len, tails)))
    if len(set(lengths)) == 1 and lengths[0] <= 3:
        return None
    atoms = [atom for tail in tails for atom in tail]
    for step in (2, 3):
        moves = [atoms[n::step] for n in range(step - 1)]
        if not (lengths % step).any() and all(
            _are_whole(c, CELLS // (2 * step - 3)) for c in moves
        ):
            line = np.repeat(np.arange(len(tails)), lengths // step)
            return line, np.array(moves, dtype=int).T, _numbers(atoms[step - 1 :: step])
    for symbol in range(3):
        if (((marks == symbol).sum(axis=1) == lengths) | (lengths == 0)).all():
            line, cells = np.nonzero((marks == symbol) & (lengths > 0)[:, None])
            return line, cells[:, None], _numbers(atoms)
    return None


def _wide(matrix: Floats) -> tuple[Ints, Ints, Floats]:
    line, cells = np.indices(matrix.shape).reshape(2, -1)
    return line, cells[:, None][:, : matrix.shape[1] // CELLS], matrix.ravel()


def _named_moves(header: Atoms) -> Ints | None:
    """(9, 1 or 2): the moves that a header names, as columns need not be in the cells' order."""
    for width in (1, 2):
        names = header[-CELLS * width :]
        if len(names) == CELLS * width and _are_whole(names, CELLS):
            moves = np.array(names, dtype=int).reshape(CELLS, width)
            if len(np.unique(moves, axis=0)) == CELLS:
                return np.asarray(moves - moves.min())
    return None


def _numbers(column: Column) -> Floats:
    for atom in set(column):
        if type(atom) is not float and atom not in ("", " ", "-"):
            raise InputError(f"{str(atom)[:40].lower()!r} stands where a value should be")
    return np.array([atom if type(atom) is float else np.nan for atom in column])
