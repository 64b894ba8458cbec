"""`qttt compare`."""

from pathlib import Path

import click
import numpy as np

from qttt.api.compare import SEEDS, run_variants
from qttt.arrays import Ints
from qttt.cli.display import aligned, echo, wrote
from qttt.cli.options import PATH, Count, StrictCommand, force_option
from qttt.curves import Comparison
from qttt.errors import counted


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
    out: tuple[Path, ...],
    force: bool,
) -> None:
    """Show how soon variants of the rule learn 3x3.

    A VARIANT is a method and any settings of `qttt generate`, as in tuned:reward=0,alpha=0.9 or
    stepwise:no-symmetry. With none, it shows what each tuning of the rule buys.

    \b
    Example:
      qttt compare
      qttt compare tuned classic stepwise:explore=guided --seeds 3 --out compare.png
    """
    echo(_describe(run_variants(variants, seeds, episodes, list(out), force)))
    if out:
        wrote(list(out))


def _describe(comparison: Comparison) -> str:
    wrong, ladder = comparison.wrong, comparison.ladder
    labels = [f"[{number}]" for number in range(1, len(wrong) + 1)]
    rows = [[f"{n:,}", *map(_entry, wrong[:, rung])] for rung, n in enumerate(ladder)]
    lines = [
        f"Wrong positions of 4,520: the median and range of {counted(wrong.shape[2], 'seed')}.",
        "",
        aligned([["episodes", *labels], *rows]),
        "",
    ]
    for label, name, runs in zip(labels, comparison.variants, wrong, strict=True):
        imperfect = np.flatnonzero(runs.any(axis=1))
        rung = imperfect[-1] + 1 if len(imperfect) else 0
        verdict = f"not perfect on every seed at {ladder[-1]:,}"
        if rung < len(ladder):
            verdict = f"perfect on every seed from {ladder[rung]:,} episodes"
        lines.append(f"{label} {name}: {verdict}")
    return "\n".join(lines)


def _entry(wrong: Ints) -> str:
    median, low, high = f"{np.median(wrong):,.1f}".removesuffix(".0"), wrong.min(), wrong.max()
    return median if low == high else f"{median} ({low:,}-{high:,})"
