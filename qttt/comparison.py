"""The results of `compare`, as a CSV and as a chart."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from qttt.arrays import Bools, Floats
from qttt.curves import STYLES, chart, is_picture, tidy
from qttt.errors import counted
from qttt.files.safe import Drafts, open_text
from qttt.game.board import SIDES

RESULTS = ("wrong", "x_win", "x_draw", "x_loss", "o_win", "o_draw", "o_loss")  # of one run
MEASURES = {
    "wrong": "Wrong positions",
    "win": "Wins against random play",
    "loss": "Losses against random play",
}
MOST_LINES = len(STYLES)  # that can be told apart in one panel
FEW_COUNTS = 4  # of episodes, which are shown where there is no room for all
EPISODES = "episodes (each point is a run of its own)"


@dataclass(frozen=True)
class Comparison:
    variants: list[str]
    ladder: list[int]  # the episodes of each run
    results: Floats  # (variants, ladder, seeds, RESULTS)
    measure: str  # which the table and the chart show
    # For a sweep: each setting that varies, and its value in each variant, or None for the default.
    swept: dict[str, list[Any]]

    @property
    def columns(self) -> list[str]:
        """The CSV's header. The swept settings come last, so that no other column moves."""
        return ["variant", "episodes", "seed", *RESULTS, *self.swept]

    def rows(self) -> Iterator[list[Any]]:
        """Yield a row of the CSV for each run."""
        for variant, rung, seed in np.ndindex(self.results.shape[:3]):
            wrong, *rates = self.results[variant, rung, seed].tolist()
            settings = [values[variant] for values in self.swept.values()]
            yield [self.variants[variant], self.ladder[rung], seed, int(wrong), *rates, *settings]

    @property
    def seeds(self) -> str:
        return counted(self.results.shape[2], "seed")

    @property
    def title(self) -> str:
        return f"{MEASURES[self.measure]} on 3x3: the median and range of {self.seeds}"

    @property
    def panels(self) -> dict[str, Floats]:
        """The measure, (variants, ladder, seeds), under a heading for each side that it has."""
        if self.measure == "wrong":
            return {"wrong positions, of 4,520": self.results[..., 0]}
        columns = {side: RESULTS.index(f"{side}_{self.measure}") for side in SIDES}
        return {f"as {side.upper()}": self.results[..., at] for side, at in columns.items()}

    @property
    def few_rungs(self) -> list[int]:
        """A few places in the ladder, evenly spread from its first to its last."""
        count = min(FEW_COUNTS, len(self.ladder))
        return [round(place) for place in np.linspace(0, len(self.ladder) - 1, count)]

    def variants_by_value(self, setting: str) -> dict[str, Bools]:
        """For each value of a swept setting, (variants,): those that have it. Numbers ascend."""
        values = self.swept[setting]
        numbers = sorted({value for value in values if isinstance(value, float)})
        others = [value for value in values if not isinstance(value, float)]
        labels = np.array([label_of(value) for value in values])
        return {label: labels == label for label in map(label_of, numbers + others)}


def label_of(value: object) -> str:
    """A setting's value for people."""
    if value is None:
        return "default"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return str(value)


def write_comparison(comparison: Comparison, path: Path, drafts: Drafts) -> None:
    """Draft the comparison as a picture or as a CSV, whichever the path names."""
    if not is_picture(path):
        with drafts.of(path) as draft, open_text(draft) as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(comparison.columns)
            writer.writerows(comparison.rows())
    elif comparison.swept:
        _chart_of_a_sweep(comparison, path, drafts)
    else:
        _chart_of_variants(comparison, path, drafts)


def _chart_of_variants(comparison: Comparison, path: Path, drafts: Drafts) -> None:
    """Draft a chart with a line for each variant."""
    panels = comparison.panels
    inches = (8, 3 + 2.5 * len(panels) + len(comparison.variants) / 8)
    with chart(path, comparison.title, inches, drafts) as figure:
        for index, (heading, values) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(len(panels), 1, index)
            lines = dict(zip(comparison.variants, map(list, values), strict=True))
            _draw_by_episodes(axes, comparison.ladder, lines, has_bands=True)
            _scale_the_measure(axes, comparison.measure, values)
            axes.set_ylabel(heading)
            axes.get_legend().set_visible(index == len(panels))


def _chart_of_a_sweep(comparison: Comparison, path: Path, drafts: Drafts) -> None:
    """Draft a chart with a panel for each setting that varies, and a row for each side."""
    panels = comparison.panels
    settings = list(comparison.swept)
    inches = (max(8, 4.4 * len(settings)), 0.8 + 4.4 * len(panels))
    with chart(path, _title_of_a_sweep(comparison), inches, drafts) as figure:
        grid = figure.subplots(len(panels), len(settings), sharey="row", squeeze=False)
        for row, (heading, values) in zip(grid, panels.items(), strict=True):
            for axes, setting in zip(row, settings, strict=True):
                _draw_setting(axes, comparison, setting, values)
            _scale_the_measure(row[0], comparison.measure, values)
            row[0].set_ylabel(heading)


def _title_of_a_sweep(comparison: Comparison) -> str:
    title = f"{MEASURES[comparison.measure]} on 3x3"
    if len(comparison.ladder) == 1:
        title += f" after {counted(comparison.ladder[0], 'episode')}"
    if len(comparison.swept) == 1:
        return f"{title}\nThe median and range of {comparison.seeds}"
    return f"{title}\nThe median over {comparison.seeds} and the settings that a line does not name"


def _draw_setting(axes: Any, comparison: Comparison, setting: str, values: Floats) -> None:
    """Draw how the measure, (variants, ladder, seeds), depends on one setting."""
    groups = comparison.variants_by_value(setting)
    has_bands = len(comparison.swept) == 1  # otherwise they would cover one another
    if len(comparison.ladder) > 1 and len(groups) <= MOST_LINES:
        lines = {}
        for label, variants in groups.items():
            lines[f"{setting} = {label}"] = list(values[variants].swapaxes(0, 1))
        _draw_by_episodes(axes, comparison.ladder, lines, has_bands)
        return

    lines = {}
    for name, runs in _split_for_lines(comparison, setting, values).items():
        lines[name] = [runs[variants] for variants in groups.values()]
    places = list(range(len(groups)))
    _draw_lines(axes, places, lines, has_bands)
    step = 1 + len(groups) // 12  # more labels would touch
    axes.set_xticks(places[::step], list(groups)[::step])
    tidy(axes, setting)
    axes.get_legend().set_visible(len(lines) > 1)


def _split_for_lines(comparison: Comparison, setting: str, values: Floats) -> dict[str, Floats]:
    """With `setting` on the x axis, the runs of each line, (variants, seeds), and NaN elsewhere.

    There is a line for each of a few counts of episodes. With one count, there is a line for each
    value of the only other setting, if they are few. Otherwise there is a single line.
    """
    if len(comparison.ladder) > 1:
        rungs = comparison.few_rungs
        return {counted(comparison.ladder[rung], "episode"): values[:, rung] for rung in rungs}

    runs = values[:, 0]
    others = [each for each in comparison.swept if each != setting]
    groups = comparison.variants_by_value(others[0]) if len(others) == 1 else {}
    if not 0 < len(groups) <= MOST_LINES:
        return {"all runs": runs}
    return {
        f"{others[0]} = {label}": np.where(variants[:, None], runs, np.nan)
        for label, variants in groups.items()
    }


def _draw_by_episodes(
    axes: Any, ladder: list[int], lines: dict[str, list[Floats]], has_bands: bool
) -> None:
    _draw_lines(axes, ladder, lines, has_bands)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    tidy(axes, EPISODES)


def _draw_lines(
    axes: Any, along: list[int], lines: dict[str, list[Floats]], has_bands: bool
) -> None:
    """Draw each line through the medians of its points' runs, with a band for their range."""
    for (label, points), (colour, marker) in zip(lines.items(), STYLES, strict=False):
        low, median, high = np.array([_spread(runs) for runs in points]).T
        if has_bands:
            axes.fill_between(along, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.plot(
            along, median, label=label, color=colour, marker=marker, markersize=5, clip_on=False
        )


def _spread(runs: Floats) -> tuple[float, float, float]:
    """The least, the median and the greatest of the runs that are not NaN."""
    runs = runs[~np.isnan(runs)]
    if not len(runs):
        return np.nan, np.nan, np.nan
    return float(runs.min()), float(np.median(runs)), float(runs.max())


def _scale_the_measure(axes: Any, measure: str, values: Floats) -> None:
    if measure != "wrong":
        low, high = axes.get_ylim()
        axes.set_ylim(max(low, 0), min(high, 1))
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
        return
    if values.max() > 10 * max(values.min(), 1):  # within a factor of ten, a plain scale shows more
        axes.set_yscale("symlog", linthresh=1, linscale=0.4)  # logarithmic, with room for 0
        axes.set_ylim(0.7 * values.min(), 1.5 * values.max())
    else:
        axes.set_ylim(0, max(10, 1.1 * values.max()))
    axes.yaxis.set_major_formatter("{x:,.0f}")
