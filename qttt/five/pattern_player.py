"""`five-patterns` as a player: the table alone, or with its compiled search."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import require_extra
from qttt.five.network import Network
from qttt.five.patterns import PLACES, Table, evaluate, neighbours, patterns
from qttt.five.search import ESTIMATE, STEP, TIE_BREAK, Limits
from qttt.game.board import EMPTY, Board
from qttt.progress import tell
from qttt.table.qtable import BasePlayer
from qttt.table.values import rounded

WIDTH = 24  # moves of a position that are searched
PLAYOUTS_A_STEP = 256  # between two looks at the clock, which is a few milliseconds
# What one point of a move's score is worth, so that the easier levels are like those of `five`.
VALUE_OF_A_POINT = 0.6
PROCESS_BYTES = 245_000_000  # for Python, numpy and numba, if it has had to compile
LEAST_TREE_BYTES = 2_000_000  # too little to matter beside that, and enough for a fair move
SLOTS_A_PLAYOUT = 4  # in a search of its own, so that hardly any node must give way
SURE = 0.95  # no mean is shown beyond this, which leaves room for wins that are seen and not proved
RARE_GAP = 0.1  # below the best move, for one that was never tried; less as its visits come near


class PatternTable(Network):
    """Scores moves from -1 to 1 with no search, though it takes a win and blocks a four."""

    noun = "pattern table"
    is_symmetric = False
    most_positions = 1_000_000
    compiles = True

    def __init__(self, table: Table, board: Board) -> None:
        super().__init__(board, "patterns")
        self.table = table

    @classmethod
    def open(cls, path: Path) -> "PatternTable":
        with np.load(path) as saved:
            return cls(dict(saved), Board(15, 15, 5))

    def quick_score(self, marks: Ints) -> Floats:
        rows = [_by_the_rules(self.board, row, self.first_sight(row)) for row in marks]
        return np.array(rows).reshape(marks.shape)

    def first_sight(self, marks: Ints) -> Floats:
        """(cells,): the best move has the position's value, and the others less by their scores."""
        value, scores = evaluate(self.table, self.board, marks)
        gaps = VALUE_OF_A_POINT * (np.fmax.reduce(scores) - scores)
        return np.asarray(SURE * np.tanh(value - gaps))

    def on_board(self, board: Board) -> "PatternTable":
        board.require_playable_size()
        return PatternTable(self.table, board)

    def page_arrays(self) -> dict[str, np.ndarray]:
        numbers = (patterns() @ PLACES).astype(np.int32)
        near = neighbours(self.board).astype(np.int16)
        return {**self.table, "patterns": numbers, "neighbours": near}

    def searching(self, positions: int, seconds: float = inf) -> BasePlayer:
        _require_numba()  # now, and not when a person has made a move
        return super().searching(positions, seconds)

    def new_search(self) -> "PatternSearch":
        _require_numba()
        return PatternSearch(self)


def _require_numba() -> None:
    require_extra("jit", "the search of five-patterns", "numba")


class PatternSearch:
    """The compiled search, with its memory and its clock. Making one imports numba."""

    def __init__(self, table: PatternTable) -> None:
        from qttt.five import puct

        self._table = table
        self._board = table.board
        self._state = puct.new_state(table.table, table.board)
        self._nodes: Any = np.zeros(0)
        self._edges: Any = np.zeros(0)
        with _telling_of_a_compilation():
            self.run(np.zeros(table.board.cells, dtype=np.int8), Limits(positions=1))

    def scores_afresh(self, marks: Ints, limits: Limits) -> Floats:
        return self.scores(marks, limits, prove=True)

    def scores(self, marks: Ints, limits: Limits, *, prove: bool = False) -> Floats:
        """(cells,): from -1 to 1, with proved results at the two ends; NaN at occupied cells."""
        values = self._table.first_sight(marks)
        wins, threats = self._board.wins_and_threats(marks[None])
        if wins.any() or threats.sum() > 1 or (threats.any() and not prove):
            return _by_the_rules(self._board, marks, values)
        is_timed = limits.deadline < inf  # so it cannot be repeated anyway, and a person waits
        root, moves = self.run(marks, limits, in_a_game=is_timed or not prove)
        values = _values_of(moves, values, is_proof=False)
        left = limits.positions - root["visits"]
        if prove and root["result"] and left > 0:  # it is a proof only if every move is searched
            root, moves = self.run(marks, replace(limits, positions=left), self._board.cells)
            if root["result"]:
                values = _values_of(moves, values, is_proof=True)
        return _by_the_rules(self._board, marks, values)

    def run(
        self, marks: Ints, limits: Limits, width: int = WIDTH, *, in_a_game: bool = False
    ) -> tuple[Any, Any]:
        """Search a position where the mover has no win and at most one threat to block.

        Return the root and its edges. In a game, it builds on the searches of earlier moves, and
        stops once one move alone is not lost.
        """
        from qttt.five import puct

        self._make_room(limits, width, in_a_game)
        memory = (self._state, self._nodes, self._edges)
        puct.set_root(self._state, self._board, marks)
        _, threats = self._board.wins_and_threats(marks[None])
        block = int(threats.argmax()) if threats.any() else -1
        slot = puct.open_root(*memory, block)
        moves = self._edges[slot, : self._nodes[slot]["count"]]

        left = max(limits.positions - 1, 1)  # the root is one of them
        while True:
            playouts = int(min(left, PLAYOUTS_A_STEP))
            done = puct.grow(*memory, slot, playouts)
            left -= done
            is_decided = in_a_game and np.count_nonzero(moves["result"] == 0) == 1
            if done < playouts or not left or is_decided or monotonic() > limits.deadline:
                return self._nodes[slot].copy(), moves.copy()

    def _make_room(self, limits: Limits, width: int, in_a_game: bool) -> None:
        """Allocate the nodes and the edges. A game keeps those that it has, if their size fits."""
        from qttt.five import puct

        slot_bytes = puct.NODE.itemsize + width * puct.EDGE.itemsize
        slots = max(limits.for_a_tree(PROCESS_BYTES), LEAST_TREE_BYTES) // slot_bytes
        if not in_a_game:
            slots = int(min(slots, SLOTS_A_PLAYOUT * limits.positions))
        if not in_a_game or self._edges.shape != (slots, width):
            self._nodes = np.zeros(slots, puct.NODE)
            self._edges = np.empty((slots, width), puct.EDGE)


def _values_of(moves: Any, first_sight: Floats, *, is_proof: bool) -> Floats:
    """(cells,): the move to play has the highest. That is a win, or else the most visited."""
    results = moves["result"]
    extreme = 1 if is_proof else ESTIMATE
    decided = np.sign(results) * (extreme - STEP * (abs(results) - 1))
    found = np.where(results != 0, decided, _estimates(moves, first_sight))

    values = np.minimum(
        first_sight, max(found.max() - RARE_GAP, -ESTIMATE)
    )  # of moves not searched
    values[moves["cell"]] = found
    return np.asarray(values)


def _estimates(moves: Any, first_sight: Floats) -> Floats:
    """(moves,): each move's mean, lowered where needed so that the most visited is the highest."""
    visits = np.where(moves["result"] == 0, moves["visits"], 0)
    means = moves["mean"].astype(float).clip(-SURE, SURE)
    favourite = visits.argmax()
    best = means[favourite]

    ceilings = best - TIE_BREAK - RARE_GAP * (1 - visits / max(visits.max(), 1))
    ceilings[favourite] = best
    floor = min(best, -SURE) - TIE_BREAK  # above every move that is seen to lose
    estimates = np.where(visits > 0, means, first_sight[moves["cell"]])
    return np.asarray(np.maximum(np.minimum(estimates, ceilings), floor))


def _by_the_rules(board: Board, marks: Ints, values: Floats) -> Floats:
    """Give a win 1, and a move that leaves the opponent a win the value of a loss in two."""
    (wins,), (threats,) = board.wins_and_threats(marks[None])
    threats_left = threats.sum() - threats  # (cells,) after a move there
    leaves_a_win = (threats_left > 0) & (marks == EMPTY)
    losses = STEP - 1 + np.where(threats, TIE_BREAK, 0)  # even when it is lost, it blocks
    return rounded(np.select([wins, leaves_a_win], [1, losses], values))


@contextmanager
def _telling_of_a_compilation() -> Iterator[None]:
    from numba.core.event import Listener, install_listener

    class Teller(Listener):  # type: ignore[misc]
        has_told = False

        def on_start(self, event: object) -> None:
            if not self.has_told:
                self.has_told = True
                tell("Compiling the search, which takes some seconds, and caching it if possible.")

        def on_end(self, event: object) -> None:
            pass

    with install_listener("numba:compile", Teller()):
        yield
