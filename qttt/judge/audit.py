"""The proof: every position of a table, judged against the exact solver."""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Ints
from qttt.game.board import SIDES
from qttt.game.graph import Graph, Layer, build_graph
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.judge.outcomes import RESULTS
from qttt.judge.solver import solve
from qttt.policy import choose_moves, top_valued
from qttt.progress import track
from qttt.table import QTable

EXAMPLES = 3
_NEVER = 100  # more moves than any game has


@dataclass(frozen=True)
class Fault:
    """A top-valued move that gives up the minimax result. Cells count from 1."""

    state: str
    move: int
    outcome: str  # what the move leads to
    optimal: list[int]  # the cells that keep the minimax result
    optimal_outcome: str


@dataclass(frozen=True)
class SideReport:
    """How one side plays. The rates are exact, against a uniformly random opponent."""

    unbeatable: bool
    losing_line: list[int] | None  # cells from the empty board, counted from 1
    win: float
    draw: float
    loss: float
    lost_by_force: bool  # whether even perfect play loses as this side, on this board


@dataclass(frozen=True)
class Report:
    """What `qttt.verify` finds. A side with no table is None, and its positions do not count."""

    perfect: bool
    positions: int
    missing: int
    wrong: int
    x: SideReport | None
    o: SideReport | None
    wrong_examples: list[Fault]
    missing_examples: list[str]


class Audit:
    """A table laid over the solved game."""

    def __init__(self, table: QTable, graph: Graph | None = None) -> None:
        self.graph = graph or build_graph(table.board)
        # For each layer, (positions, moves): whether the move is top-valued, and its result.
        self.top = [top_valued(values) for values in table.on_graph(self.graph)]
        self.results = [np.sign(grades) for grades in solve(self.graph)]
        # For each layer, (positions,). Any top-valued move can make a position wrong, because
        # a reader may break the tie either way.
        self.missing = [~np.asarray(top.any(axis=1)) for top in self.top]
        self.wrong = [
            np.asarray((top & (results < results.max(axis=1, keepdims=True))).any(axis=1))
            for top, results in zip(self.top, self.results, strict=True)
        ]

    def count_wrong(self) -> int:
        return sum(int(wrong.sum()) for wrong in self.wrong)

    def report(self) -> Report:
        layers = self.graph.layers
        present = {layer.side for layer, m in zip(layers, self.missing, strict=True) if not m.all()}
        depths = [depth for depth, layer in enumerate(layers) if layer.side in present]
        x, o = (
            self._side(side) if side in present else None
            for side in track(list(SIDES.values()), "Playing every game")
        )
        missing = sum(int(self.missing[depth].sum()) for depth in depths)
        wrong = self.count_wrong()
        return Report(
            perfect=not (missing or wrong),
            positions=sum(len(layers[depth].keys) for depth in depths),
            missing=missing,
            wrong=wrong,
            x=x,
            o=o,
            wrong_examples=[self._fault(*at) for at in _examples(self.wrong, depths)],
            missing_examples=[self._state(*at) for at in _examples(self.missing, depths)],
        )

    def _side(self, side: int) -> SideReport:
        policy = choose_moves(self.graph, self.top, side)
        allowed = {depth: self.top[depth] | self.missing[depth][:, None] for depth in policy.moves}
        line = _losing_line(self.graph.layers, allowed)
        if line and policy.loss:  # then show a game that `qttt move` itself loses
            played = {
                depth: (np.arange(self.top[depth].shape[1]) == move[:, None])
                | self.missing[depth][:, None]
                for depth, move in policy.moves.items()
            }
            line = _losing_line(self.graph.layers, played)
        opening_result = int(self.results[0].max()) * (1 if 0 in policy.moves else -1)
        rates = (policy.win, policy.draw, policy.loss)
        return SideReport(line is None, line, *rates, lost_by_force=opening_result < 0)

    def _state(self, depth: int, row: int) -> str:
        keys = self.graph.layers[depth].keys[row : row + 1]
        return to_states(decode(keys, self.graph.board.cells))[0]

    def _fault(self, depth: int, row: int) -> Fault:
        cells, results = self.graph.layers[depth].cells[row] + 1, self.results[depth][row]
        worst = np.where(self.top[depth][row], results, 1).argmin()
        return Fault(
            self._state(depth, row),
            int(cells[worst]),
            RESULTS[results[worst]],
            cells[results == results.max()].tolist(),
            RESULTS[results.max()],
        )


def _examples(flags: list[Bools], depths: list[int]) -> list[tuple[int, int]]:
    """The depth and row of the first few flagged positions."""
    found = [(d, int(row)) for d in depths for row in np.flatnonzero(flags[d])[:EXAMPLES]]
    return found[:EXAMPLES]


def _losing_line(layers: list[Layer], allowed: dict[int, Bools]) -> list[int] | None:
    """The shortest game lost by the side that may play the `allowed` moves in its layers."""
    steps: list[Ints] = []  # for each layer, (positions, moves): the moves until that loss
    nearest = np.zeros(0, dtype=np.int8)
    for depth, layer in reversed(list(enumerate(layers))):
        distance = layer.follow(nearest + 1, over=_NEVER).astype(np.int8)
        if depth in allowed:
            distance[~allowed[depth]] = _NEVER
        else:
            distance[layer.wins] = 1
        steps.insert(0, distance)
        nearest = distance.min(axis=1)
    if nearest[0] >= _NEVER:
        return None
    line, row = [], 0
    for depth in range(nearest[0]):
        move = steps[depth][row].argmin()
        line.append(int(layers[depth].cells[row, move]) + 1)
        row = layers[depth].child[row, move]
    return line
