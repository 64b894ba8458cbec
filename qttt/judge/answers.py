"""The move to play, by one rule for every command and export, and what that move leads to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import isnan
from weakref import WeakKeyDictionary

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.errors import InputError, listed
from qttt.game.board import LETTERS, SIDES, sides_to_move
from qttt.game.keys import encode
from qttt.game.state import shown_state, to_states
from qttt.judge.audit import Audit
from qttt.judge.solver import UNKNOWN, Oracle, Outcome, outcome_of
from qttt.progress import chunks
from qttt.table.qtable import BasePlayer, QTable, rows_of
from qttt.table.values import NO_MOVE, first_top

_cells_by_key: WeakKeyDictionary[QTable, Ints] = WeakKeyDictionary()
MOST_TIES_NAMED = 8  # all that 3x3 can have


def settled(player: BasePlayer) -> BasePlayer:
    """Return the player to `choose` with. On a small board that is its table, which breaks ties."""
    is_live = player.is_search or player.is_code
    return player.tabulate() if player.board.is_small and not is_live else player


def choose(player: BasePlayer, marks: Ints, values: Floats | None = None) -> Ints:
    """(positions,): the cell to play, or NO_MOVE. Pass the player's `values` if they are at hand.

    A small table breaks ties as `Audit.moves` says. Any other player takes the first cell. A
    network opens a roomy board at the centre, as its values barely tell one opening from another.
    """
    if isinstance(player, QTable) and player.board.is_small:
        if player not in _cells_by_key:
            _cells_by_key[player] = _all_cells(player)
        return _cells_by_key[player].take(encode(marks))
    cells = player.best_cells(marks) if values is None else first_top(values)
    if player.is_network and player.board.is_roomy:
        cells[~marks.any(axis=1)] = player.board.centre
    return cells


def has_no_answer(player: BasePlayer) -> str:
    """The words for a player that lacks a position."""
    if player.noun == "table":
        return "the table has no row"
    return f"the {player.noun} has no answer"


def no_values(player: BasePlayer, marks: Ints) -> InputError:
    """The error for one position, (cells,), in which there is NO_MOVE."""
    side = LETTERS[sides_to_move(marks)].upper()
    where = f"{shown_state(marks)} ({side} to move)"
    if player.noun != "table":
        return InputError(f"{has_no_answer(player)} for {where}")
    advice = "`qttt generate` writes complete tables for both sides"
    return InputError(f"the table has no values for {where}; {advice}")


def _all_cells(table: QTable) -> Ints:
    """(every key,): the cell that the table plays, or NO_MOVE."""
    audit = Audit.of_table(table)
    cells = np.full(3**table.board.cells, NO_MOVE, dtype=np.int8)  # (every key,)
    for side in SIDES.values():
        for depth, move in audit.moves(side).items():
            layer = audit.graph.layers[depth]
            known = ~audit.missing[depth]
            cells[layer.keys[known]] = layer.cells[known, move[known]]
    return cells


def equal_cells(audit: Audit) -> Bools:
    """(every key, cells): the moves of a small table among which a game may vary."""
    cells = audit.graph.board.cells
    flags = np.zeros((3**cells, cells), dtype=bool)
    for side in SIDES.values():
        for depth, is_equal in audit.equal_moves(side).items():
            layer = audit.graph.layers[depth]
            flags[layer.keys[:, None], layer.cells] = is_equal
    return flags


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
        known = self.outcomes.get(self.move)
        return known.result if known else None

    @property
    def moves_left(self) -> int | None:
        """The mover's own moves until that outcome, this one included."""
        known = self.outcomes.get(self.move)
        return known.moves_left if known else None

    def _repr_html_(self) -> str:
        """The board with each move's value, for a notebook."""
        import pandas as pd

        squares = list(self.state.upper().replace("-", " "))
        for cell, value in self.values.items():
            star = " \u2605" if cell == self.move else ""
            squares[cell - 1] = f"{cell}: {value:.3f}{star}"
        grid = pd.DataFrame(np.reshape(squares, (-1, self._cols)))
        board = grid.to_html(header=False, index=False)
        return f"<p>{self.turn.upper()} to move: {advice(self)}</p>{board}"


def advice(answer: Answer, name: Callable[[int], str] = str) -> str:
    """Say which cell to play, what it leads to, and which cells are as good."""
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
        """Yield the answers one at a time, for a board with so many columns."""
        arrays = (self.turns, self.cells, self.values, self.grades)
        rows = zip(to_states(self.marks), *(array.tolist() for array in arrays), strict=True)
        for state, turn, played, values, grades in rows:
            empty = state.count("-")
            valued = {cell: value for cell, value in enumerate(values, 1) if not isnan(value)}
            best = [cell for cell, value in valued.items() if value == values[played]]
            outcomes = {
                cell: outcome_of(grade, empty)
                for cell, grade in enumerate(grades, 1)
                if grade != UNKNOWN
            }
            yield Answer(state, LETTERS[turn], played + 1, best, valued, outcomes, cols)

    @property
    def played_grades(self) -> Ints:
        """(positions,): the grade of the move to play."""
        return self.grades[np.arange(len(self.cells)), self.cells]


def all_answers(table: QTable, solved: Oracle, stage: str) -> Iterator[Answers]:
    """The answers for every row of the table, in the order of states. Outcomes are all known."""
    stored = rows_of(table)
    for rows in chunks(len(table), stage, size=8_192):
        marks = stored.marks(rows)
        values = stored.values[rows]
        cells = choose(table, marks, values)
        yield Answers(marks, sides_to_move(marks), cells, values, solved.grades(marks))
