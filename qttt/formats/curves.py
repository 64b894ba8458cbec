"""`--curve FILE`: a learning curve as numbers or as a chart."""

from pathlib import Path
from typing import Any

from qttt.errors import InputError, require_extra
from qttt.formats.safe import check_writable, replacing, same_place
from qttt.judge.curve import Curve, Panel

SUFFIXES = (".csv", ".png", ".svg")
# Colours that colour-blind readers can tell apart, each with a marker of its own.
STYLES = (("#0072B2", "o"), ("#6B6B6B", "s"), ("#D55E00", "^"), ("#009E73", "D"))


def check_curve_path(path: Path, outputs: list[Path]) -> None:
    """Fail before the run, not after it. `outputs` are the run's other files."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"--curve needs a name that ends in .csv, .png or .svg, not {path.name}")
    if any(same_place(path, output) for output in outputs):
        raise InputError(f"--curve would overwrite {path}, which this run also writes")
    if path.suffix.lower() != ".csv":
        require_extra("matplotlib", "plot", "a chart")
    check_writable([path])


def write_curve(curve: Curve, path: Path) -> None:
    with replacing([path]) as (draft,):
        if path.suffix.lower() == ".csv":
            rows = [",".join(map(_number, point.values())) for point in curve.points]
            draft.write_bytes("\n".join([",".join(curve.points[0]), *rows, ""]).encode())
        else:
            _chart(curve, draft, path.suffix.lower()[1:])


def _number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.6f}"


def _chart(curve: Curve, draft: Path, kind: str) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = len(curve.panels) // 2
    figure = Figure(figsize=(11, 0.6 + 4 * rows), layout="constrained")
    figure.suptitle(curve.title, fontweight="bold")
    for index, panel in enumerate(curve.panels, 1):
        _draw(figure.add_subplot(rows, 2, index), curve, panel)
    with rc_context({"svg.hashsalt": "qttt"}):  # with no date: the same run, the same bytes
        figure.savefig(draft, format=kind, dpi=110, metadata={"Date": None})


def _draw(axes: Any, curve: Curve, panel: Panel) -> None:
    from matplotlib.ticker import PercentFormatter, StrMethodFormatter

    along = [next(iter(point.values())) for point in curve.points]
    for (column, label), (colour, marker) in zip(panel.lines.items(), STYLES, strict=False):
        values = [point[column] for point in curve.points]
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
    axes.set_xlabel(curve.axis)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, frameon=False)
