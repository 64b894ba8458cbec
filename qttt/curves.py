"""Measuring learning, and drawing it. Taking a measurement never changes what is learned."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from qttt.checks import named
from qttt.errors import InputError, require_extra
from qttt.files.safe import Drafts, open_text
from qttt.game.board import EMPTY, SIDES, O, X
from qttt.judge.audit import Audit
from qttt.judge.chances import against_random
from qttt.judge.match import play_match
from qttt.judge.solver import fixed_point, oracle
from qttt.learn.episodes import Memory
from qttt.learn.method import Method, Settings
from qttt.progress import listening
from qttt.table.qtable import BasePlayer, table_from_graph
from qttt.table.values import rounded

Point = dict[str, float]  # column name -> number; the first column is the horizontal axis
SUFFIXES = (".csv", ".png", ".svg")
# Colours that colour-blind readers can tell apart, each with a marker of its own.
STYLES = (
    ("#0072B2", "o"),
    ("#6B6B6B", "s"),
    ("#D55E00", "^"),
    ("#009E73", "D"),
    ("#CC79A7", "v"),
    ("#E69F00", "P"),
    ("#56B4E9", "X"),
    ("#000000", "*"),
)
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


def check_chart_name(path: Path, option: str) -> None:
    """Refuse a name that no chart can be written under, so that no run is wasted."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{named(option)} needs a name that ends in .csv, .png or .svg, not {path.name}"
        )
    if is_picture(path):
        require_extra("plot", "a chart", "matplotlib")


def is_picture(path: Path) -> bool:
    return path.suffix.lower() != ".csv"


def write_curve(curve: Curve, path: Path, drafts: Drafts) -> None:
    """Draft the curve as a picture or as a CSV, whichever the path names."""
    if is_picture(path):
        rows = len(curve.panels) // 2
        with chart(path, curve.title, (11, 0.6 + 4 * rows), drafts) as figure:
            for index, panel in enumerate(curve.panels, 1):
                _draw(figure.add_subplot(rows, 2, index), curve, panel)
        return

    columns = list(curve.points[-1])  # a resumed run may measure more than it did at first
    with drafts.of(path) as draft, open_text(draft) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        for point in curve.points:
            writer.writerow([_number(point.get(name)) for name in columns])


@contextmanager
def chart(path: Path, title: str, inches: tuple[float, float], drafts: Drafts) -> Iterator[Any]:
    """A figure to draw on, saved in the format that the path names."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=inches, layout="constrained")
    figure.suptitle(title, fontweight="bold")
    yield figure
    # With a fixed salt and no date, the same run gives the same bytes.
    with drafts.of(path) as draft, draft.open("wb") as file, rc_context({"svg.hashsalt": "qttt"}):
        figure.savefig(file, format=path.suffix.lower()[1:], dpi=110, metadata={"Date": None})


def tidy(axes: Any, along: str) -> None:
    axes.set_xlabel(along)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, frameon=False)


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, int) else f"{value:.6f}"


def _draw(axes: Any, curve: Curve, panel: Panel) -> None:
    from matplotlib.ticker import PercentFormatter, StrMethodFormatter

    along = [next(iter(point.values())) for point in curve.points]
    for (column, label), (colour, marker) in zip(panel.lines.items(), STYLES, strict=False):
        values = [point.get(column) for point in curve.points]
        axes.plot(
            along, values, label=label, color=colour, marker=marker, markersize=3.5, clip_on=False
        )
    if panel.shares:
        axes.set_ylim(0, 1)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        axes.set_ylim(bottom=0)
    if curve.logarithmic:
        axes.set_xscale("log")
    else:
        axes.set_xlim(left=0)
        axes.locator_params(axis="x", nbins=6, integer=True)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_title(panel.title, pad=10)
    tidy(axes, curve.axis)


class TableCurve:
    """Records the curve of a table while it is learned."""

    def __init__(self, memory: Memory, method: Method, settings: Settings) -> None:
        board = memory.graph.board
        self._memory = memory
        self._target = fixed_point(memory.graph, method.aim(board, settings))
        self._episodes = settings["episodes"]
        self._solved = oracle(board)
        # On a big board a measurement takes longer than a batch, so take fewer.
        self._spacing = 1 if board.is_small else 8
        title = f"The {method.name} rule on {board}"
        self.curve = Curve(title, "episodes", logarithmic=True, panels=_table_panels())

    def record(self, played: int) -> None:
        """Measure the table after so many episodes, if a point is due."""
        last = self.curve.points[-1]["episodes"] if self.curve.points else 0
        if played >= min(last * self._spacing, self._episodes):
            with listening(None):
                self.curve.points.append({"episodes": played, **self._measure()})

    def _measure(self) -> Point:
        memory = self._memory
        whole_game = self._solved.graph
        table = table_from_graph(memory.graph, [rounded(values) for values in memory.q], {})
        audit = Audit.of_table(table, self._solved)
        moves = sum(layer.cells.size for layer in whole_game.layers)
        total_error, largest_error = self._errors()
        point = {
            "optimal": 1 - audit.count_wrong() / len(table),
            "tried": 1 - memory.untried() / moves,
            "mean_error": total_error / moves,
            "max_error": largest_error,
        }
        for name, side in SIDES.items():
            even = against_random(whole_game, side, audit.possible(side))
            by_move = against_random(whole_game, side, audit.played(audit.moves(side)))
            point[f"{name}_win"] = even.win
            point[f"{name}_draw"] = even.draw
            point[f"{name}_loss"] = even.loss
            point[f"{name}_win_by_move"] = by_move.win
        return point

    def _errors(self) -> tuple[float, float]:
        """The sum and the largest of the values' distances from the fixed point."""
        total = largest = 0.0
        for depth, layer in enumerate(self._memory.graph.layers):
            errors = np.abs(self._memory.q[depth] - self._target[depth])
            total += float(errors.sum(axis=1) @ layer.copies)
            largest = max(largest, float(errors.max()))
        return total, largest


def _table_panels() -> list[Panel]:
    coverage = {"optimal": "positions played optimally", "tried": "moves tried"}
    errors = {"mean_error": "mean", "max_error": "largest"}
    panels = [
        Panel("Coverage", coverage),
        Panel("Error against the fixed point", errors, shares=False),
    ]
    for side in SIDES:
        results = {f"{side}_win": "wins", f"{side}_draw": "draws", f"{side}_loss": "losses"}
        panels.append(Panel(f"As {side.upper()} against a random opponent", results))
    return panels


def network_point(network: BasePlayer, games: int, winners: list[int]) -> Point:
    """Measure a network's strength. `winners` counts its latest self-play games by who won them."""
    point: Point = {"games": games}
    for name, winner in (("x_wins", X), ("draws", EMPTY), ("o_wins", O)):
        point[name] = winners[winner] / sum(winners)

    # Readers of the CSV count columns, so their order stays as it is.
    with listening(None):
        point |= _strength(network, "random")
        point |= _strength(network, "tactical")
        if network.board.is_small:
            table = network.tabulate()
            point["optimal"] = 1 - Audit.of_table(table).count_wrong() / len(table)
        point |= _strength(network, "counter")
    return point


def _strength(network: BasePlayer, opponent: str) -> Point:
    """The shares of games that the network wins and loses against a built-in player."""
    # A game costs about the square of the board's cells, so boards past 6x6 get fewer.
    affordable = STRENGTH_GAMES * 36**2 // network.board.cells**2 + 10
    games = min(STRENGTH_GAMES, affordable)
    tally = play_match(network.board, network, opponent, games, seed=0).total
    return {
        f"beats_{opponent}": tally.wins / tally.games,
        f"loses_to_{opponent}": tally.losses / tally.games,
    }


def network_curve(network: BasePlayer, points: list[Point]) -> Curve:
    strength = {
        "beats_random": "beats random",
        "beats_tactical": "beats tactical",
        "loses_to_tactical": "loses to tactical",
        "beats_counter": "beats counter",
    }
    if network.board.is_small:
        strength["optimal"] = "positions played optimally"
    self_play = {"x_wins": "X wins", "draws": "draws", "o_wins": "O wins"}
    panels = [Panel("Self-play results in each tenth", self_play), Panel("Strength", strength)]
    title = f"The {network.info['net']} network on {network.board}"
    return Curve(title, "self-play games", False, panels, points)
