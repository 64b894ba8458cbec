"""The calls behind `import qttt`. Each does what the command of its name does.

Wherever a call takes a table, it takes a path to one as well, or an agent of your own: a dict, a
DataFrame, an array, or a function from a state to a cell or to the values of its moves.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qttt.checks import Paths, StrPath, path_list, path_of, refusal
from qttt.curves.comparison import COLUMNS
from qttt.files.dialects import DEFAULT_DIALECT, dialect_named
from qttt.files.folder import write_tables
from qttt.files.outputs import check_outputs, folder_outputs
from qttt.game.board import Board
from qttt.judge.answers import Answer
from qttt.judge.match import Match
from qttt.judge.report import Report
from qttt.runs import compare as comparing
from qttt.runs import export as exporting
from qttt.runs import generate as generating
from qttt.runs import marks
from qttt.runs import match as matching
from qttt.runs import train as training
from qttt.runs import verify as verifying
from qttt.runs.lookup import Lookup, Turn
from qttt.sources.code import open_code
from qttt.sources.kinds import Command, Source
from qttt.sources.open import open_sources, with_search
from qttt.table.qtable import Player, QTable

if TYPE_CHECKING:
    import pandas as pd


def generate(
    episodes: int | None = None,
    *,
    seed: int | None = None,
    symmetry: bool = True,
    epsilon: float | None = None,
    method: str = "tuned",
    alpha: float | None = None,
    gamma: float | None = None,
    board: str = "3x3",
    win: int | None = None,
    reward: float | None = None,
    penalty: float | None = None,
    negate: bool = True,
    explore: str | None = None,
    curve: Paths = None,
    trace: StrPath | None = None,
    dialect: str = DEFAULT_DIALECT,
    force: bool = False,
) -> QTable:
    """Learn a table in memory. The arguments are those of `qttt generate`; None is the default."""
    settings: dict[str, Any] = {"episodes": episodes, "seed": seed, "symmetry": symmetry}
    settings |= {"epsilon": epsilon, "alpha": alpha, "gamma": gamma}
    settings |= {"reward": reward, "penalty": penalty, "negate": negate, "explore": explore}
    curves, trace, shape = (
        path_list("curve", curve),
        _optional("trace", trace),
        Board.parse(board, win),
    )
    return generating.generate(
        shape, method, settings, dialect=dialect, curves=curves, trace=trace, force=force
    ).table


def save(
    table: Source, folder: StrPath = ".", *, dialect: str = DEFAULT_DIALECT, force: bool = False
) -> list[Path]:
    """Write the two CSVs and the info file into `folder`, and return their paths."""
    folder, spelling = path_of("folder", folder), dialect_named(dialect)
    check_outputs(folder_outputs(folder), force)
    return write_tables(load(table), folder, spelling)


def load(
    *sources: Source,
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    function: str | None = None,
    timeout: float | None = None,
) -> QTable:
    """Read a whole table from a folder (by default the current one), table files or a network."""
    return open_sources(sources, board, win, layout, function, timeout).tabulate()


def open_source(
    *sources: Source,
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    search: int | None = None,
    function: str | None = None,
    timeout: float | None = None,
) -> Player:
    """Open the sources that `load` takes, for look-ups and matches.

    It reads only what look-ups need, so it suits 4x4 tables and big networks. With `search`, a
    network looks at up to that many positions for each move.
    """
    return with_search(open_sources(sources, board, win, layout, function, timeout), search)


def program(
    command: Sequence[StrPath],
    *,
    board: str | None = None,
    win: int | None = None,
    timeout: float | None = None,
) -> Player:
    """A program that answers a state on each line with a cell from 1, as `qttt move -` does.

    `command` is a list of words, and no shell reads it. The program runs with your own rights. It
    is started when it is first asked, and ended when the result is no longer in use.
    """
    if not isinstance(command, list | tuple) or not command:
        raise refusal("command", "a list of words, such as ['./bot', '--hard']", command)
    for word in command:
        path_of("each word of command", word)
    words = tuple(map(os.fsdecode, command))
    return open_code(Command(words, name=words[0]), Board.parse(board, win), timeout=timeout)


def verify(
    table: Source,
    *,
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    faults: StrPath | None = None,
    function: str | None = None,
    timeout: float | None = None,
    require: str | None = None,
    side: str | None = None,
    time_limit: float | None = None,
    force: bool = False,
) -> Report:
    """Judge every position against the exact solver. `faults` is a CSV for the wrong ones.

    With `require`, which is "perfect" or "unbeatable", `passed` says whether `side` is so.
    """
    terms = verifying.Terms.of(require, side, time_limit)
    reading = _reading(board, win, layout, function, timeout)
    return verifying.verify([table], terms, _optional("faults", faults), force, **reading)


def verify_each(
    *sources: Source,
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    function: str | None = None,
    timeout: float | None = None,
    require: str | None = None,
    side: str | None = None,
    time_limit: float | None = None,
) -> "pd.DataFrame":
    """Judge each source on its own. Gives a row for each, and a bad one has its reason there."""
    import pandas as pd

    terms, has_rule = verifying.Terms.of(require, side, time_limit), require is not None
    reading = _reading(board, win, layout, function, timeout)
    rows = [
        marks.row_of(*each, has_rule) for each in verifying.verify_each(sources, terms, **reading)
    ]
    return pd.DataFrame(rows, columns=list(marks.columns(has_rule))).convert_dtypes()


def move(
    table: Source,
    state: str,
    *,
    turn: str | None = None,
    search: int | None = None,
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    function: str | None = None,
    timeout: float | None = None,
) -> Answer:
    """The move to play in `state`, such as "x---o----".

    `turn` names the side to move, and is needed only for games that O opened. A finished game,
    an impossible position and a malformed state each raise InputError.
    """
    player = open_sources([table], board, win, layout, function, timeout)
    return Lookup(with_search(player, search)).answer(state, turn)


def moves(
    source: Source,
    states: Iterable[str],
    *,
    turn: Turn = None,
    search: int | None = None,
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    function: str | None = None,
    timeout: float | None = None,
) -> list[int]:
    """The cell that `move` plays in each state. `turn` is one side for all, or one for each."""
    player = open_sources([source], board, win, layout, function, timeout)
    return Lookup(with_search(player, search)).moves(states, turn)


def export(
    source: Source,
    format: str,
    path: StrPath,
    *,
    dialect: str | None = None,
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    function: str | None = None,
    timeout: float | None = None,
    force: bool = False,
) -> list[Path]:
    """Write `source` in a format of `qttt export`, and return the paths of the files."""
    reading = _reading(board, win, layout, function, timeout)
    return exporting.export(source, format, path_of("path", path), dialect, force, **reading)[0]


def match(
    a: Source,
    b: Source,
    *,
    games: int = 1_000,
    seed: int | None = None,
    search: matching.Searching = None,
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    function: str | None = None,
    timeout: float | None = None,
) -> Match:
    """Play `a` against `b`, half the games from each side. Either may name a built-in player."""
    return matching.match(
        (a, b), games, seed, search, **_reading(board, win, layout, function, timeout)
    )


def compare(
    *variants: str,
    seeds: int | None = None,
    episodes: int | Iterable[int] | None = None,
    out: Paths = None,
    force: bool = False,
) -> "pd.DataFrame":
    """Run variants such as "tuned:reward=0". Gives a row of variant, episodes, seed and wrong."""
    import pandas as pd

    comparison = comparing.compare(variants, seeds, episodes, path_list("out", out), force)
    return pd.DataFrame(comparison.rows(), columns=list(COLUMNS))


def train(
    out: StrPath,
    *,
    games: int | None = None,
    minutes: float | None = None,
    net: str | None = None,
    board: str | None = None,
    win: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    curve: Paths = None,
    device: str | None = None,
    force: bool = False,
) -> Player:
    """Train a network by self-play, save it in `out`, and return it. Ctrl-C saves it too."""
    request = training.Request(
        out=path_of("out", out),
        games=games,
        minutes=minutes,
        net=net,
        board=board,
        win=win,
        seed=seed,
        resume=resume,
        force=force,
        curves=path_list("curve", curve),
        device=device,
    )
    trained = training.train(request)
    if not trained.finished:
        raise KeyboardInterrupt
    return trained.network


def _reading(*options: object) -> dict[str, Any]:
    return dict(zip(("board", "win", "layout", "function", "timeout"), options, strict=True))


def _optional(name: str, path: StrPath | None) -> Path | None:
    return None if path is None else path_of(name, path)
