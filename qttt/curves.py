"""Measuring learning, and drawing it. Taking a measurement never changes what is learned."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np

from qttt.arrays import Floats
from qttt.checks import named
from qttt.errors import InputError, counted, require_extra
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
RESULTS = ("wrong", "x_win", "x_draw", "x_loss", "o_win", "o_draw", "o_loss")  # of a compared run
COLUMNS = ("variant", "episodes", "seed", *RESULTS)
MEASURES = {
    "wrong": "Wrong positions",
    "win": "Wins against random play",
    "loss": "Losses against random play",
}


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
        require_extra("matplotlib", "plot", "a chart")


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


@dataclass(frozen=True)
class Comparison:
    variants: list[str]
    ladder: list[int]  # the episodes of each run
    results: Floats  # (variants, ladder, seeds, RESULTS)
    measure: str  # which the table and the chart show

    def rows(self) -> Iterator[list[Any]]:
        for variant, rung, seed in np.ndindex(self.results.shape[:3]):
            wrong, *rates = self.results[variant, rung, seed].tolist()
            yield [self.variants[variant], self.ladder[rung], seed, int(wrong), *rates]

    @property
    def title(self) -> str:
        seeds = counted(self.results.shape[2], "seed")
        return f"{MEASURES[self.measure]} on 3x3: the median and range of {seeds}"

    @property
    def panels(self) -> dict[str, Floats]:
        """The measure, (variants, ladder, seeds), under a heading for each side that it has."""
        if self.measure == "wrong":
            return {"wrong positions, of 4,520": self.results[..., 0]}
        columns = {side: RESULTS.index(f"{side}_{self.measure}") for side in SIDES}
        return {f"as {side.upper()}": self.results[..., at] for side, at in columns.items()}


def write_comparison(comparison: Comparison, path: Path, drafts: Drafts) -> None:
    if not is_picture(path):
        with drafts.of(path) as draft, open_text(draft) as file:
            csv.writer(file, lineterminator="\n").writerows([COLUMNS, *comparison.rows()])
        return
    panels = comparison.panels
    inches = (8, 3 + 2.5 * len(panels) + len(comparison.variants) / 8)
    with chart(path, comparison.title, inches, drafts) as figure:
        for index, (heading, values) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(len(panels), 1, index)
            _draw_variants(axes, comparison, values)
            axes.set_ylabel(heading)
            tidy(axes, "episodes (each point is a run of its own)")
            axes.get_legend().set_visible(index == len(panels))


def _draw_variants(axes: Any, comparison: Comparison, values: Floats) -> None:
    along, styles = comparison.ladder, cycle(product(("-", "--", ":", "-."), STYLES))
    for name, runs, (line, (colour, marker)) in zip(
        comparison.variants, values, styles, strict=False
    ):
        axes.fill_between(along, runs.min(axis=1), runs.max(axis=1), color=colour, alpha=0.15, lw=0)
        look = {"color": colour, "marker": marker, "linestyle": line, "markersize": 5}
        axes.plot(along, np.median(runs, axis=1), label=name, clip_on=False, **look)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    if comparison.measure == "wrong":
        axes.set_yscale("symlog", linthresh=1, linscale=0.4)  # logarithmic, with room for 0
        axes.set_ylim(0, max(10, 1.5 * values.max()))
        axes.yaxis.set_major_formatter("{x:,.0f}")
    else:
        low, high = axes.get_ylim()
        axes.set_ylim(max(low, 0), min(high, 1))
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
