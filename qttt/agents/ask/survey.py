"""Ask an agent about every position, to make a table of its answers.

Only the few hundred positions that its own play can meet settle whether it can be beaten. So those
come first, and are asked about again to see whether it uses chance. The rest follow while there
is time. A fault in its own play fails that side. Anywhere else it only leaves a position missing.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from math import ceil
from time import perf_counter

import numpy as np

from qttt.agents.ask.asking import CellValues, Crash, Fault
from qttt.arrays import Bools, Floats, Ints
from qttt.errors import TooSlow
from qttt.game.board import EMPTY, SIDES, Board, sides_to_move
from qttt.game.graph import OVER, build_graph
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.table.values import top_valued

Ask = Callable[[list[str]], Iterator[CellValues | Fault]]
# Answers in a side's own play. An agent that moves at random once in a hundred shows it in so many
# answers about 99 times in 100.
OWN_ANSWERS = 700
OPENING_TIMES = 9  # for the first two moves, which many agents alone choose at random
RECHECKED = 2_500  # other positions of a side that are asked about twice
# Times that an agent which uses chance is asked about a position, within so many seconds. A
# uniformly random agent's rates then come within about a point.
SAMPLES = 50
SAMPLING_SECONDS = 30.0


class Survey:
    """An agent's answers in each position, as far as it has been asked.

    A row is a position. The rows go layer after layer, as in the graph.
    """

    def __init__(
        self, ask: Ask, board: Board, show_progress: Callable[[float], None], first_only: bool
    ) -> None:
        """With `first_only`, the agent is known to play the first of its equal moves."""
        self._ask = ask
        self._show_progress = show_progress
        self._first_only = first_only
        graph = build_graph(board)
        self._layers = graph.layers
        self.keys = graph.all_keys()  # (rows,)
        self.marks = decode(self.keys, board.cells)  # (rows, cells)
        self.sides = sides_to_move(self.marks)  # (rows,)

        self.values = np.full(self.marks.shape, np.nan)  # (rows, cells) of its first answer
        self.times = np.zeros(len(self.keys), dtype=int)  # (rows,) how often it was asked
        self._played = np.zeros(self.marks.shape)  # (rows, cells) how often it made each move
        self._varies = np.zeros(len(self.keys), dtype=bool)  # (rows,) whether its moves differed
        self.faults: dict[int, Fault] = {}  # by row

        self.failures: dict[int, Fault] = {}  # by side: a fault in its own play
        self.stops: dict[int, Crash | TooSlow] = {}  # by side: why it was asked no further
        self.settled: set[int] = set()  # the sides whose own play has had all its checks
        self.finished: set[int] = set()  # the sides that have had them in every position

    @property
    def has_answer(self) -> Bools:
        """(rows,): whether it has given a move or values."""
        return np.asarray(self._played.any(axis=1))

    @property
    def uses_chance(self) -> bool:
        return bool(self._varies.any())

    @property
    def shares(self) -> Floats:
        """(rows, cells): the share of its answers that was each move."""
        totals = self._played.sum(axis=1, keepdims=True)
        return np.asarray(self._played / np.where(totals > 0, totals, 1))

    def run(self, needed: Sequence[int]) -> None:
        """Ask about the needed sides in full, and then about any other."""
        others = [side for side in SIDES.values() if side not in needed]
        steps = (self._own_play, self._check_own_play, self._ask_the_rest, self._check_the_rest)
        for sides in (needed, others):
            for step in steps:
                for side in sides:
                    self._take(step, side)

    def _take(self, step: Callable[[int], object], side: int) -> None:
        """Take one step for a side, unless it is out. What goes wrong costs only that side."""
        if side in self.failures or side in self.stops:
            return
        try:
            step(side)
        except Fault as fault:
            self.failures[side] = fault
        except TooSlow as error:
            if not self.has_answer.any():  # it would keep us waiting as the other side too
                raise
            self.stops[side] = error

    def _own_play(self, side: int) -> Ints:
        """Return the rows that the side can meet, asking about each that is new. Raise any fault.

        They are found by following every move that it has made, and every move of the opponent.
        """
        found = []
        here = np.zeros(1, dtype=int)  # the positions reached, as places in their layer
        first_row = 0  # of the layer
        for layer in self._layers:
            children = layer.child[here]
            if layer.side == side:
                rows = first_row + here
                self._ask_in_own_play(rows, times=1)
                found.append(rows)
                may_play = (self._played[rows] > 0) | ~self.has_answer[rows, None]
                children = children[np.take_along_axis(may_play, layer.cells[here], axis=1)]
            here = np.unique(children[children != OVER])
            first_row += len(layer.keys)
        return np.concatenate(found)

    def _check_own_play(self, side: int) -> None:
        """Ask again about its own play, often enough to see whether it uses chance there."""
        rows = self._with_a_choice(self._own_play(side))
        times = max(2, min(ceil(OWN_ANSWERS / max(1, len(rows))), SAMPLES))
        for each in range(2, times + 1):
            self._ask_in_own_play(rows[::-1], each)
        openings = rows[np.count_nonzero(self.marks[rows], axis=1) < 2]
        for each in range(2, OPENING_TIMES + 1):
            self._ask_in_own_play(openings, each)

        if self._varies[rows].any():
            self._sample_own_play(side)
        self.settled.add(side)

    def _sample_own_play(self, side: int) -> None:
        for times in _rounds_of_sampling():
            self._ask_in_own_play(self._with_a_choice(self._own_play(side)), times)
        self._own_play(side)  # a move of the last round may lead somewhere new

    def _ask_the_rest(self, side: int) -> None:
        """Late positions come first, as an agent that searches answers those soonest."""
        self._ask_elsewhere(np.flatnonzero(self.sides == side)[::-1], 1, side)

    def _check_the_rest(self, side: int) -> None:
        """Ask again about the other positions. If any move differs, ask many more times."""
        rows = self._with_a_choice(np.flatnonzero(self.sides == side))[::-1]
        self._ask_elsewhere(rows[:: len(rows) // RECHECKED + 1], 2, side)
        if self._varies[rows].any():
            self._sample_own_play(side)  # where a rare random move may have gone unseen
            for times in _rounds_of_sampling():
                self._ask_elsewhere(rows, times, side)
        if side not in self.stops:
            self.finished.add(side)

    def _with_a_choice(self, rows: Ints) -> Ints:
        """Keep the rows in which another answer could be another move."""
        has_several_moves = (self.marks[rows] == EMPTY).sum(axis=1) > 1
        return np.asarray(rows[has_several_moves & self.has_answer[rows]])

    def _ask_in_own_play(self, rows: Ints, times: int) -> None:
        """Ask about each of the rows that has had fewer than so many answers. Raise any fault."""
        earlier_faults = (self.faults[row] for row in rows.tolist() if row in self.faults)
        first_fault = next(chain(earlier_faults, self._ask_about(rows, times)), None)
        if first_fault:
            raise first_fault

    def _ask_elsewhere(self, rows: Ints, times: int, side: int) -> None:
        """Likewise, but go on after a fault, unless the agent would have to be started again."""
        if side in self.stops:
            return
        for fault in self._ask_about(rows, times):
            if isinstance(fault, Crash):
                self.stops[side] = fault
                return

    def _ask_about(self, rows: Ints, times: int) -> Iterator[Fault]:
        """Note one more answer in each of the rows that needs it, and yield the faults."""
        rows = rows[(self.times[rows] < times) & ~np.isin(rows, list(self.faults))]
        answers = self._ask(to_states(self.marks[rows])) if len(rows) else iter(())
        asked = int(np.count_nonzero(self.times))
        for row, answer in zip(rows.tolist(), answers, strict=True):
            self.times[row] += 1
            asked += int(self.times[row] == 1)
            self._show_progress(asked / len(self.keys))
            if isinstance(answer, Fault):
                self.faults[row] = answer
                self._played[row] = 0
                yield answer
            else:
                self._note(row, np.array(answer))

    def _note(self, row: int, values: Floats) -> None:
        """Count the moves of one answer. Equal best moves share it."""
        top = top_valued(values)
        if self._first_only:
            top &= top.cumsum() == 1
        if self.times[row] == 1:
            self.values[row] = values
        elif (top != (self._played[row] > 0)).any():
            self._varies[row] = True
        if top.any():
            self._played[row] += top / top.sum()


def _rounds_of_sampling() -> Iterator[int]:
    """Yield how many answers each position should have by the end of the next round."""
    deadline = perf_counter() + SAMPLING_SECONDS
    for times in range(2, SAMPLES + 1):
        yield times
        if perf_counter() > deadline:
            return
