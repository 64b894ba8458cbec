"""The curve of a table learner: against the solver, and against its own fixed point."""

import numpy as np

from qttt.arrays import Floats
from qttt.curves.curve import Curve, Panel, Point
from qttt.game.board import SIDES
from qttt.judge.audit import Audit
from qttt.judge.chances import against_random
from qttt.judge.outcomes import oracle
from qttt.learn.episodes import Memory
from qttt.progress import listening
from qttt.table.qtable import table_from_graph
from qttt.table.values import rounded


class TableCurve:
    def __init__(self, memory: Memory, target: list[Floats], method: str, episodes: int) -> None:
        board = memory.graph.board
        self._memory, self._target, self._episodes = memory, target, episodes
        self._solved = oracle(board)
        # On a big board a measurement takes longer than a batch, so take fewer.
        self._spacing = 1 if board.is_small else 8
        results = {"win": "wins", "draw": "draws", "loss": "losses"}
        coverage = {"optimal": "positions played optimally", "tried": "moves tried"}
        errors = {"mean_error": "mean", "max_error": "largest"}
        panels = [
            Panel("Coverage", coverage),
            Panel("Error against the fixed point", errors, shares=False),
            *(
                Panel(
                    f"As {side.upper()} against a random opponent",
                    {f"{side}_{result}": label for result, label in results.items()},
                )
                for side in SIDES
            ),
        ]
        self.curve = Curve(f"The {method} rule on {board}", "episodes", True, panels)

    def record(self, played: int) -> None:
        last = self.curve.points[-1]["episodes"] if self.curve.points else 0
        if played >= min(last * self._spacing, self._episodes):
            with listening(None):
                self.curve.points.append({"episodes": played, **self._measure()})

    def _measure(self) -> Point:
        graph, q, whole = self._memory.graph, self._memory.q, self._solved.graph
        table = table_from_graph(graph, list(map(rounded, q)), {})
        audit = Audit.of_table(table, self._solved)
        moves = sum(layer.cells.size for layer in whole.layers)
        errors = [np.abs(values - target) for values, target in zip(q, self._target, strict=True)]
        total = sum(
            e.sum(axis=1) @ layer.copies for e, layer in zip(errors, graph.layers, strict=True)
        )
        point = {
            "optimal": 1 - audit.count_wrong() / len(table),
            "tried": 1 - self._memory.untried() / moves,
            "mean_error": float(total / moves),
            "max_error": float(max(error.max() for error in errors)),
        }
        for name, side in SIDES.items():
            even = against_random(whole, side, audit.possible(side))
            by_move = against_random(whole, side, audit.played(audit.moves(side)))
            rates = {**vars(even), "win_by_move": by_move.win}
            point |= {f"{name}_{result}": rate for result, rate in rates.items()}
        return point
