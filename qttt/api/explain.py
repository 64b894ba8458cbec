"""`explain`: where one number of a table comes from.

It uses only the table's own values, and the run that learned them. The solver has no part in it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.checks import one_of, text, whole
from qttt.errors import InputError
from qttt.game.board import EMPTY, LETTERS, SIDE_NAMES, SIDES, Board, other, sides_to_move
from qttt.game.rewards import AgainstRandom, Rewards
from qttt.game.state import (
    as_x_opened,
    plain_state,
    shown,
    to_marks,
    to_states,
    why_no_move,
    winner,
)
from qttt.judge.explanation import Explanation, Step
from qttt.origin import Run, run_of, tried_moves
from qttt.progress import listening
from qttt.sources.kinds import Source, name_of
from qttt.sources.open import open_sources
from qttt.table.qtable import BasePlayer, QTable
from qttt.table.traits import EDITED
from qttt.table.values import DECIMALS, as_in_a_csv, top_valued

# A value and the one that it follows from are each rounded by up to half of the last decimal.
ROUNDING = 1.01 * 10.0**-DECIMALS
HOVERS = "This agent meets its replies at random, so a value may only hover near its mean."
PASSES_OVER = (
    "A move that was never tried has the value 0, and the rule's max passes over it. Where no move "
    "was tried, the max is 0, and the line goes on with the first empty cell."
)
CANNOT_TELL = (
    "qttt could not repeat this run, so it cannot tell whether a move with the value 0 was tried. "
    "The sums above take it as never tried."
)


@dataclass(frozen=True)
class Position:
    """A position in the marks that the user gave, whichever side opened."""

    board: Board
    marks: Ints  # (cells,)
    turn: int

    @property
    def state(self) -> str:
        return to_states(self.marks[None])[0]

    @property
    def is_won(self) -> bool:
        return winner(self.marks, self.board) is not None

    @property
    def is_over(self) -> bool:
        return self.is_won or EMPTY not in self.marks

    @property
    def legal_cells(self) -> list[int]:
        return [cell for cell, mark in enumerate(self.marks) if mark == EMPTY]

    def after(self, cell: int) -> "Position":
        marks = self.marks.copy()
        marks[cell] = self.turn
        return Position(self.board, marks, other(self.turn))


Line = list[tuple[Position, int]]  # each position, and the cell that is played in it


class Learned:
    """A table's rows as the rule knew them. A 0 may be a value, or a move never tried."""

    def __init__(self, player: BasePlayer, run: Run) -> None:
        self._player = player
        self._run = run
        self.board = run.board
        self.scale = run.scale

    def values(self, position: Position) -> Floats:
        """(cells,): the table's row."""
        values = _row(self._player, position)
        if np.isnan(values[position.marks == EMPTY]).any():
            where = f"{shown(position.state)} ({SIDE_NAMES[position.turn]} to move)"
            raise InputError(
                f"the table has no values for {where}; give the folder with both tables"
            )
        return values

    def was_tried(self, position: Position, cell: int) -> bool | None:
        """Whether any episode made this move, or None if qttt cannot tell."""
        if self.values(position)[cell] != 0 or not self._run.method.learns:
            return True
        if self._tried is None:
            return None
        return bool(_row(self._tried, position)[cell])

    def best(self, position: Position) -> tuple[int, float]:
        """The cell and the value that the rule's max picks.

        The tuned rule passes over moves that were never tried, unless all are such. The classic
        rule takes their 0 as it takes any value.
        """
        values = self.values(position)
        cells = position.legal_cells
        if isinstance(self.scale, Rewards):
            cells = [cell for cell in cells if self.was_tried(position, cell)] or cells
        cell = max(cells, key=lambda each: values[each])
        return cell, float(values[cell])

    @cached_property
    def _tried(self) -> QTable | None:
        return tried_moves(self._player, self._run)


def explain(
    table: Source, state: str, cell: int | None = None, *, turn: str | None = None
) -> Explanation:
    """Work out the value of playing `cell` in `state`, or else of the best move there.

    `turn` names the side to move, and is needed only for games that O opened.
    """
    learned = _open(table)
    start = _position_of(state, turn, learned.board)
    line = _line_from(learned, start, _cell_to_explain(learned, start, cell))
    # The classic agent's values follow from its own next turn, so every second move is passed over.
    explained = line if isinstance(learned.scale, Rewards) else line[::2]
    steps = [_step(learned, position, cell) for position, cell in reversed(explained)]

    last_position, last_cell = line[-1]
    is_won = last_position.after(last_cell).is_won
    return Explanation(
        state=start.state,
        turn=LETTERS[start.turn],
        cell=steps[-1].cell,
        value=steps[-1].value,
        line=[cell + 1 for _, cell in line],
        winner=LETTERS[last_position.turn] if is_won else None,
        rule=_rule_in_words(learned.scale),
        steps=steps,
        settled=all(step.settled for step in steps),
        notes=_notes(learned, line, steps),
        is_best_play=all(top_valued(learned.values(at))[cell] for at, cell in line[1:]),
    )


def _open(table: Source) -> Learned:
    """Open a table whose formula is known, and refuse any other."""
    with listening(None):  # how someone else's file was read is of no use to a refusal
        player = open_sources([table]).confirmed()
    run = run_of(player)
    if run is None:
        cause = ", as its files were changed" if player.traits.doubt == EDITED else ""
        raise InputError(
            f"qttt knows no formula for the values of {name_of(table)}{cause}; explain needs an "
            "unchanged table from `qttt generate`, with its info file"
        )
    return Learned(player, run)


def _position_of(state: str, turn: str | None, board: Board) -> Position:
    """Read a state in which there is a move to make."""
    state = plain_state(text("state", state, example="x___o____"), board)
    given = EMPTY if turn is None else SIDES[one_of("turn", turn, SIDES)]
    typed = to_marks([state], board)
    marks, in_play = as_x_opened(typed, given, board)
    if not in_play[0]:
        raise why_no_move(state, given, board)
    return Position(board, typed[0], given or int(sides_to_move(marks)[0]))


def _row(player: BasePlayer, position: Position) -> Floats:
    """(cells,): a table's row. It knows games that X opened, so for others the marks swap."""
    marks, _ = as_x_opened(position.marks[None], position.turn, position.board)
    values: Floats = player.score(marks)[0]
    return values


def _cell_to_explain(learned: Learned, position: Position, cell: int | None) -> int:
    """The cell that was asked for, or else the first of the best. The result counts from 0."""
    if cell is None:
        return int(np.nanargmax(learned.values(position)))
    cell = whole("cell", cell)
    if not 1 <= cell <= position.board.cells:
        raise InputError(f"the cell must be from 1 to {position.board.cells}")
    if position.marks[cell - 1] != EMPTY:
        raise InputError(f"cell {cell} is occupied in {shown(position.state)}, so it has no value")
    return cell - 1


def _line_from(learned: Learned, start: Position, cell: int) -> Line:
    """This move, and then the one that the rule's max picks, until the game ends."""
    line = [(start, cell)]
    position = start.after(cell)
    while not position.is_over:
        cell, _ = learned.best(position)
        line.append((position, cell))
        position = position.after(cell)
    return line


def _step(learned: Learned, position: Position, cell: int) -> Step:
    scale = learned.scale
    after = position.after(cell)
    if after.is_won:
        arithmetic = _in_full(scale.win)
        implied = scale.win
    elif isinstance(scale, Rewards):
        arithmetic, implied = _negamax(learned, scale, after)
    else:
        arithmetic, implied = _mean_over_replies(learned, scale, after)
    value = float(learned.values(position)[cell])
    return Step(
        state=position.state,
        turn=LETTERS[position.turn],
        cell=cell + 1,
        arithmetic=arithmetic,
        implied=round(implied, DECIMALS) + 0.0,
        value=value,
        settled=abs(value - implied) <= ROUNDING,
        tried=learned.was_tried(position, cell),
    )


def _negamax(learned: Learned, scale: Rewards, after: Position) -> tuple[str, float]:
    """The tuned rule's target for a move that does not win, as text and as a number."""
    if after.is_over:
        return _in_full(scale.penalty), scale.penalty
    _, next_max = learned.best(after)
    future = scale.sign * next_max
    arithmetic = f"{_in_full(scale.penalty)} + {_in_full(scale.gamma)} * {as_in_a_csv(future)}"
    return arithmetic, scale.penalty + scale.gamma * future


def _mean_over_replies(
    learned: Learned, scale: AgainstRandom, after: Position
) -> tuple[str, float]:
    """The classic rule's mean target for a move that does not win, as text and as a number."""
    if after.is_over:
        return "0", 0.0
    terms = []
    total = 0.0
    for reply in after.legal_cells:
        next_turn = after.after(reply)
        if next_turn.is_over:
            reward = scale.loss if next_turn.is_won else 0
            terms.append(_in_full(reward))
            total += reward
        else:
            _, best = learned.best(next_turn)
            terms.append(f"{_in_full(scale.gamma)} * {as_in_a_csv(best)}")
            total += scale.gamma * best
    return f"({' + '.join(terms)}) / {len(terms)}", total / len(terms)


def _in_full(setting: float) -> str:
    """A setting with all its decimals, so that a sum comes to the number that is printed."""
    return np.format_float_positional(setting + 0.0, trim="-")


def _rule_in_words(scale: Rewards | AgainstRandom) -> str:
    win = _in_full(scale.win)
    gamma = _in_full(scale.gamma)
    if isinstance(scale, AgainstRandom):
        return (
            f"A winning move is worth {win}. Any other is worth the mean over the opponent's "
            f"replies: {_in_full(scale.loss)} for one that wins, 0 for a draw, and otherwise "
            f"{gamma} times the agent's best value on its next turn."
        )
    minus = "minus " if scale.sign < 0 else ""
    return (
        f"A winning move is worth {win}. Any other is worth {_in_full(scale.penalty)}, plus "
        f"{gamma} times {minus}the opponent's best value after it, if the game goes on."
    )


def _notes(learned: Learned, line: Line, steps: list[Step]) -> list[str]:
    """Say what the rule does with any zeros along the line, and why a value may not settle."""
    if isinstance(learned.scale, AgainstRandom):
        rows = [position for position, _ in line[::2]]
        notes = [] if all(step.settled for step in steps) else [HOVERS]
    else:
        rows = [position for position, _ in line]
        notes = []
    tried = {learned.was_tried(row, cell) for row in rows[1:] for cell in row.legal_cells}
    tried.add(steps[-1].tried)
    if None in tried:
        notes.append(CANNOT_TELL)
    if tried != {True} and isinstance(learned.scale, Rewards):
        notes.append(PASSES_OVER)
    return notes
