"""The methods compared on 3x3: episodes to a perfect table, strength and time.

python benchmarks/methods.py
"""

from functools import cache
from statistics import mean, median
from time import perf_counter
from typing import Any

from measure import print_machine

import qttt

SEEDS = range(20)
LADDER = [round(step * 10**power) for power in range(3, 7) for step in (1, 1.5, 2, 3, 5, 7)]


def episodes_needed(**settings: Any) -> str:
    """The schedules depend on N, so each N is a run of its own."""

    @cache
    def perfect(n: int) -> int:
        return sum(qttt.verify(qttt.generate(n, seed=seed, **settings)).perfect for seed in SEEDS)

    half, every = (
        next((f"{n:,}" for n in LADDER if perfect(n) >= needed), f"over {LADDER[-1]:,}")
        for needed in (len(SEEDS) / 2, len(SEEDS))
    )
    return f"half of the seeds: {half}; all: {every}"


def strength(method: str) -> str:
    reports, times = [], []
    for seed in SEEDS:
        started = perf_counter()
        table = qttt.generate(method=method, seed=None if method == "exact" else seed)
        times.append(perf_counter() - started)
        reports.append(qttt.verify(table))
    wrong = [report.wrong for report in reports]
    text = f"{1000 * median(times):.0f} ms; wrong {min(wrong)} to {max(wrong)}"
    for name in "xo":
        sides = [getattr(report, name) for report in reports]
        wins = [side.win for side in sides]
        text += (
            f"\n  {name.upper()} wins {mean(wins):.2%} (worst {min(wins):.2%}), "
            f"loses {mean(side.loss for side in sides):.2%}, "
            f"unbeatable on {sum(side.unbeatable for side in sides)} of {len(sides)} seeds"
        )
    return text


def main() -> None:
    print_machine()
    for method in ("tuned", "classic", "exact"):
        print(f"{method}: {strength(method)}", flush=True)
    print("\nEpisodes needed for a perfect table")
    runs: list[dict[str, Any]] = [{"method": "tuned"}, {"epsilon": 0.5}, {"method": "classic"}]
    for settings in runs:
        for symmetry in (True, False):
            needed = episodes_needed(symmetry=symmetry, **settings)
            print(f"{settings}, symmetry={symmetry}: {needed}", flush=True)


if __name__ == "__main__":
    main()
