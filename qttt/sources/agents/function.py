"""Someone's agent as a function of the state."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import InputError
from qttt.game.board import Board
from qttt.game.state import to_states
from qttt.table.traits import Traits
from qttt.words import printable


class Function:
    """The function gives a cell, from 1; or its moves' values; or None if it has no answer."""

    def __init__(self, function: Callable[[str], Any], board: Board) -> None:
        board.require_playable_size()
        self._function, self.board = function, board
        self.info: dict[str, object] = {"method": "function", "learned": None}
        self._traits = Traits("function")

    def score(self, marks: Ints) -> Floats:
        return np.array([self._values(state) for state in to_states(marks)]).reshape(marks.shape)

    def _values(self, state: str) -> Floats:
        try:
            answer = self._function(state)
        except Exception as error:
            cause = printable(f"{type(error).__name__}: {error}")
            raise InputError(f"in {state} the agent raised {cause}") from error
        try:
            return self._read(answer, [at for at, mark in enumerate(state) if mark == "-"])
        except (TypeError, ValueError, OverflowError) as error:
            wanted = "an empty cell, counted from 1, or the values of the moves"
            given = printable(repr(answer))[:60]
            raise InputError(f"in {state} the agent gave {given}, which is not {wanted}") from error

    def _read(self, answer: Any, legal: list[int]) -> Floats:
        values = np.full(self.board.cells, np.nan)
        answer = answer.tolist() if hasattr(answer, "tolist") else answer  # an array or a tensor
        if isinstance(answer, bool | str):
            raise TypeError
        if isinstance(answer, Real):
            self.info["gives"] = "moves"
            values[legal] = 0
            values[legal[[cell + 1 == answer for cell in legal].index(True)]] = 1
        elif isinstance(answer, Mapping):
            cells = range(1, self.board.cells + 1)
            values[[cells.index(cell) for cell in answer]] = np.array([*answer.values()], float)
        elif answer is not None:
            given = np.array(answer, dtype=float).ravel()
            if len(given) not in (len(legal), len(values)):
                raise ValueError
            values[legal if len(given) == len(legal) else slice(None)] = given
        return values.clip(-1e100, 1e100)
