"""`five`, as people meet it.

python benchmarks/five.py speed    # one move against the import, and the search
python benchmarks/five.py levels   # each level of `play` against `counter`
python benchmarks/five.py engine   # late moves with every core busy, and the peak of memory
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from measure import QTTT, medians, print_machine, print_ratio, run

import qttt
from qttt.game.board import O, X
from qttt.game.levels import LEVELS, odds_of_moves
from qttt.game.rollout import Mover, play_games
from qttt.judge.match import BUILT_IN

SEARCHED = 10_000  # positions
GAMES = 300  # from each side
TURN = 0.2  # seconds


def speed(folder: str, source: str) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    move = ["move", "--moves", "h8 i9 h9", "--from", source, "--search"]
    commands = {
        "import": [sys.executable, "-c", "import numpy, pandas, click"],
        "move": [*QTTT, *move, "0"],
        "search": [*QTTT, *move, str(SEARCHED)],
    }
    costs = medians(commands, folder, repeats=5)
    print_ratio("one move", costs["move"], costs["import"], "the import")
    rate = SEARCHED / (costs["search"].seconds - costs["move"].seconds)
    print(f"{rate:,.0f} positions a second")


def at_level(network: qttt.Player, level: str, rng: np.random.Generator) -> Mover:
    """Plays as `qttt play` does with no search."""
    board = network.board

    def move(marks: np.ndarray) -> np.ndarray:
        if not marks.any():
            return np.full(len(marks), board.centre)
        rows = zip(marks, network.score(marks), strict=True)
        return np.array(
            [rng.choice(board.cells, p=odds_of_moves(board, *row, level)) for row in rows]
        )

    return move


def levels(_: str, source: str) -> None:
    network, rng = qttt.open_source(source), np.random.default_rng(2)
    counter, no_openings = BUILT_IN["counter"](network.board, rng), np.zeros(GAMES, dtype=int)
    for level in LEVELS:
        own = at_level(network, level, rng)
        wins = [
            (play_games(network.board, x, o, no_openings, rng).winner == side).mean()
            for side, x, o in ((X, own, counter), (O, counter, own))
        ]
        print(
            f"{level}: wins {np.mean(wins):.0%}; as X {wins[0]:.0%}, as O {wins[1]:.0%}", flush=True
        )


def engine(folder: str, source: str) -> None:
    command = [*QTTT, "engine", "--from", source]
    Path(folder, "long").write_text("START 20\nINFO timeout_turn 45000\nTURN 9,9\n")
    print(f"A move of 45 s on 20x20 takes {run(command, folder, stdin='long').mebibytes:.0f} MiB.")
    busy = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())
    ]
    try:
        seconds = _times_of_moves(command)
    finally:
        for each in busy:
            each.kill()
    late = sum(each > TURN for each in seconds)
    print(
        f"{late} of {len(seconds)} moves of {TURN} s are late; the worst took {max(seconds):.3f}."
    )


def _times_of_moves(command: list[str]) -> list[float]:
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:

        def seconds_for(lines: str) -> float:
            started = perf_counter()
            print(lines, file=child.stdin, flush=True)
            child.stdout.readline()
            return perf_counter() - started

        seconds_for(f"INFO timeout_turn {TURN * 1_000:.0f}\nSTART 15")
        return [seconds_for(f"BOARD\n{4 + n % 8},{4 + n // 8},2\nDONE") for n in range(40)]


def main(part: str = "", source: str = "five") -> None:
    parts = {"speed": speed, "levels": levels, "engine": engine}
    if part not in parts:
        raise SystemExit(__doc__)
    print_machine()
    with TemporaryDirectory() as folder:
        parts[part](folder, source)


if __name__ == "__main__":
    main(*sys.argv[1:])
