"""Look-ups: the move to play and what it leads to, for one position or for a whole table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import LETTERS, sides_to_move
from qttt.game.state import plain_state, position_to_play, to_states
from qttt.judge.outcomes import UNKNOWN, Outcome, oracle, outcome_of, told_grades
from qttt.player import Player, best_moves
from qttt.policy import SMALL_CELLS
from qttt.progress import chunks
from qttt.table import QTable


@dataclass(slots=True)
class Answer:
    """What `qttt.move` says about a position. Cells count from 1, row by row."""

    state: str
    turn: str  # "x" or "o"
    move: int  # the cell to play
    best: list[int]  # all top-valued cells
    values: dict[int, float]  # the legal cells that have a value; higher is better for the mover
    outcomes: dict[int, Outcome]  # what each cell leads to with best play, where that is known

    @property
    def outcome(self) -> str | None:
        """What `move` leads to: "win", "draw" or "loss", or None if that is not known."""
        return known.result if (known := self.outcomes.get(self.move)) else None

    @property
    def moves_left(self) -> int | None:
        """The mover's own moves until that outcome, this one included."""
        return known.moves_left if (known := self.outcomes.get(self.move)) else None


def move(table: Player, state: str, *, turn: str | None = None) -> Answer:
    """The move to play in `state`, such as "x---o----".

    `turn` names the side to move, and is needed only for games that O opened. A finished game,
    an impossible position and a malformed state each raise InputError.
    """
    board = table.board
    state = plain_state(state, board)
    marks, turn = position_to_play(state, board, turn)
    values, _, cells = best_moves(table, marks[None])
    if board.cells <= SMALL_CELLS:
        grades = oracle(board).grades(marks[None])[0]
    elif table.info.get("method") in ("classic", "network"):  # their values have another scale
        grades = np.full(board.cells, UNKNOWN)
    else:
        grades = told_grades(board, marks, values[0])
    return next(_answers([state], [turn], cells, values, grades[None]))


def all_answers(table: QTable, stage: str) -> Iterator[Answer]:
    """The answer for every row of the table, in the order of states. Outcomes are all known."""
    solved = oracle(table.board)
    for rows in chunks(len(table), stage):
        marks = table.marks(rows)
        turns = [LETTERS[side] for side in sides_to_move(marks).tolist()]
        yield from _answers(
            to_states(marks), turns, table.moves[rows], table.values(rows), solved.grades(marks)
        )


def _answers(
    states: list[str], turns: list[str], cells: Ints, values: Floats, grades: Ints
) -> Iterator[Answer]:
    rows = zip(states, turns, cells.tolist(), values.tolist(), grades.tolist(), strict=True)
    for state, turn, cell, row_values, row_grades in rows:
        empty = state.count("-")
        valued = {at: value for at, value in enumerate(row_values, 1) if value == value}  # not NaN
        best = [at for at, value in valued.items() if value == row_values[cell]]
        outcomes = {at: outcome_of(g, empty) for at, g in enumerate(row_grades, 1) if g != UNKNOWN}
        yield Answer(state, turn, cell + 1, best, valued, outcomes)
