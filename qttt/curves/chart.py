"""Curves as files: the numbers as CSV, or a chart."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qttt.checks import named
from qttt.curves.curve import Curve, Panel
from qttt.errors import InputError, require_extra
from qttt.files.safe import Drafts

SUFFIXES = (".csv", ".png", ".svg")
# Colours that colour-blind readers can tell apart, each with a marker of its own.
STYLES = (
    *(("#0072B2", "o"), ("#6B6B6B", "s"), ("#D55E00", "^"), ("#009E73", "D")),
    *(("#CC79A7", "v"), ("#E69F00", "P"), ("#56B4E9", "X"), ("#000000", "*")),
)


def check_chart_name(path: Path, option: str) -> None:
    """Fail before the run, not after it."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{named(option)} needs a name that ends in .csv, .png or .svg, not {path.name}"
        )
    if is_picture(path):
        require_extra("matplotlib", "plot", "a chart")


def is_picture(path: Path) -> bool:
    return path.suffix.lower() != ".csv"


def write_curve(curve: Curve, path: Path, drafts: Drafts) -> None:
    if is_picture(path):
        rows = len(curve.panels) // 2
        with chart(path, curve.title, (11, 0.6 + 4 * rows), drafts) as figure:
            for index, panel in enumerate(curve.panels, 1):
                _draw(figure.add_subplot(rows, 2, index), curve, panel)
        return
    columns = list(curve.points[-1])  # a resumed run may measure more than it did at first
    lines = [columns, *([_number(point.get(name)) for name in columns] for point in curve.points)]
    with drafts.of(path) as draft:
        draft.write_bytes("".join(",".join(line) + "\n" for line in lines).encode())


@contextmanager
def chart(path: Path, title: str, inches: tuple[float, float], drafts: Drafts) -> Iterator[Any]:
    """A figure to draw on, saved in the format that the path names."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=inches, layout="constrained")
    figure.suptitle(title, fontweight="bold")
    yield figure
    # With a fixed salt and no date, the same run gives the same bytes.
    with drafts.of(path) as draft, rc_context({"svg.hashsalt": "qttt"}):
        figure.savefig(draft, format=path.suffix.lower()[1:], dpi=110, metadata={"Date": None})


def tidy(axes: Any, along: str) -> None:
    axes.set_xlabel(along)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, frameon=False)


def _number(value: float | None) -> str:
    return "" if value is None else str(value) if isinstance(value, int) else f"{value:.6f}"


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
