"""Variants of the rule side by side: wrong positions against episodes, over several seeds."""

import csv
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np

from qttt.arrays import Ints
from qttt.curves.chart import STYLES, chart, is_picture, tidy
from qttt.files.safe import Drafts, open_text

COLUMNS = ("variant", "episodes", "seed", "wrong")


@dataclass(frozen=True)
class Comparison:
    variants: list[str]
    ladder: list[int]  # the episodes of each run
    wrong: Ints  # (variants, ladder, seeds)

    def rows(self) -> list[tuple[str, int, int, int]]:
        return [
            (self.variants[variant], self.ladder[rung], seed, int(wrong))
            for (variant, rung, seed), wrong in np.ndenumerate(self.wrong)
        ]


def write_comparison(comparison: Comparison, path: Path, drafts: Drafts) -> None:
    if not is_picture(path):
        with drafts.of(path) as draft, open_text(draft) as file:
            csv.writer(file, lineterminator="\n").writerows([COLUMNS, *comparison.rows()])
        return
    seeds = comparison.wrong.shape[2]
    title = f"Wrong positions on 3x3: the median and range of {seeds} seed{'s' * (seeds > 1)}"
    inches = (8, 5.5 + len(comparison.variants) / 8)
    with chart(path, title, inches, drafts) as figure:
        axes, along = figure.add_subplot(), comparison.ladder
        lines = zip(comparison.variants, comparison.wrong, cycle(STYLES), strict=False)
        for name, wrong, (colour, marker) in lines:
            axes.fill_between(
                along, wrong.min(axis=1), wrong.max(axis=1), color=colour, alpha=0.15, lw=0
            )
            median = np.median(wrong, axis=1)
            axes.plot(
                along, median, label=name, color=colour, marker=marker, markersize=5, clip_on=False
            )
        axes.set_xscale("log")
        axes.set_yscale("symlog", linthresh=1, linscale=0.4)  # logarithmic, with room for 0
        axes.set_ylim(0, max(10, 1.5 * comparison.wrong.max()))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,.0f}")
        axes.set_ylabel("wrong positions, of 4,520")
        tidy(axes, "episodes (each point is a run of its own)")
