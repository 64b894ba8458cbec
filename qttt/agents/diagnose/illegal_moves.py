"""Tests for learned values where no move can be made: on occupied cells, or after the game's end.

A table with a learned value for cell 9 of `xxxoo----` shows `plays_on`, since X has already won.
"""

import numpy as np

from qttt.agents.diagnose.symptoms import Evidence, Symptom
from qttt.agents.evidence import ENOUGH, NEARLY_ALL, ODD_SHARE
from qttt.arrays import Bools, Floats, Ints
from qttt.errors import counted, listed
from qttt.game.board import EMPTY, Board, O, X, sides_to_move
from qttt.game.keys import encode

FEWEST = 3  # rows: one or two may be odd for other reasons, such as a test of the owner's


def occupied_cells(evidence: Evidence) -> Symptom | None:
    """Learned values sit on cells that are already taken.

    Many agents learn the rules from a penalty there, so only a tempting value counts.
    """
    marks, values, known = _rows(evidence)
    legal, start = marks == EMPTY, evidence.own.start
    fillers, counts = np.unique(values[~legal & known], return_counts=True)
    is_filler = np.zeros_like(known)
    if counts.max(initial=0) > NEARLY_ALL * (~legal).sum():
        is_filler = ~legal & (values == fillers[counts.argmax()])
    known &= ~is_filler
    if (stray := (known & ~legal).sum()) >= max(ENOUGH, NEARLY_ALL * known.sum()) and _one_mark(
        marks, known
    ):
        rows = (known & ~legal).any(axis=1)
        text = (
            f"{stray:,} of your {known.sum():,} learned values are on cells that are already "
            "taken. The board is probably stored after the move: copy it before you play."
        )
        return Symptom(int(rows.sum()), text, encode(marks[rows]))
    best = np.fmax.reduce(np.where(legal, values, np.nan), axis=1, initial=start)[:, None]
    in_use = evidence.audit.graph.board.in_play(marks) & known.any(axis=1)
    rows = in_use & (known & ~legal & (values >= best)).any(axis=1)
    if rows.sum() < max(FEWEST, ODD_SHARE * in_use.sum()):
        return None
    text = (
        f"In {rows.sum():,} positions your highest learned value is on a cell that is already "
        "taken. Probably the board is turned and the move is not, or the move is off by one."
    )
    return Symptom(int(rows.sum()), text, encode(marks[rows]))


def _one_mark(marks: Ints, known: Bools) -> bool:
    """Whether the values lie under one side's marks, that of the side that has just moved."""
    return bool(max((marks[known] == side).mean() for side in (X, O)) > NEARLY_ALL)


def plays_on(evidence: Evidence) -> Symptom | None:
    """Moves from boards that are already won have learned values."""
    marks, values, known = _rows(evidence)
    board = evidence.audit.graph.board
    won = {side: board.has_line(marks == side) for side in (X, O)}
    moves = (marks == EMPTY) & (won[X] ^ won[O])[:, None]
    is_flat = (values == values[:, :1]).all(axis=1)  # every cell has the game's result
    rows = (moves & known).any(axis=1) & ~is_flat
    if rows.sum() < FEWEST or _are_set_by_a_rule(evidence, moves):
        return None
    text = f"Moves from {counted(int(rows.sum()), 'finished board')} have learned values"
    winners = np.where(won[X], X, O)[rows, None]
    if missed := _which_lines(marks[rows] == winners, board):
        text += f", but only after {missed}. Your check for a win probably misses that."
    else:
        text += ". There is probably no check for a win after the opponent's move."
    return Symptom(int(rows.sum()), text, encode(marks[rows]))


def _are_set_by_a_rule(evidence: Evidence, moves: Bools) -> bool:
    """Whether these moves hold the result of each finished board, as set before training."""
    _, values, known = _rows(evidence)
    are_results = len(np.unique(values[moves & known])) <= FEWEST
    are_all_set = known[moves].sum() > NEARLY_ALL * moves.sum()
    on_moves = np.where(moves, values, np.nan)
    differ = np.fmax.reduce(on_moves, axis=1) > np.fmin.reduce(on_moves, axis=1)
    # In a table of positions, each move of a row shows another finished board.
    may_differ = evidence.origin is not None and evidence.origin.of_positions
    return bool(are_results and are_all_set and (may_differ or not differ.any()))


def _rows(evidence: Evidence) -> tuple[Ints, Floats, Bools]:
    """The side's rows as saved, finished games too, and which of their values are learned."""
    cells = evidence.audit.graph.board.cells
    marks, values = np.zeros((0, cells), dtype=np.int8), np.zeros((0, cells))
    if origin := evidence.origin:
        own = sides_to_move(origin.marks) == evidence.side
        marks, values = origin.marks[own], origin.values[own]
    return marks, values, evidence.own.is_learned(values)


def _which_lines(held: Bools, board: Board) -> str:
    """Name the winning lines of these boards, if it is always one of only a few."""
    complete = np.asarray(held[:, board.lines].all(axis=2))  # (boards, lines)
    lines: Ints = board.lines[complete[complete.sum(axis=1) == 1].any(axis=0)]
    if not 0 < len(lines) <= len(board.lines) / 2:
        return ""
    return listed(("-".join(map(str, line + 1)) for line in lines), "or")
