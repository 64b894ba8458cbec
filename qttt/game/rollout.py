"""Whole games, many at once, on a board of any size. Matches and self-play both run on this."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, Board, O, X, side_after

# Picks a cell, (games,), in each position, (games, cells). All have the same side to move.
Mover = Callable[[Ints], Ints]


@dataclass(frozen=True)
class Games:
    moves: Ints  # (games, cells) the cells in the order played, then -1
    winner: Ints  # (games,) X, O, or EMPTY for a draw

    def positions(self) -> tuple[Ints, Ints]:
        """The position after every move, (moves, cells), and the game it belongs to, (moves,)."""
        game, depth = np.nonzero(self.moves >= 0)
        never = self.moves.shape[1]
        played_at = np.full(self.moves.shape, never, dtype=np.int16)  # (games, cells)
        played_at[game, self.moves[game, depth]] = depth

        owners = np.where(played_at % 2, O, X).astype(np.int8)  # (games, cells) in the end
        is_played = played_at[game] <= depth[:, None]  # (moves, cells)
        return owners[game] * is_played, game

    def decisions(self) -> tuple[Ints, Ints]:
        """The position before every move, (moves, cells), and the cell played there, (moves,)."""
        marks, _ = self.positions()
        cells = self.moves[self.moves >= 0]
        marks[np.arange(len(cells)), cells] = EMPTY
        return marks, cells


def pick_any(allowed: Bools, rng: np.random.Generator, odds: Floats | None = None) -> Ints:
    """(positions,): one of the allowed cells, (positions, cells), uniformly or by `odds`."""
    merits = rng.random(allowed.shape)
    if odds is not None:
        # Each cell waits for an exponential time at the rate of its odds, and the soonest wins.
        waits = -np.log1p(-merits)
        merits = odds / waits.clip(min=1e-300)
    return np.asarray(np.where(allowed, merits, -1).argmax(axis=1))


def play_games(
    board: Board,
    x: Mover,
    o: Mover,
    openings: Ints,
    rng: np.random.Generator,
    odds: Floats | None = None,
) -> Games:
    """Play one game for each entry of `openings`: how many random moves it starts with.

    `odds`, (cells,), makes some cells likelier than others for those moves.
    """
    count = len(openings)
    marks = np.zeros((count, board.cells), dtype=np.int8)
    games = Games(
        moves=np.full(marks.shape, -1, dtype=np.int16), winner=np.zeros(count, dtype=np.int8)
    )
    live = np.arange(count)  # the games still going
    for depth in range(board.cells):
        if not len(live):
            break
        side = side_after(depth)
        mover = x if side == X else o
        at_random = live[depth < openings[live]]
        by_the_mover = live[depth >= openings[live]]
        games.moves[at_random, depth] = pick_any(marks[at_random] == EMPTY, rng, odds)
        if len(by_the_mover):
            games.moves[by_the_mover, depth] = mover(marks[by_the_mover])

        marks[live, games.moves[live, depth]] = side
        won = board.has_line(marks[live] == side)
        games.winner[live[won]] = side
        live = live[~won]
    return games
