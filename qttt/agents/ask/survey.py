"""Ask an agent about every position, to make a table of its answers.

It is asked first about the few hundred positions that its own play can meet, since those settle
whether it can be beaten. If time runs out, the rest are recorded as not asked.
Then it is asked again, to see whether it uses chance.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from math import isnan
from time import perf_counter

import numpy as np

from qttt.agents.ask.asking import Fault, OutOfTime, Row
from qttt.arrays import Floats, Ints
from qttt.errors import InputError
from qttt.game.board import SIDES, Board, sides_to_move
from qttt.game.graph import OVER, build_graph
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.progress import track
from qttt.table.values import top_valued

Ask = Callable[[list[str]], Iterator[Row | Fault]]
RECHECKED = 5_000  # positions that are asked about twice, to see whether answers differ
OPENING_REPEATS = 8  # for the first two moves, which many agents alone choose at random
# Rounds of asking about every position, within so many seconds. A uniformly random agent's rates
# then come within about a point.
SAMPLES, SAMPLING_SECONDS = 50, 60.0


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

    def run(self, needed: Sequence[int]) -> None:
        """Ask the needed sides, and then any other, whose faults cost only that side."""
        for side in needed:
            self._follow_its_play(side)
        for side in needed:
            self._ask_the_rest(side)
        for side in set(SIDES.values()) - set(needed):
            try:
                self._follow_its_play(side)
                self._ask_the_rest(side)
            except InputError as error:
                self.faults.setdefault(side, error)
                self.plays.discard(side)
                self.values[self.sides == side] = np.nan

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


def sampled(ask: Ask, marks: Ints, first: Floats) -> tuple[Floats, int] | None:
    """Return how often each move was made, (positions, cells), and the rounds of asking.

    Return None if its best moves never differ from those of its `first` values.
    """
    if (again := _other_answers(ask, marks, first)) is None:
        return None
    states, deadline = to_states(marks), perf_counter() + SAMPLING_SECONDS
    total, rounds = _evenly(first), 1
    with suppress(OutOfTime):
        for _ in track(range(1, SAMPLES), "Sampling"):
            total, rounds = total + _evenly(as_array(ask(states))), rounds + 1
            if perf_counter() > deadline:
                break
    return np.maximum(total, _evenly(again)) / rounds, rounds  # the other answers were seen too


def _other_answers(ask: Ask, marks: Ints, values: Floats) -> Floats | None:
    """Ask again about a sample. If any best move differs, return the values with those answers."""
    openings = np.flatnonzero(np.count_nonzero(marks, axis=1) < 2)
    spread = np.arange(len(marks))[:: len(marks) // RECHECKED + 1]
    batches = [*np.array_split(spread[::-1], 10), *[openings] * OPENING_REPEATS]  # quick ones first
    for rows in track(list(filter(len, batches)), "Asking again"):
        answers = as_array(ask(to_states(marks[rows])))
        if (top_valued(answers) != top_valued(values[rows])).any():
            again = values.copy()
            again[rows] = answers
            return again
    return None


def _evenly(values: Floats) -> Floats:
    """Share each position equally among its top-valued moves."""
    top = top_valued(values)
    return np.asarray(top / top.sum(axis=1, keepdims=True).clip(min=1))
