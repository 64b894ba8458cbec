"""Look-ups: the move to play and what it leads to, for some positions or for a whole table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import LETTERS, sides_to_move
from qttt.game.state import to_states
from qttt.judge.choice import choose
from qttt.judge.outcomes import UNKNOWN, Oracle, Outcome, outcome_of
from qttt.progress import chunks
from qttt.table.qtable import QTable, rows_of
from qttt.words import listed

MOST_TIES_NAMED = 8  # all that 3x3 can have


@dataclass(slots=True)
class Answer:
    """What `qttt.move` says about a position. Cells count from 1, row by row."""

    state: str
    turn: str  # "x" or "o"
    move: int  # the cell to play
    best: list[int]  # all cells of that one's value
    values: dict[int, float]  # the legal cells that have a value; higher is better for the mover
    outcomes: dict[int, Outcome]  # what each cell leads to with best play, where that is known
    _cols: int = field(default=3, repr=False, compare=False)

    @property
    def outcome(self) -> str | None:
        """What `move` leads to: "win", "draw" or "loss", or None if that is not known."""
        return known.result if (known := self.outcomes.get(self.move)) else None

    @property
    def moves_left(self) -> int | None:
        """The mover's own moves until that outcome, this one included."""
        return known.moves_left if (known := self.outcomes.get(self.move)) else None

    def _repr_html_(self) -> str:
        import pandas as pd

        squares = [letter.upper() for letter in self.state.replace("-", " ")]
        for cell, value in self.values.items():
            squares[cell - 1] = f"{cell}: {value:.3f}" + " \u2605" * (cell == self.move)
        board = pd.DataFrame(np.reshape(squares, (-1, self._cols))).to_html(
            header=False, index=False
        )
        return f"<p>{self.turn.upper()} to move: {advice(self)}</p>{board}"


def advice(answer: Answer, name: Callable[[int], str] = str) -> str:
    text = f"play cell {name(answer.move)}"
    if outcome := answer.outcomes.get(answer.move):
        text += f", which leads to a {outcome}"
    equals = [cell for cell in answer.best if cell != answer.move]
    if len(equals) > MOST_TIES_NAMED:
        text += f" ({len(equals)} other cells have the same value)"
    elif equals:
        text += f" (the same value: {listed(map(name, equals))})"
    return text + "."


@dataclass(frozen=True)
class Answers:
    """Many answers, as arrays."""

    marks: Ints  # (positions, cells)
    turns: Ints  # (positions,) the side to move
    cells: Ints  # (positions,) the cell to play
    values: Floats  # (positions, cells)
    grades: Ints  # (positions, cells) UNKNOWN where the outcome is not known

    def each(self, cols: int) -> Iterator[Answer]:
        arrays = (self.turns, self.cells, self.values, self.grades)
        rows = zip(to_states(self.marks), *(array.tolist() for array in arrays), strict=True)
        for state, turn, cell, values, grades in rows:
            empty = state.count("-")
            valued = {at: value for at, value in enumerate(values, 1) if value == value}  # not NaN
            best = [at for at, value in valued.items() if value == values[cell]]
            outcomes = {at: outcome_of(g, empty) for at, g in enumerate(grades, 1) if g != UNKNOWN}
            yield Answer(state, LETTERS[turn], cell + 1, best, valued, outcomes, cols)

    @property
    def played_grades(self) -> Ints:
        """(positions,): the grade of the move to play."""
        return self.grades[np.arange(len(self.cells)), self.cells]


def all_answers(table: QTable, solved: Oracle, stage: str) -> Iterator[Answers]:
    """The answers for every row of the table, in the order of states. Outcomes are all known."""
    stored = rows_of(table)
    for rows in chunks(len(table), stage, size=8_192):
        marks, values = stored.marks(rows), stored.values[rows]
        cells = choose(table, marks, values)
        yield Answers(marks, sides_to_move(marks), cells, values, solved.grades(marks))
