"""`qttt compare`."""

from pathlib import Path

import click
import numpy as np

from qttt.api.compare import SEEDS, run_variants
from qttt.arrays import Floats
from qttt.cli.display import echo, wrote
from qttt.cli.options import PATH, Count, StrictCommand, force_option
from qttt.comparison import MEASURES, Comparison, label_of
from qttt.errors import aligned, capital, counted

SIDE_BY_SIDE = 4  # variants, which fit in 100 columns


@click.command(cls=StrictCommand)
@click.argument("variants", nargs=-1, metavar="[VARIANT]...")
@click.option("--seeds", type=Count(), help=f"Run seeds 0 to N - 1.  [default: {SEEDS}]")
@click.option(
    "--episodes",
    type=Count(),
    multiple=True,
    help="The episodes of a run. Repeat it for more.  [default: 100, 200, 500, ... 100,000]",
)
@click.option(
    "--measure",
    type=click.Choice(list(MEASURES)),
    default="wrong",
    help="Show wrong positions, or wins or losses against random play.  [default: wrong]",
)
@click.option(
    "--out",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Also write a .csv, .png or .svg file. Repeat it for more than one.",
)
@force_option
def compare(
    variants: tuple[str, ...],
    seeds: int | None,
    episodes: tuple[int, ...],
    measure: str,
    out: tuple[Path, ...],
    force: bool,
) -> None:
    """Show how soon variants of the rule learn 3x3.

    A VARIANT is a method and any settings of `qttt generate`, as in tuned:reward=0,alpha=0.9 or
    stepwise:no-symmetry. A setting with several values, as in alpha=0.1/0.5, makes a sweep, which
    is shown as a ranked table. With no variant, it switches off each tuning of the rule in turn.

    \b
    Example:
      qttt compare
      qttt compare tuned classic stepwise:explore=guided --seeds 3 --out compare.png
      qttt compare classic:alpha=0.1/0.5,epsilon=0.1/1..0.05 --measure win
    """
    comparison = run_variants(variants, seeds, episodes, measure, list(out), force)
    echo(_as_a_sweep(comparison) if comparison.swept else _side_by_side(comparison))
    if out:
        wrote(list(out))


def _side_by_side(comparison: Comparison) -> str:
    """Tables with a column for each variant, and then a key to the variants."""
    labels = [f"[{number}]" for number in range(1, len(comparison.variants) + 1)]
    parts = [f"{comparison.title}."]
    for heading, values in comparison.panels.items():
        parts.append(f"{capital(heading)}:")
        for start in range(0, len(labels), SIDE_BY_SIDE):
            some = slice(start, start + SIDE_BY_SIDE)
            rows = [["episodes", *labels[some]]]
            for rung, episodes in enumerate(comparison.ladder):
                entries = [_entry(seeds, comparison.measure) for seeds in values[some, rung]]
                rows.append([f"{episodes:,}", *entries])
            parts.append(aligned(rows))

    key = []
    for variant, name in enumerate(comparison.variants):
        episodes = _perfect_from(comparison, variant)
        verdict = f"perfect on every seed from {episodes:,} episodes"
        if not episodes:
            verdict = f"not perfect on every seed at {comparison.ladder[-1]:,}"
        key.append(f"{labels[variant]} {name}: {verdict}")
    return "\n\n".join([*parts, "\n".join(key)])


def _as_a_sweep(comparison: Comparison) -> str:
    """Ranked tables, with a row for each variant and a column for each setting that varies."""
    longest = counted(comparison.ladder[-1], "episode")
    parts = [f"{comparison.title}, ranked after {longest}."]
    if len(comparison.ladder) > 1:
        parts[0] += "\nThe columns count episodes. Shorter runs show only their median."
    for heading, values in comparison.panels.items():
        parts += [f"{capital(heading)}:", aligned(_ranked_rows(comparison, values))]
    return "\n\n".join(parts)


def _ranked_rows(comparison: Comparison, values: Floats) -> list[list[str]]:
    """The header and the rows for one measure, (variants, ladder, seeds), from the best down."""
    measure = comparison.measure
    medians = np.median(values, axis=2)
    costs = -medians if measure == "win" else medians
    # The longest run counts first, and the shorter ones settle its ties.
    keys = [tuple(cost[::-1]) for cost in costs]
    ranked = sorted(range(len(keys)), key=lambda variant: keys[variant])
    *shorter, last = comparison.few_rungs
    perfect_from = [_perfect_from(comparison, variant) for variant in range(len(keys))]

    header = ["rank", *comparison.swept]
    header += [f"{comparison.ladder[rung]:,}" for rung in [*shorter, last]]
    rows = [[*header, "perfect from" if any(perfect_from) else ""]]
    for variant in ranked:
        rank = 1 + sum(key < keys[variant] for key in keys)
        row = [str(rank), *(label_of(each[variant]) for each in comparison.swept.values())]
        row += [_number(medians[variant, rung], measure) for rung in shorter]
        row.append(_entry(values[variant, last], measure))
        row.append(f"{perfect_from[variant]:,}" if perfect_from[variant] else "")
        rows.append(row)
    return rows


def _perfect_from(comparison: Comparison, variant: int) -> int:
    """The episodes from which every run of the variant is perfect, or 0 if the longest is not."""
    wrong = comparison.results[variant, :, :, 0]  # (ladder, seeds)
    episodes = 0
    for rung in reversed(range(len(wrong))):
        if wrong[rung].any():
            break
        episodes = comparison.ladder[rung]
    return episodes


def _entry(seeds: Floats, measure: str) -> str:
    """The median of the seeds, and their range if they differ."""
    median = _number(float(np.median(seeds)), measure)
    low = _number(seeds.min(), measure).rstrip("%")
    high = _number(seeds.max(), measure).rstrip("%")
    return median if low == high else f"{median} ({low}-{high})"


def _number(value: float, measure: str) -> str:
    return f"{value:,.1f}".removesuffix(".0") if measure == "wrong" else f"{value:.2%}"
