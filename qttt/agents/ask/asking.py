"""Put states to someone's code, and read its answers.

>>> asker = Asker(Function(lambda state: state.index("-") + 1, Signature(), Board()), Board())
>>> list(asker.rows(["xoxo-----"]))
[[nan, nan, nan, nan, 1.0, 0.0, 0.0, 0.0, 0.0]]
"""

import reprlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import partial
from math import inf, isnan
from numbers import Real
from time import monotonic
from typing import Any, Protocol

import numpy as np

from qttt.agents.ask.host import caller_of, in_words, takes_mark
from qttt.agents.ask.signature import Signature
from qttt.agents.numbering import Numbering
from qttt.errors import InputError, printable
from qttt.game.board import SIDE_NAMES, Board, X
from qttt.game.state import shown
from qttt.table.values import LARGEST

# An agent that has never varied, and took this many seconds over a state and gave the same answer
# this many times, is not asked about it again: a plain minimax would take hours over a match.
SLOW = 0.05
SAME = 3
REMEMBERED = 10_000  # answers, to see whether it varies and how it numbers its moves
CellValues = list[float]  # the value of each cell; NaN where there is none
MAX_BATCH = 128  # states at a time


class Fault(InputError):
    """The agent raised or answered nonsense, and may still be asked about other states."""


class Crash(Fault):
    """The agent's process has ended, and must be started again for the next state."""


class Nonsense(Fault):
    """The agent gave an answer, which is no legal move and no set of values."""


class OutOfTime(Exception):
    """The time limit for the whole source has passed."""


class Code(Protocol):
    """A function or a program that answers states."""

    noun: str
    signature: Signature | None  # a program has none

    def ask(self, states: list[str], deadline: float) -> list[Any]:
        """Answer the first few states or all, each with a move, values, None, or a Fault."""

    def call(self, state: str) -> str:
        """How its owner would ask it about this state."""

    def stop(self) -> None:
        """End its process, if it has one. It starts again when it is next asked."""


class Asker:
    """Asks someone's code, and turns each answer into a value for each cell."""

    def __init__(self, code: Code, board: Board) -> None:
        self._code = code
        self._board = board
        self._numbering = (code.signature or Signature()).numbering
        self.deadline = inf  # on the monotonic clock
        self.looks_for_chance = False  # then an answer that is repeated from memory is no evidence
        self.latest = ""  # the state that it was last asked about
        self.gives_moves = False
        self.moves: dict[str, Any] = {}  # its answers that look like a move, legal or not
        self.tempting: dict[str, int] = {}  # states whose highest value is on this occupied cell
        self._first: dict[
            str, CellValues | Fault
        ] = {}  # its first answers, until it is seen to vary
        self._slow: Counter[str] = Counter()  # how often a state took long
        self._varies = False

    def rows(self, states: list[str]) -> Iterator[CellValues | Fault]:
        """Yield the answer to each state. A quick agent is sent several states at a time."""
        done = 0
        size = 1
        while done < len(states):
            if self._may_repeat(states[done]):
                yield self._first[states[done]]
                done += 1
                continue

            self.latest = states[done]
            batch = states[done : done + size]
            started = monotonic()
            if started >= self.deadline:
                raise OutOfTime
            answers = self._code.ask(batch, self.deadline)
            is_slow = monotonic() - started > SLOW
            for state, answer in zip(batch, answers, strict=False):
                yield self._noted(state, self._row(state, answer), is_slow and size == 1)
            done += len(answers)
            size = 1 if is_slow else min(2 * size, MAX_BATCH)

    def _may_repeat(self, state: str) -> bool:
        """Whether the first answer to a slow state may be given again, without asking."""
        is_opening = len(state) - state.count("-") < 2  # where a search is slowest by far
        if self._varies or (self.looks_for_chance and not is_opening):
            return False
        return self._slow[state] >= SAME

    def call(self, state: str, cell: int) -> str:
        gave = "returned" if self.gives_moves else "gave its highest value to"
        return f"{self._code.call(state)} {gave} {self.move(cell)}"

    def move(self, cell: int) -> str:
        return self._numbering.name_of(cell - 1, self._board)

    def place(self, state: str, cell: int) -> str:
        if self._code.signature is None:  # a program is given our states, and gives our cells
            return f"cell {cell} in {state}"
        return f"the move {self.move(cell)} in {self._code.call(state)}"

    def mark(self, side: int) -> str:
        signature = self._code.signature or Signature()
        if signature.parts.get("seat") == "mover":  # then both sides are told the same mark
            return SIDE_NAMES[side]
        first, second, _ = signature.marks
        return str(first if side == X else second)

    def _noted(self, state: str, row: CellValues | Fault, is_slow: bool) -> CellValues | Fault:
        """Remember an answer, to learn whether the agent varies and which states are slow."""
        if is_slow or state in self._first or len(self._first) < REMEMBERED:
            first_answer = self._first.setdefault(state, row)
            if row != first_answer:
                self._varies = True
        if is_slow:
            self._slow[state] += 1
        return row

    def _with_the_call(self, fault: Fault, state: str) -> Fault:
        if self._code.signature:
            fault.args = (printable(f"{fault}; the call was {self._code.call(state)}"),)
        return fault

    def _row(self, state: str, answer: Any) -> CellValues | Fault:
        """Convert an answer to a value for each cell, or to a Fault if it makes no sense."""
        if isinstance(answer, Fault):
            return self._with_the_call(answer, state)
        looks_like_a_move = is_move(answer, as_pair=False) or is_move(answer, as_pair=True)
        if looks_like_a_move and len(self.moves) < REMEMBERED:
            self.moves[state] = answer
        legal = [cell for cell, mark in enumerate(state) if mark == "-"]
        try:
            by_cell = values_by_cell(answer, legal, self._numbering, self._board)
        except (TypeError, ValueError, OverflowError, RecursionError):
            wanted = f"an empty {self._numbering}, or the values of the moves"
            given = printable(reprlib.repr(answer))[:60]
            cause = f"in {shown(state)} the {self._code.noun} gave {given}, which is not {wanted}"
            return self._with_the_call(Nonsense(cause), state)
        self.gives_moves |= is_move(answer, self._numbering.is_pair)
        best = max(by_cell, key=by_cell.__getitem__, default=None)
        if best is not None and best not in legal and not isnan(by_cell[best]):
            self.tempting[state] = best + 1
        row = [np.nan] * len(state)  # always this NaN, so that equal rows compare equal
        for cell in legal:
            value = by_cell.get(cell, np.nan)
            if not isnan(value):
                row[cell] = min(max(value, -LARGEST), LARGEST)
        return row


def is_move(answer: Any, as_pair: bool) -> bool:
    """Whether an answer has the shape of a single move, and so not that of values."""
    if as_pair:
        return isinstance(answer, list | tuple) and len(answer) == 2
    return isinstance(answer, Real) and not isinstance(answer, bool)


def values_by_cell(
    answer: Any, legal: list[int], numbering: Numbering, board: Board
) -> dict[int, float]:
    """Map cells, from 0, to values. A single move gets 1, and the other legal moves 0.

    An answer that makes no sense raises TypeError, ValueError or OverflowError.
    """
    if answer is None:
        return {}
    if is_move(answer, numbering.is_pair):
        cell = numbering.cell_of(answer, board)
        if cell not in legal:
            raise ValueError(answer)
        return dict.fromkeys(legal, 0.0) | {cell: 1.0}
    if isinstance(answer, Real | str):
        raise TypeError(answer)
    if isinstance(answer, Mapping):
        cells = [numbering.cell_of(move, board) for move in answer]
        values = np.array([*answer.values()], dtype=float).reshape(len(answer)).tolist()
    else:
        values = np.array(answer, dtype=float).ravel().tolist()
        cells = legal if len(values) == len(legal) else list(range(board.cells))
    return dict(zip(cells, values, strict=True))


class Function:
    """A function that is called in qttt's own process."""

    noun = "function"

    def __init__(self, function: Callable[..., Any], signature: Signature, board: Board) -> None:
        self.signature: Signature | None = signature
        self._arguments = partial(signature.arguments, board=board)
        self._call = caller_of(function, signature.is_numpy)
        self._board = board
        self._name = getattr(function, "__name__", "function")
        self._takes_mark = takes_mark(function)

    def call(self, state: str) -> str:
        signature = self.signature or Signature()
        return signature.call(self._name, state, self._board, self._takes_mark)

    def ask(self, states: list[str], deadline: float) -> list[Any]:
        """Answer states until the deadline. A call that has begun cannot be cut short."""
        answers = []
        for state in states:
            answers.append(self._answer(state))
            if monotonic() >= deadline:
                break
        return answers

    def _answer(self, state: str) -> Any:
        try:
            answer = self._call(*self._arguments(state))
        except (Exception, SystemExit) as error:
            fault = Fault(printable(f"in {shown(state)} the function {in_words(error)}"))
            fault.__cause__ = error
            return fault
        if hasattr(answer, "tolist"):  # an array or a tensor
            return answer.tolist()
        return copy(answer) if isinstance(answer, list | dict) else answer  # it may use it again

    def stop(self) -> None:
        pass
