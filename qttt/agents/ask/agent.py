"""Someone's code as a Player. It is asked about each state as that comes up.

>>> from qttt.agents.ask.function import Function
>>> agent = Agent(Function(lambda state: state.index("-") + 1), Board())
>>> agent.score(np.array([[2, 1, 2, 1, 0, 0, 0, 0, 0]])).tolist()
[[nan, nan, nan, nan, 1.0, 0.0, 0.0, 0.0, 0.0]]
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import isnan
from numbers import Real
from time import perf_counter
from typing import Any, Protocol

import numpy as np

from qttt.agents.ask.survey import Fault, Row, as_array, survey
from qttt.arrays import Floats, Ints
from qttt.game.board import Board
from qttt.game.state import to_states
from qttt.table.qtable import LARGEST, QTable
from qttt.table.traits import Traits
from qttt.words import counted, printable

# An agent that has never varied, and took this many seconds over a state and gave the same answer
# this many times, is not asked about it again: a plain minimax would take hours over a match.
SLOW, SAME = 0.05, 3
REMEMBERED = 10_000  # answers, to see whether it varies
MAX_BATCH = 128  # states at a time
PIPE_BYTES = 4_096  # on Windows. A batch is sent whole before any answer is read, so it must fit.


class Code(Protocol):
    """A function or a program that answers states."""

    noun: str

    def ask(self, states: list[str]) -> list[Any]:
        """Answer each state with a cell from 1, the values of the moves, None, or a Fault."""

    def stop(self) -> None:
        """End its process, if it has one. It starts again when it is next asked."""


class Agent:
    def __init__(self, code: Code, board: Board) -> None:
        board.require_playable_size()
        self._code, self.board = code, board
        self.info: dict[str, object] = {"method": code.noun, "learned": None, "asked": True}
        self._first: dict[str, Row | Fault] = {}  # its first answers, until it is seen to vary
        self._slow: Counter[str] = Counter()  # how often a state took long
        self._varies = False
        self._tempting: dict[str, int] = {}  # states whose highest value is on this occupied cell

    @property
    def _traits(self) -> Traits:
        return Traits(noun=self._code.noun, guesses=True, is_asked=True)

    def __repr__(self) -> str:
        return f"<a {self._code.noun} that plays {self.board}>"

    def score(self, marks: Ints) -> Floats:
        return as_array(self._rows(to_states(marks))).reshape(marks.shape)

    def tabulate(self) -> QTable:
        try:
            return survey(self._rows, self.board, self.info, self._code.noun, self._notes)
        finally:
            self._code.stop()

    def _notes(self) -> list[str]:
        if not self._tempting:
            return []
        state, cell = next(iter(self._tempting.items()))
        return [
            f"In {counted(len(self._tempting), 'position')} its highest value is on an occupied "
            f"cell, such as {cell} in {state}. qttt takes the best legal move, but a plain argmax "
            "would play an illegal one."
        ]

    def _rows(self, states: list[str]) -> Iterator[Row | Fault]:
        """Yield the answer to each state. A quick agent is sent several states at a time."""
        done, size = 0, 1
        most = min(MAX_BATCH, PIPE_BYTES // (self.board.cells + 1))
        while done < len(states):
            if self._slow[states[done]] >= SAME and not self._varies:
                yield self._first[states[done]]
                done += 1
                continue
            batch, started = states[done : done + size], perf_counter()
            answers = self._code.ask(batch)
            is_slow = perf_counter() - started > SLOW
            for state, answer in zip(batch, answers, strict=False):
                yield self._noted(state, self._row(state, answer), is_slow and size == 1)
            done, size = done + len(answers), 1 if is_slow else min(2 * size, most)

    def _noted(self, state: str, row: Row | Fault, is_slow: bool) -> Row | Fault:
        """Remember an answer, to learn whether the agent varies and which states are slow."""
        if is_slow or state in self._first or len(self._first) < REMEMBERED:
            self._varies |= self._first.setdefault(state, row) != row
        if is_slow:
            self._slow[state] += 1
        return row

    def _row(self, state: str, answer: Any) -> Row | Fault:
        """Convert an answer to a value for each cell, or to a Fault if it makes no sense."""
        if isinstance(answer, Fault):
            return answer
        legal = [cell for cell, mark in enumerate(state) if mark == "-"]
        try:
            by_cell = self._by_cell(answer, legal)
        except (TypeError, ValueError, OverflowError):
            wanted = "an empty cell, counted from 1, or the values of the moves"
            given = printable(repr(answer))[:60]
            return Fault(f"in {state} the {self._code.noun} gave {given}, which is not {wanted}")
        best = max(by_cell, key=by_cell.__getitem__, default=legal[0])
        if best not in legal and not isnan(by_cell[best]):
            self._tempting[state] = best + 1
        row = [np.nan] * len(state)  # always this NaN, so that equal rows compare equal
        for cell in legal:
            if not isnan(value := by_cell.get(cell, np.nan)):
                row[cell] = min(max(value, -LARGEST), LARGEST)
        return row

    def _by_cell(self, answer: Any, legal: list[int]) -> dict[int, float]:
        """Map cells, from 0, to values. A single move gets 1, and the other legal moves 0."""
        cells = range(1, self.board.cells + 1)
        if answer is None:
            return {}
        if isinstance(answer, bool | str):
            raise TypeError
        if isinstance(answer, Real):
            self.info["gives"] = "moves"
            if (cell := float(answer) - 1) not in legal:
                raise ValueError
            return dict.fromkeys(legal, 0.0) | {int(cell): 1.0}
        if isinstance(answer, Mapping):
            values = np.array([*answer.values()], dtype=float).reshape(len(answer)).tolist()
            return dict(zip(map(cells.index, answer), values, strict=True))
        values = np.array(answer, dtype=float).ravel().tolist()
        return dict(
            zip(legal if len(values) == len(legal) else range(len(cells)), values, strict=True)
        )
