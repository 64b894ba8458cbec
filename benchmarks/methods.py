"""The methods compared on 3x3: exact strength, and the episodes that a perfect table takes.

python benchmarks/methods.py
"""

from statistics import mean

from measure import print_machine

import qttt

SEEDS = range(20)
FRESH_SEEDS = range(1_000, 1_200)  # no default was chosen with these
# Each variant's settings, and the lengths of run to try.
VARIANTS = {
    "stepwise:explore=guided": ({"method": "stepwise", "explore": "guided"}, (2_000, 2_500)),
    "tuned": ({}, (10_000, 20_000)),
    "tuned:epsilon=0.5": ({"epsilon": 0.5}, (50_000, 100_000)),
    "tuned:no-symmetry": ({"symmetry": False}, (100_000,)),
    "classic": ({"method": "classic"}, (100_000,)),
}


def strength(method: str) -> str:
    reports = []
    for seed in SEEDS:
        table = qttt.generate(method=method, seed=None if method == "exact" else seed)
        reports.append(qttt.verify(table))
    wrong = [report.wrong for report in reports]
    text = f"wrong {min(wrong)} to {max(wrong)}"
    for name in "xo":
        sides = [getattr(report, name) for report in reports]
        wins = [side.win for side in sides]
        text += (
            f"\n  {name.upper()} wins {mean(wins):.2%} (worst {min(wins):.2%}), "
            f"loses {mean(side.loss for side in sides):.2%}, "
            f"unbeatable on {sum(side.unbeatable for side in sides)} of {len(sides)} seeds"
        )
    return text


def perfect_seeds(episodes: int, settings: dict[str, object]) -> int:
    tables = (qttt.generate(episodes, seed=seed, **settings) for seed in FRESH_SEEDS)
    return sum(qttt.verify(table).perfect for table in tables)


def main() -> None:
    print_machine()
    for method in ("tuned", "stepwise", "classic", "exact"):
        print(f"{method}: {strength(method)}", flush=True)
    for name, (settings, lengths) in VARIANTS.items():
        for episodes in lengths:
            count = perfect_seeds(episodes, settings)
            print(f"{name}, {episodes:,} episodes: perfect on {count} of {len(FRESH_SEEDS)} seeds")


if __name__ == "__main__":
    main()
