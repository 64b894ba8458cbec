"""`move` and `moves`: the cell to play, or the whole answer, for any number of states."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.checks import one_of, refusal, text
from qttt.errors import InputError
from qttt.game.board import EMPTY, SIDES, sides_to_move
from qttt.game.state import as_x_opened, plain_marks, plain_state, to_marks, to_states, why_no_move
from qttt.judge.answers import Answer, Answers, choose, no_values, settled
from qttt.judge.solver import UNKNOWN, Oracle, grades_from_values, oracle, proved_grades
from qttt.origin import telling_scale
from qttt.sources.kinds import Opening, Source
from qttt.sources.open import open_sources, with_search
from qttt.table.qtable import BasePlayer
from qttt.table.traits import EDITED
from qttt.table.values import NO_MOVE

Turn = str | Sequence[str | None] | None  # the side to move, for all the states or for each


def move(
    table: Source,
    state: str,
    *,
    turn: str | None = None,
    search: int | None = None,
    **opening: Unpack[Opening],
) -> Answer:
    """The move to play in `state`, such as "x___o____".

    `turn` names the side to move, and is needed only for games that O opened. A finished game,
    an impossible position and a malformed state each raise InputError.
    """
    player = with_search(open_sources([table], **opening), search)
    return Lookup(player).answer(state, turn)


def moves(
    source: Source,
    states: Iterable[str],
    *,
    turn: Turn = None,
    search: int | None = None,
    **opening: Unpack[Opening],
) -> list[int]:
    """The cell that `move` plays in each state. `turn` is one side for all, or one for each."""
    lookup = Lookup(with_search(open_sources([source], **opening), search))
    cells, errors = lookup.cells(_texts(states), turn)
    if errors:
        first = min(errors)
        raise InputError(f"states[{first}]: {errors[first]}")
    return cells


@dataclass
class Batch:
    """States on their way to an answer."""

    typed: Ints  # (states, cells) the marks as given
    turns: Ints  # (states,) the side to move, or EMPTY if it was not given
    marks: Ints  # (states, cells) as if X had opened
    errors: dict[int, InputError]  # by row, for the states that have no answer


class Lookup:
    """Answers states from one player, many at a time."""

    def __init__(self, player: BasePlayer, *, always_solves: bool = False) -> None:
        """With `always_solves`, outcomes come from the solver even on a big board."""
        self._always_solves = always_solves
        self.player = settled(player)
        self.board = player.board
        self.at_once = 1 if self.player.is_network else sys.maxsize  # states that it is asked about

    def answer(self, state: str, turn: str | None = None) -> Answer:
        """The answer for one state. If it has none, the reason is raised."""
        turn = None if turn is None else one_of("turn", turn, SIDES)
        found = self.answers([text("state", state, example="x___o____")], turn)[0]
        if isinstance(found, InputError):
            raise found
        return found

    def cells(self, states: list[str], turn: Turn) -> tuple[list[int], dict[int, InputError]]:
        """The cell to play in each state, from 1, and by row why some have none."""
        batch = self._read(states, turn)
        cells = np.zeros(len(states), dtype=int)
        for rows in self._sound_rows(batch):
            cells[rows] = self._choose(batch, rows, None) + 1
        return cells.tolist(), batch.errors

    def answers(self, states: list[str], turn: Turn) -> list[Answer | InputError]:
        """The answer for each state, or the reason why it has none."""
        batch = self._read(states, turn)
        found: dict[int, Answer] = {}
        for rows in self._sound_rows(batch):
            marks = batch.marks[rows]
            values = self.player.score(marks)
            cells = self._choose(batch, rows, values)
            given = batch.turns[rows]
            turns = np.where(given == EMPTY, sides_to_move(marks), given)
            answers = Answers(batch.typed[rows], turns, cells, values, self._grades(marks, values))
            found.update(zip(rows.tolist(), answers.each(self.board.cols), strict=True))
        return [batch.errors.get(row) or found[row] for row in range(len(states))]

    def _read(self, states: list[str], turn: Turn) -> Batch:
        board = self.board
        errors = {}
        typed = plain_marks(states, board)
        if typed is None:  # some state is spelled in another way, so each needs a closer look
            plain = []
            for row, state in enumerate(states):
                try:
                    plain.append(plain_state(state, board))
                except InputError as error:
                    plain.append("-" * board.cells)
                    errors[row] = error
            typed = to_marks(plain, board)
        turns = _turns(turn, len(states))
        marks, in_play = as_x_opened(typed, turns, board)
        for row in np.flatnonzero(~in_play).tolist():
            errors[row] = why_no_move(to_states(typed[row, None])[0], int(turns[row]), board)
        return Batch(typed, turns, marks, errors)

    def _choose(self, batch: Batch, rows: Ints, values: Floats | None) -> Ints:
        cells = choose(self.player, batch.marks.take(rows, axis=0), values)
        for row in rows[cells == NO_MOVE].tolist():
            batch.errors[row] = no_values(self.player, batch.marks[row])
        return cells

    def _grades(self, marks: Ints, values: Floats) -> Ints:
        # An edited value may say anything, so there the solver is worth a wait even on 4x4.
        if self.board.is_small or self._always_solves or self.player.traits.doubt == EDITED:
            return self._solved.grades(marks)
        if self.player.is_search:
            return proved_grades(self.player.proved(values))
        scale = telling_scale(self.player)
        if scale:
            return grades_from_values(scale, marks, values)
        return np.full(marks.shape, UNKNOWN)

    @cached_property
    def _solved(self) -> Oracle:
        return oracle(self.board)

    def _sound_rows(self, batch: Batch) -> list[Ints]:
        """The rows with no error so far, in the parts that the player is asked about."""
        rows = np.delete(np.arange(len(batch.marks)), list(batch.errors))
        return [rows[at : at + self.at_once] for at in range(0, len(rows), self.at_once)]


def _texts(states: Any) -> list[str]:
    """The states as a list, once each is known to be text."""
    if isinstance(states, str | bytes) or not isinstance(states, Iterable):
        raise refusal("states", "a list of states", states)
    texts: list[Any] = states.tolist() if hasattr(states, "tolist") else list(states)
    if set(map(type, texts)) != {str}:
        for row, state in enumerate(texts):
            text(f"states[{row}]", state, example="x___o____")
    return texts


def _turns(turn: Any, count: int) -> Ints:
    """(states,): the side to move in each, or EMPTY where it is not given."""

    def side(name: object) -> int:
        return EMPTY if name is None else SIDES[one_of("turn", name, SIDES)]

    if isinstance(turn, str) or not isinstance(turn, Iterable):
        return np.full(count, side(turn), dtype=np.int8)
    turns = np.fromiter(map(side, turn), dtype=np.int8)
    if len(turns) != count:
        raise InputError(f"there are {count:,} states, and {len(turns):,} turns")
    return turns
