"""The self-play networks, each trained on one thread through the real command.

    python benchmarks/networks.py 3x3         # mlp and q on five seeds: 5 minutes
    python benchmarks/networks.py five        # the network that comes with qttt
    python benchmarks/networks.py 15x15-5 0   # q with seed 0; so too 8x8-5, 6x6-5 and 6x6-4
    python benchmarks/networks.py conv        # conv on 6x6 with five in a row

The networks are kept in the folder named last, if there is one, and are not trained again.
"""

import json
import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measure import print_machine, qttt, run

from qttt import moves, open_source
from qttt.game.board import other, sides_to_move
from qttt.game.rollout import play_games
from qttt.game.state import to_states
from qttt.judge.match import BUILT_IN

SAMPLES = 2_000
# For each board, the minutes of training and the positions searched for each move.
PLANS = {"15x15-5": (7, 300), "8x8-5": (4, 300), "6x6-5": (10, 0), "6x6-4": (2, 800)}


def small(folder: str) -> None:
    for seed in range(5):
        seconds = {}
        for net in ("mlp", "q"):
            name = f"{net}-{seed}.pt"
            seconds[net] = run(
                qttt(f"train --net {net} --seed {seed} --out {name}"), folder
            ).seconds
            report = json.loads(run(qttt(f"verify {name} --json"), folder, ok=(0, 1)).output)
            print(
                f"{net} seed {seed}: {seconds[net]:.1f} s, "
                f"{seconds[net] / seconds['mlp']:.1f} x mlp, "
                f"optimal in {1 - report['wrong'] / report['positions']:.2%}, unbeatable as X: "
                f"{report['x']['unbeatable']}, as O: {report['o']['unbeatable']}",
                flush=True,
            )


def big(folder: str, plan: str, seed: int, net: str = "q") -> None:
    (board, win), (minutes, search) = plan.split("-"), PLANS[plan]
    name = f"{net}-{plan}-{seed}.pt"
    if not Path(folder, name).exists():
        options = f"--net {net} --board {board} --win {win} --minutes {minutes} --seed {seed}"
        cost = run(qttt(f"train {options} --out {name} --curve {name}.csv"), folder)
        print(f"{cost.output.splitlines()[1]} Peak memory {cost.mebibytes:.0f} MiB.")
        losses = pd.read_csv(Path(folder, f"{name}.csv")).loses_to_tactical
        print(f"  the worst tenth after the second loses {losses[2:].max():.1%} to tactical")
    strength(folder, name, search)


def strength(folder: str, name: str, search: int) -> None:
    for opponent in ("random", "tactical", "counter"):
        match(folder, f"{name} {opponent}")
    if search:
        match(folder, f"{name} counter --search {search} --games 20")
    tactics(Path(folder, name) if name.endswith(".pt") else name)


def match(folder: str, arguments: str) -> None:
    total = json.loads(run(qttt(f"match {arguments} --json"), folder).output)["total"]
    results = ", ".join(f"{total[key]} {key}" for key in ("wins", "draws", "losses", "distinct"))
    print(f"  {arguments}: {results}", flush=True)


def tactics(source: Path | str) -> None:
    """How often the network takes a win, and blocks a single threat, in random games' positions."""
    network, rng = open_source(source), np.random.default_rng(0)
    board = network.board
    anywhere = BUILT_IN["random"](board, rng)
    marks, _ = play_games(board, anywhere, anywhere, np.zeros(SAMPLES, dtype=int), rng).positions()
    marks = rng.permutation(marks[board.in_play(marks)])
    sides = sides_to_move(marks)
    wins, threats = board.winning_moves(marks, sides), board.winning_moves(marks, other(sides))
    for name, applies, right in (
        ("takes a win", wins.any(axis=1), wins),
        ("blocks a single threat", ~wins.any(axis=1) & (threats.sum(axis=1) == 1), threats),
    ):
        rows = np.flatnonzero(applies)[:SAMPLES]
        share = right[rows, np.array(moves(network, to_states(marks[rows]))) - 1].mean()
        print(f"  {name} in {share:.2%} of {len(rows):,} positions", flush=True)


def main() -> None:
    part, *rest = sys.argv[1:] or [""]
    seed = int(rest.pop(0)) if part in PLANS and rest else 0
    parts = {
        "3x3": small,
        "five": partial(strength, name="five", search=600),
        "conv": lambda folder: big(folder, "6x6-5", 0, "conv"),
    }
    parts |= {plan: partial(big, plan=plan, seed=seed) for plan in PLANS}
    if part not in parts:
        raise SystemExit(__doc__)
    os.environ["OMP_NUM_THREADS"] = "1"
    print_machine()
    with TemporaryDirectory() as scratch:
        parts[part](rest[0] if rest else scratch)


if __name__ == "__main__":
    main()
