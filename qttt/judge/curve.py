"""Learning curves: measurements taken along a run. Taking them never changes what is learned."""

from dataclasses import dataclass, field

import numpy as np

from qttt.arrays import Bools, Floats
from qttt.game.board import EMPTY, SIDES, O, X
from qttt.game.graph import Graph, build_graph
from qttt.judge.audit import Audit
from qttt.judge.match import play_match
from qttt.learn.episodes import Memory
from qttt.player import Player
from qttt.policy import SMALL_CELLS, chances_after, choose_moves
from qttt.progress import listening
from qttt.table import table_from_graph

Point = dict[str, float]  # column name -> number; the first column is the horizontal axis
STRENGTH_GAMES = 200


@dataclass(frozen=True)
class Panel:
    title: str
    lines: dict[str, str]  # column name -> label
    shares: bool = True  # whether to draw them as percentages


@dataclass(frozen=True)
class Curve:
    title: str
    axis: str
    logarithmic: bool
    panels: list[Panel]
    points: list[Point] = field(default_factory=list)


class TableCurve:
    """Measures a table learner against the solver, and against `target`, its fixed point."""

    def __init__(self, memory: Memory, target: list[Floats], method: str, episodes: int) -> None:
        board = memory.graph.board
        self._memory, self._target, self._episodes = memory, target, episodes
        self._whole = build_graph(board)
        # On a big board a measurement takes longer than a batch, so take fewer.
        self._spacing = 1 if board.cells <= SMALL_CELLS else 8
        results = {"win": "wins", "draw": "draws", "loss": "losses"}
        results["win_by_move"] = "wins with the tie-break of qttt move"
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
        graph, q = self._memory.graph, self._memory.q
        table = table_from_graph(graph, q, {})
        audit = Audit(table, self._whole)
        moves = sum(layer.cells.size for layer in self._whole.layers)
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
            win, loss = _chances_with_any_tie(self._whole, audit.top, side)
            rates = {"win": win, "draw": max(0.0, 1 - win - loss), "loss": loss}
            rates["win_by_move"] = choose_moves(self._whole, audit.top, side).win
            point |= {f"{name}_{result}": rate for result, rate in rates.items()}
        return point


def _chances_with_any_tie(graph: Graph, top: list[Bools], side: int) -> tuple[float, float]:
    """The chances to win and to lose against a random opponent, with ties broken at random.

    This shows what the table knows. The tie-break of `move` searches the game, and so makes even
    a blank table look strong.
    """
    win = loss = np.zeros(0)
    for layer, best in zip(graph.layers[::-1], top[::-1], strict=True):
        played = best if layer.side == side else True
        win, loss = (c.mean(axis=1, where=played) for c in chances_after(layer, side, win, loss))
    return float(win[0]), float(loss[0])


def network_point(network: Player, games: int, winners: list[int]) -> Point:
    """A network's strength now, beside `winners`: its latest self-play games by who won them."""
    point: Point = {"games": games}
    for name, winner in (("x_wins", X), ("draws", EMPTY), ("o_wins", O)):
        point[name] = winners[winner] / sum(winners)
    with listening(None):
        count = min(STRENGTH_GAMES, STRENGTH_GAMES * 36**2 // network.board.cells**2 + 10)
        for opponent in ("random", "tactical"):
            tally = play_match(network.board, network, opponent, count, seed=0).total
            point[f"beats_{opponent}"] = tally.wins / tally.games
            point[f"loses_to_{opponent}"] = tally.losses / tally.games
        if network.board.cells <= SMALL_CELLS:
            table = network.tabulate()
            point["optimal"] = 1 - Audit(table).count_wrong() / len(table)
    return point


def network_curve(network: Player, points: list[Point]) -> Curve:
    strength = {
        "beats_random": "beats random",
        "beats_tactical": "beats tactical",
        "loses_to_tactical": "loses to tactical",
    }
    if network.board.cells <= SMALL_CELLS:
        strength["optimal"] = "positions played optimally"
    self_play = {"x_wins": "X wins", "draws": "draws", "o_wins": "O wins"}
    panels = [Panel("Self-play results in each tenth", self_play), Panel("Strength", strength)]
    title = f"The {network.info['net']} network on {network.board}"
    return Curve(title, "self-play games", False, panels, points)
