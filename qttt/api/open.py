"""`load`, `open_source` and `program`: a source as a player, to be used many times."""

import os
from collections.abc import Sequence
from typing import Unpack

from qttt.checks import StrPath, path_of, refusal
from qttt.game.board import Board
from qttt.sources.code import open_code
from qttt.sources.kinds import Command, Opening, Source
from qttt.sources.open import open_sources, with_search
from qttt.table.qtable import Player, QTable


def load(*sources: Source, **opening: Unpack[Opening]) -> QTable:
    """Read a whole table from a folder (by default the current one), table files or a network."""
    return open_sources(sources, **opening).tabulate()


def open_source(*sources: Source, search: int | None = None, **opening: Unpack[Opening]) -> Player:
    """Open the sources that `load` takes, for look-ups and matches.

    It reads only what look-ups need, so it suits 4x4 tables and big networks. With `search`, a
    network looks at up to that many positions for each move.
    """
    return with_search(open_sources(sources, **opening), search)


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
    return open_code(Command(words), Board.parse(board, win), timeout=timeout)
