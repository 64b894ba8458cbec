"""The self-play networks, each trained on one thread through the real command.

    python benchmarks/networks.py 3x3     # mlp and q on five seeds: 5 minutes
    python benchmarks/networks.py 6x6     # conv and q for 10 minutes each
    python benchmarks/networks.py 8x8     # q for 20 minutes

The networks are kept in the folder given after the board, if there is one.
"""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import print_machine, qttt, run
from qttt.player import best_moves

from qttt import open_source
from qttt.game.board import other, sides_to_move
from qttt.game.rollout import play_games
from qttt.judge.opponents import BUILT_IN

SAMPLES = 2_000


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


def five_in_a_row(folder: str, board: str, nets: list[str], minutes: int) -> None:
    for net in nets:
        arguments = f"--net {net} --board {board} --win 5 --minutes {minutes} --out {net}.pt"
        cost = run(qttt(f"train {arguments}"), folder)
        print(f"{cost.output.splitlines()[1]} Peak memory {cost.mebibytes:.0f} MiB.")
        for opponent in ("random", "tactical"):
            match(folder, f"{net}.pt", opponent)
        tactics(Path(folder, f"{net}.pt"))
    if len(nets) == 2:
        match(folder, *(f"{net}.pt" for net in reversed(nets)))


def match(folder: str, first: str, second: str) -> None:
    total = json.loads(run(qttt(f"match {first} {second} --json"), folder).output)["total"]
    results = ", ".join(f"{total[key]} {key}" for key in ("wins", "draws", "losses", "distinct"))
    print(f"  {first} against {second}: {results}", flush=True)


def tactics(path: Path) -> None:
    """How often the network takes a win, and blocks a single threat, in random games' positions."""
    network, rng = open_source(path), np.random.default_rng(0)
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
        share = right[rows, best_moves(network, marks[rows])[2]].mean()
        print(f"  {name} in {share:.2%} of {len(rows):,} positions", flush=True)


def main() -> None:
    board, *kept = sys.argv[1:] or [""]
    if board not in ("3x3", "6x6", "8x8"):
        raise SystemExit(__doc__)
    os.environ["OMP_NUM_THREADS"] = "1"
    print_machine()
    with TemporaryDirectory() as scratch:
        folder = kept[0] if kept else scratch
        if board == "3x3":
            small(folder)
        elif board == "6x6":
            five_in_a_row(folder, board, ["conv", "q"], minutes=10)
        else:
            five_in_a_row(folder, board, ["q"], minutes=20)


if __name__ == "__main__":
    main()
