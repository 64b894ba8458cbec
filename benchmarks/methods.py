"""The methods compared on 3x3: exact strength. For episodes, see `qttt compare`.

python benchmarks/methods.py
"""

from statistics import mean

from measure import print_machine

import qttt

SEEDS = range(20)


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


def main() -> None:
    print_machine()
    for method in ("tuned", "stepwise", "classic", "exact"):
        print(f"{method}: {strength(method)}", flush=True)


if __name__ == "__main__":
    main()
