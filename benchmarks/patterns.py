"""`five-patterns` against `five`, or against another table, on one thread each.

    python benchmarks/patterns.py speed                  # and of its page, under Node.js
    python benchmarks/patterns.py five [OPENINGS]        # 100 games at 0.3 s a move
    python benchmarks/patterns.py TABLE.npz [OPENINGS]   # 200 games at 0.05 s a move

Each opening is played from both sides. OPENINGS has the cells of one on each line; the rest are
random ones that `five` rates as even.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import json
import re
import subprocess
import sys
from collections import Counter
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import numpy as np
from measure import print_machine

import qttt
from qttt.five.engine import search_for
from qttt.five.pattern_player import PatternSearch, PatternTable
from qttt.five.search import Limits
from qttt.game.board import EMPTY, LETTERS, Board, O, X, side_after
from qttt.game.state import replay, to_states, winner

BOARD, SHIPPED = Board(15, 15, 5), "five-patterns"
ROUNDS = 7  # of the measure of speed
EVEN = 0.15  # the most that the best move of an opening may be worth to `five`, either way


def fresh_openings(count: int) -> list[list[int]]:
    five, rng, openings = qttt.open_source("five"), np.random.default_rng(2_026), []
    while len(openings) < count:
        squares = rng.integers(3, 12, size=2) + rng.integers(-3, 4, size=(rng.integers(3, 7), 2))
        cells = (squares @ (BOARD.cols, 1)).tolist()
        is_legal = len(set(cells)) == len(cells)
        if is_legal and abs(np.nanmax(five.score(replay(cells, BOARD)[None]))) < EVEN:
            openings.append(cells)
    return openings


def player_named(name: str) -> qttt.Player:
    return PatternTable.open(Path(name)) if name.endswith(".npz") else qttt.open_source(name)


def game(own: str, opponent: str, seconds: float, opening: list[int], side: int) -> str:
    searches = dict.fromkeys((X, O), search_for(player_named(opponent)))
    searches[side], marks = search_for(player_named(own)), replay(opening, BOARD)
    while (won := winner(marks, BOARD)) is None and EMPTY in marks:
        mover = side_after(np.count_nonzero(marks))
        values = searches[mover].scores(marks.copy(), Limits(monotonic() + seconds))
        marks[np.nanargmax(values)] = mover
    return "draws" if won is None else "wins" if won == side else "losses"


def match(own: str, opponent: str, seconds: float, openings: list[list[int]]) -> None:
    search_for(player_named(own))  # so that it is compiled once
    games = [(opening, side) for opening in openings for side in (X, O)]
    with Pool() as pool:
        tally = Counter(pool.starmap(partial(game, own, opponent, seconds), games, chunksize=1))
    score = (tally["wins"] + tally["draws"] / 2) / len(games)
    print(f"Against {opponent} at {seconds} s a move it scores {score:.1%}: {dict(tally)}")


def playouts_in_javascript(openings: list[list[int]]) -> float:
    """A second, with the scripts that the page gives its worker."""
    with TemporaryDirectory() as folder:
        page = qttt.export(SHIPPED, "html", Path(folder, "page.html"))[0].read_text()
    scripts = dict(re.findall(r'<script[^>]* id="([\w.]+)">(.*?)</script>', page, re.DOTALL))
    positions = [
        (to_states(replay(cells, BOARD)[None])[0], LETTERS[side_after(len(cells))])
        for cells in openings
    ]
    program = f"""const data = {scripts["data"]};
        {scripts["arrays.js"]}{scripts["patterns.js"]}{scripts["puct.js"]}
        let [playouts, started] = [0, performance.now()];
        for (const position of {json.dumps(positions)}) playouts += search(...position, 0.5).visits;
        console.log(1000 * playouts / (performance.now() - started));"""
    return float(subprocess.check_output(["node"], input=program, text=True))


def rates(openings: list[list[int]]) -> tuple[float, float, float]:
    """Playouts a second with numba and under Node.js, and the positions a second of `five`."""
    compiled, five = PatternSearch(player_named(SHIPPED)), player_named("five")
    counts = Counter()
    for marks in (replay(opening, BOARD) for opening in openings):
        search, started = five.new_search(), monotonic()
        search.scores(marks, Limits(started + 0.1))
        counts["positions"] += len(search.tree)
        counts["five's seconds"] += monotonic() - started
        started = monotonic()
        counts["playouts"] += int(compiled.run(marks, Limits(started + 0.5))[0]["visits"])
        counts["its seconds"] += monotonic() - started
    playouts = counts["playouts"] / counts["its seconds"]
    positions = counts["positions"] / counts["five's seconds"]
    return playouts, playouts_in_javascript(openings), positions


def speed() -> None:
    """The three take turns, and the median counts, as a machine's speed drifts."""
    openings = fresh_openings(6 * ROUNDS)
    compiled, in_a_page, five = np.array([rates(openings[at::ROUNDS]) for at in range(ROUNDS)]).T
    print(
        f"{np.median(compiled):,.0f} playouts a second: {np.median(compiled / five):.0f} x five's"
    )
    ratios = in_a_page / compiled
    print(
        f"{np.median(in_a_page):,.0f} under Node.js: {np.median(ratios):.2f} x numba's "
        f"(from {ratios.min():.2f} to {ratios.max():.2f})"
    )


def main(opponent: str = "", file: str = "") -> None:
    if not opponent:
        raise SystemExit(__doc__)
    print_machine()
    if opponent == "speed":
        return speed()
    seconds, count = (0.3, 50) if opponent == "five" else (0.05, 100)
    lines = Path(file).read_text().splitlines() if file else []
    given = [[int(cell) - 1 for cell in line.split()] for line in lines][:count]
    return match(SHIPPED, opponent, seconds, given + fresh_openings(count - len(given)))


if __name__ == "__main__":
    main(*sys.argv[1:])
