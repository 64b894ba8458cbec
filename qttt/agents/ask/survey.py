"""Ask an agent about every position, to make a table of its answers.

It is asked first about the few hundred positions that its own play can meet, since those settle
whether it can be beaten. If time runs out, the rest are recorded as not asked.
Then it is asked again, to see whether it uses chance.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import isnan
from time import perf_counter

import numpy as np

from qttt.agents.ask.asking import Fault, Row
from qttt.arrays import Bools, Floats, Ints
from qttt.errors import InputError
from qttt.game.board import SIDES, Board, sides_to_move
from qttt.game.graph import OVER, build_graph
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.progress import track
from qttt.table.values import top_valued

Ask = Callable[[list[str]], Iterator[Row | Fault]]
RECHECKED = 2_500  # positions of a side that are asked about twice, to see whether answers differ
OPENING_REPEATS = 8  # for the first two moves, which many agents alone choose at random
# Rounds of asking about every position of a side, within so many seconds. A uniformly random
# agent's rates then come within about a point.
SAMPLES, SAMPLING_SECONDS = 50, 30.0


def as_array(rows: Iterable[Row | Fault]) -> Floats:
    """(states, cells): the answers as an array. The first fault among them is raised."""
    sound = []
    for row in rows:
        if isinstance(row, Fault):
            raise row
        sound.append(row)
    return np.array(sound)


class Survey:
    """An agent's first answer in each position, as far as it has been asked."""

    def __init__(self, ask: Ask, board: Board, show_progress: Callable[[float], None]) -> None:
        self._ask, self._show_progress = ask, show_progress
        graph = build_graph(board)
        self._layers, self.keys = graph.layers, graph.all_keys()
        self.marks = decode(self.keys, board.cells)  # (positions, cells), layer after layer
        self.values = np.full(self.marks.shape, np.nan)
        self.sides = sides_to_move(self.marks)
        self.is_asked = np.zeros(len(self.keys), dtype=bool)
        self.plays: set[int] = set()  # the sides that have answered somewhere
        self.faults: dict[int, InputError] = {}  # the first of each side
        self.checked: set[int] = set()  # the sides that have had all their checks for chance
        self.rounds = 0  # of asking about every position, if it uses chance
        self._again = np.zeros(self.marks.shape)  # its moves after the first answer

    def run(self, needed: Sequence[int]) -> None:
        """Ask the needed sides, and then any other, whose faults cost only that side."""
        self._ask_in_full(needed)
        for side in set(SIDES.values()) - set(needed):
            try:
                self._ask_in_full([side])
            except InputError as error:
                self.faults.setdefault(side, error)
                self.plays.discard(side)
                self.values[self.sides == side] = np.nan

    def _ask_in_full(self, sides: Sequence[int]) -> None:
        for step in (self._follow_its_play, self._ask_the_rest, self._check_for_chance):
            for side in sides:
                step(side)

    def _check_for_chance(self, side: int) -> None:
        """Ask again. If any best move differs, ask many more times, and count each move."""
        rows = np.flatnonzero((self.sides == side) & ~np.isnan(self.values).all(axis=1))
        openings = rows[np.count_nonzero(self.marks[rows], axis=1) < 2]
        spread = rows[:: len(rows) // RECHECKED + 1][::-1]  # the quick ones first
        batches = list(filter(len, [*np.array_split(spread, 10), *[openings] * OPENING_REPEATS]))
        if not all(map(self._plays_alike, track(batches, "Asking again"))):
            deadline, self.rounds = perf_counter() + SAMPLING_SECONDS, max(self.rounds, 2)
            for done in track(range(2, SAMPLES), "Sampling"):
                self._plays_alike(rows)
                self.rounds = done + 1
                if perf_counter() > deadline:
                    break
        self.checked.add(side)

    def _plays_alike(self, rows: Ints) -> bool:
        """Ask once more about these positions, and note its moves."""
        top = top_valued(as_array(self._ask(to_states(self.marks[rows]))))
        self._again[rows] += _evenly(top)
        return bool((top == top_valued(self.values[rows])).all())

    @property
    def shares(self) -> Floats:
        """(positions, cells): how often it has made each move."""
        return _evenly(_evenly(top_valued(self.values)) + self._again)

    def _follow_its_play(self, side: int) -> None:
        """Walk down the game by its best moves, and by every move of the opponent."""
        here, start = np.zeros(1, dtype=int), 0  # rows of a layer, and that layer's first position
        for layer in self._layers:
            children = layer.child[here]
            if layer.side == side:
                self._ask_about(start + here, side)
                top = top_valued(self.values[start + here])
                may_play = top | ~top.any(axis=1, keepdims=True)
                children = children[np.take_along_axis(may_play, layer.cells[here], axis=1)]
            here, start = np.unique(children[children != OVER]), start + len(layer.keys)

    def _ask_the_rest(self, side: int) -> None:
        """Late positions come first, as an agent that searches answers those soonest."""
        self._ask_about(np.flatnonzero((self.sides == side) & ~self.is_asked)[::-1], side)

    def _ask_about(self, rows: Ints, side: int) -> None:
        """An agent may fail throughout on a side that it does not play. Other faults are raised."""
        answers, before = self._ask(to_states(self.marks[rows])), int(self.is_asked.sum())
        for done, (row, answer) in enumerate(zip(rows.tolist(), answers, strict=True), before):
            self._show_progress(done / len(self.keys))
            self.is_asked[row] = True
            if isinstance(answer, Fault):
                self.faults.setdefault(side, answer)
            elif not all(map(isnan, answer)):
                self.values[row] = answer
                self.plays.add(side)
            if side in self.faults and side in self.plays:
                raise self.faults[side]
            if len(self.faults) == len(SIDES):
                raise next(iter(self.faults.values()))


def _evenly(weights: Floats | Bools) -> Floats:
    """Scale each row to a sum of 1, unless it is all zeros."""
    return np.asarray(weights / weights.sum(axis=1, keepdims=True).clip(min=1e-9))
