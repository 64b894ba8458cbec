"""What follows the state on each line: moves, values, or both."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import InputError
from qttt.foreign.atoms import CELLS, Atom, Atoms

Column = Sequence[Atom]


def entries_in(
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
    if len(columns) > 2 * CELLS + 2:  # more than the values, their visits and a note
        raise InputError(f"a state has {len(columns):,} fields after it, which fits no table")
    if len(columns) >= CELLS:
        matrix = np.column_stack([_numbers(column) for column in columns[:CELLS]])
        line, cells, values = wide(matrix)
        named = _named_moves(header[0]) if header and len(columns) == CELLS else None
        return line, cells if named is None else named[cells[:, 0]], values, False
    rest = [column for column in columns if moves or not is_move(column)]
    if not moves and len(rest) < len(columns):
        moves = [column for column in columns if is_move(column)]
        is_pair = len(moves) > 1 and all(are_whole(column, 3) for column in moves[:2])
        moves, rest = moves[: 1 + is_pair], rest or moves[1 + is_pair :]
        if not rest and len(set(zip(*moves, strict=True))) < 5:  # whole values, such as 0 and 1
            moves, rest = [], columns
    value = next(
        (c for c in rest if not are_whole(c, 10**9)), rest[0] if rest else [1.0] * len(tails)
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
        if not (lengths % step).any() and all(are_whole(c, CELLS // (2 * step - 3)) for c in moves):
            line = np.repeat(np.arange(len(tails)), lengths // step)
            return line, np.array(moves, dtype=int).T, _numbers(atoms[step - 1 :: step])
    for symbol in range(3):
        if (((marks == symbol).sum(axis=1) == lengths) | (lengths == 0)).all():
            line, cells = np.nonzero((marks == symbol) & (lengths > 0)[:, None])
            return line, cells[:, None], _numbers(atoms)
    return None


def wide(matrix: Floats) -> tuple[Ints, Ints, Floats]:
    line, cells = np.indices(matrix.shape).reshape(2, -1)
    return line, cells[:, None][:, : matrix.shape[1] // CELLS], matrix.ravel()


def _named_moves(header: Atoms) -> Ints | None:
    """(9, 1 or 2): the moves that a header names, as columns need not be in the cells' order."""
    for width in (1, 2):
        names = header[-CELLS * width :]
        if len(names) == CELLS * width and are_whole(names, CELLS):
            moves = np.array(names, dtype=int).reshape(CELLS, width)
            if len(np.unique(moves, axis=0)) == CELLS:
                return np.asarray(moves - moves.min())
    return None


def _numbers(column: Column) -> Floats:
    for atom in set(column):
        if type(atom) is not float and atom not in ("", " ", "-"):
            raise InputError(f"{str(atom)[:40].lower()!r} stands where a value should be")
    return np.array([atom if type(atom) is float else np.nan for atom in column])


def are_whole(column: Column, high: int, low: int = 0) -> bool:
    return all(type(atom) is float and low <= atom <= high and not atom % 1 for atom in set(column))


def is_move(column: Column) -> bool:
    return are_whole([atom for atom in set(column) if atom != ""] or [""], CELLS)
