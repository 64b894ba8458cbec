"""`explain`: where one number of a table comes from.

It uses only the table's own values and settings. The solver has no part in it.
"""

from dataclasses import dataclass, field
from textwrap import wrap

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
from qttt.methods import scale_of
from qttt.progress import listening
from qttt.sources.kinds import Source, name_of
from qttt.sources.open import open_sources
from qttt.table.qtable import BasePlayer
from qttt.table.values import DECIMALS

# A value and the one that it follows from are each rounded by up to half of the last decimal.
ROUNDING = 1.01 * 10.0**-DECIMALS
WIDTH = 100


@dataclass(frozen=True)
class Step:
    """One move of the line, and the arithmetic for its value. Cells count from 1."""

    state: str
    turn: str
    cell: int
    arithmetic: str  # such as "-1 + 0.9 * -9"
    implied: float  # what that comes to
    value: float  # what the table has
    settled: bool  # whether the two agree


@dataclass(frozen=True)
class Explanation:
    """What `qttt.explain` finds. Printed, it is the command's screen."""

    state: str
    turn: str
    cell: int
    value: float
    line: list[int]  # this cell, and then the table's best for each side until the game ends
    winner: str | None  # of that line: "x", "o", or None for a draw
    rule: str  # in words
    steps: list[Step]  # from the last move to the first
    settled: bool  # whether every step is
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return _screen(self)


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

    def after(self, cell: int) -> "Position":
        marks = self.marks.copy()
        marks[cell] = self.turn
        return Position(self.board, marks, other(self.turn))


def explain(
    table: Source, state: str, cell: int | None = None, *, turn: str | None = None
) -> Explanation:
    """Work out the value of playing `cell` in `state`, or else of the best move there.

    `turn` names the side to move, and is needed only for games that O opened.
    """
    with listening(None):  # how someone else's file was read is of no use to a refusal
        player = open_sources([table])
    scale = scale_of(player.board, player.info)
    if scale is None:
        raise InputError(
            f"qttt knows no formula for the values of {name_of(table)}; explain needs an "
            "unchanged table from `qttt generate`, with its info file"
        )

    start = _position_of(state, turn, player.board)
    line = _best_play(player, start, _cell_to_explain(player, start, cell))
    # The classic agent's values follow from its own next turn, so every second move is passed over.
    explained = line if isinstance(scale, Rewards) else line[::2]
    steps = [_step(player, scale, position, cell) for position, cell in reversed(explained)]

    last_position, last_cell = line[-1]
    is_won = last_position.after(last_cell).is_won
    return Explanation(
        state=start.state,
        turn=LETTERS[start.turn],
        cell=steps[-1].cell,
        value=steps[-1].value,
        line=[cell + 1 for _, cell in line],
        winner=LETTERS[last_position.turn] if is_won else None,
        rule=_rule_in_words(scale),
        steps=steps,
        settled=all(step.settled for step in steps),
        notes=_notes(scale, steps),
    )


def _position_of(state: str, turn: str | None, board: Board) -> Position:
    """Read a state in which there is a move to make."""
    state = plain_state(text("state", state, example="x___o____"), board)
    given = EMPTY if turn is None else SIDES[one_of("turn", turn, SIDES)]
    typed = to_marks([state], board)
    marks, in_play = as_x_opened(typed, given, board)
    if not in_play[0]:
        raise why_no_move(state, given, board)
    return Position(board, typed[0], given or int(sides_to_move(marks)[0]))


def _values(player: BasePlayer, position: Position) -> Floats:
    """(cells,): the table's row. It knows games that X opened, so for others the marks swap."""
    marks, _ = as_x_opened(position.marks[None], position.turn, position.board)
    values: Floats = player.score(marks)[0]
    if np.isnan(values[position.marks == EMPTY]).any():
        where = f"{shown(position.state)} ({SIDE_NAMES[position.turn]} to move)"
        raise InputError(f"the table has no values for {where}; give the folder with both tables")
    return values


def _cell_to_explain(player: BasePlayer, position: Position, cell: int | None) -> int:
    """The cell that was asked for, or else the first of the best. The result counts from 0."""
    if cell is None:
        return int(np.nanargmax(_values(player, position)))
    cell = whole("cell", cell)
    if not 1 <= cell <= position.board.cells:
        raise InputError(f"the cell must be from 1 to {position.board.cells}")
    if position.marks[cell - 1] != EMPTY:
        raise InputError(f"cell {cell} is occupied in {shown(position.state)}, so it has no value")
    return cell - 1


def _best_play(player: BasePlayer, start: Position, cell: int) -> list[tuple[Position, int]]:
    """This move, and then the first of the table's best until the game ends."""
    line = [(start, cell)]
    position = start.after(cell)
    while not position.is_over:
        cell = int(np.nanargmax(_values(player, position)))
        line.append((position, cell))
        position = position.after(cell)
    return line


def _step(
    player: BasePlayer, scale: Rewards | AgainstRandom, position: Position, cell: int
) -> Step:
    after = position.after(cell)
    if after.is_won:
        arithmetic = _number(scale.win)
        implied = scale.win
    elif isinstance(scale, Rewards):
        arithmetic, implied = _negamax(player, scale, after)
    else:
        arithmetic, implied = _mean_over_replies(player, scale, after)
    value = float(_values(player, position)[cell])
    return Step(
        state=position.state,
        turn=LETTERS[position.turn],
        cell=cell + 1,
        arithmetic=arithmetic,
        implied=round(implied, DECIMALS) + 0.0,
        value=value,
        settled=abs(value - implied) <= ROUNDING,
    )


def _negamax(player: BasePlayer, scale: Rewards, after: Position) -> tuple[str, float]:
    """The tuned rule's target for a move that does not win, as text and as a number."""
    if after.is_over:
        return _number(scale.penalty), scale.penalty
    future = scale.sign * float(np.nanmax(_values(player, after)))
    arithmetic = f"{_number(scale.penalty)} + {_number(scale.gamma)} * {_number(future)}"
    return arithmetic, scale.penalty + scale.gamma * future


def _mean_over_replies(
    player: BasePlayer, scale: AgainstRandom, after: Position
) -> tuple[str, float]:
    """The classic rule's mean target for a move that does not win, as text and as a number."""
    if after.is_over:
        return "0", 0.0
    terms = []
    total = 0.0
    for reply in np.flatnonzero(after.marks == EMPTY).tolist():
        next_turn = after.after(reply)
        if next_turn.is_over:
            reward = scale.loss if next_turn.is_won else 0
            terms.append(_number(reward))
            total += reward
        else:
            best = float(np.nanmax(_values(player, next_turn)))
            terms.append(f"{_number(scale.gamma)} * {_number(best)}")
            total += scale.gamma * best
    return f"({' + '.join(terms)}) / {len(terms)}", total / len(terms)


def _number(value: float) -> str:
    """A value as the CSV has it, without its last zeros."""
    return f"{value:z.{DECIMALS}f}".rstrip("0").removesuffix(".")


def _rule_in_words(scale: Rewards | AgainstRandom) -> str:
    win = _number(scale.win)
    gamma = _number(scale.gamma)
    if isinstance(scale, AgainstRandom):
        return (
            f"A winning move is worth {win}. Any other is worth the mean over the opponent's "
            f"replies: {_number(scale.loss)} for one that wins, 0 for a draw, and otherwise "
            f"{gamma} times the agent's best value on its next turn."
        )
    minus = "minus " if scale.sign < 0 else ""
    return (
        f"A winning move is worth {win}. Any other is worth {_number(scale.penalty)}, plus "
        f"{gamma} times {minus}the opponent's best value after it, if the game goes on."
    )


def _notes(scale: Rewards | AgainstRandom, steps: list[Step]) -> list[str]:
    """Say what else may lie behind a step that has not settled."""
    if all(step.settled for step in steps):
        return []
    if isinstance(scale, AgainstRandom):
        return ["This agent meets its replies at random, so a value may only hover near its mean."]
    if any(step.value == 0 for step in steps):
        return ["A move that was never tried has the value 0, and the rule's max passes over it."]
    return []


def _screen(found: Explanation) -> str:
    sides = "XO" if found.turn == "x" else "OX"
    moves = " ".join(f"{sides[number % 2]}{cell}" for number, cell in enumerate(found.line))
    ending = f"{found.winner.upper()} wins" if found.winner else "it is a draw"
    lines = [
        f"In {shown(found.state)}, with {sides[0]} to move, cell {found.cell} has the value "
        f"{_number(found.value)}.",
        *wrap(f"The table's best play from there is {moves}, and {ending}.", WIDTH),
        *wrap(found.rule, WIDTH),
        "",
        "From the last move to the first:",
    ]
    for step in found.steps:
        move = f"{step.turn.upper()}{step.cell}"
        start = f"  {shown(step.state)}  {move:<3}  "
        indent = " " * len(start)
        lines += wrap(_in_words(step), WIDTH, initial_indent=start, subsequent_indent=indent)
    if found.notes:
        lines += ["", *found.notes]
    return "\n".join(lines)


def _in_words(step: Step) -> str:
    words = step.arithmetic
    if words != _number(step.implied):
        words += f" = {_number(step.implied)}"
    if not step.settled:
        words += f", but the table has {_number(step.value)}: it has not settled"
    return words
