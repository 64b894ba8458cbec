"""`qttt compare`."""

from pathlib import Path

import click
import numpy as np

from qttt.api.compare import SEEDS, run_variants
from qttt.arrays import Floats
from qttt.cli.display import aligned, echo, wrote
from qttt.cli.options import PATH, Count, StrictCommand, force_option
from qttt.curves import MEASURES, Comparison

SIDE_BY_SIDE = 4  # variants, which fit in 100 columns


@click.command(cls=StrictCommand)
@click.argument("variants", nargs=-1, metavar="[VARIANT]...")
@click.option("--seeds", type=Count(), help=f"Run seeds 0 to N - 1.  [default: {SEEDS}]")
@click.option(
    "--episodes",
    type=Count(),
    multiple=True,
    help="A length of run; repeat it for more.  [default: 100, 200, 500, ... 100,000]",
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
    help="Also write .csv, .png or .svg; repeat it for more.",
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
    stepwise:no-symmetry. A setting with several values is swept. With no variant, it shows what
    each tuning of the rule buys.

    \b
    Example:
      qttt compare
      qttt compare tuned classic stepwise:explore=guided --seeds 3 --out compare.png
      qttt compare classic:alpha=0.1/0.5,epsilon=0.1/1..0.05 --measure win
    """
    echo(_describe(run_variants(variants, seeds, episodes, measure, list(out), force)))
    if out:
        wrote(list(out))


def _describe(comparison: Comparison) -> str:
    labels = [f"[{number}]" for number in range(1, len(comparison.variants) + 1)]
    parts = [f"{comparison.title}."]
    for heading, values in comparison.panels.items():
        parts.append(f"{heading[0].upper()}{heading[1:]}:")
        for start in range(0, len(labels), SIDE_BY_SIDE):
            some = slice(start, start + SIDE_BY_SIDE)
            rows = [
                [f"{n:,}", *(_entry(seeds, comparison.measure) for seeds in values[some, rung])]
                for rung, n in enumerate(comparison.ladder)
            ]
            parts.append(aligned([["episodes", *labels[some]], *rows]))
    variants = zip(labels, comparison.variants, comparison.results[..., 0], strict=True)
    key = (f"{at} {name}: {_verdict(wrong, comparison.ladder)}" for at, name, wrong in variants)
    return "\n\n".join([*parts, "\n".join(key)])


def _verdict(wrong: Floats, ladder: list[int]) -> str:
    imperfect = np.flatnonzero(wrong.any(axis=1))
    rung = imperfect[-1] + 1 if len(imperfect) else 0
    if rung == len(ladder):
        return f"not perfect on every seed at {ladder[-1]:,}"
    return f"perfect on every seed from {ladder[rung]:,} episodes"


def _entry(seeds: Floats, measure: str) -> str:
    median, low, high = (
        f"{value:,.1f}".removesuffix(".0") if measure == "wrong" else f"{value:.2%}"
        for value in (np.median(seeds), seeds.min(), seeds.max())
    )
    return median if low == high else f"{median} ({low.rstrip('%')}-{high.rstrip('%')})"
