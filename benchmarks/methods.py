"""The methods compared on 3x3: strength and time. For episodes, see `qttt compare`.

python benchmarks/methods.py
"""

from statistics import mean, median
from time import perf_counter

from measure import print_machine

import qttt

SEEDS = range(20)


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
    for method in ("tuned", "stepwise", "classic", "exact"):
        print(f"{method}: {strength(method)}", flush=True)


if __name__ == "__main__":
    main()
