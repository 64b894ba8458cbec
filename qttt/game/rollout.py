"""Whole games, many at once, on a board of any size. Matches and self-play both run on this."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, Board, side_after

# Picks a cell, (games,), in each position, (games, cells). All have the same side to move.
Mover = Callable[[Ints], Ints]


@dataclass(frozen=True)
class Games:
    moves: Ints  # (games, cells) the cells in the order played, then -1
    winner: Ints  # (games,) X, O, or EMPTY for a draw

    def positions(self) -> tuple[Ints, Ints]:
        """The position after every move, (moves, cells), and the game it belongs to, (moves,)."""
        game, depth = np.nonzero(self.moves >= 0)
        played_at = np.full(self.moves.shape, self.moves.shape[1], dtype=np.int16)
        played_at[game, self.moves[game, depth]] = depth
        sides = np.where(played_at % 2, side_after(1), side_after(0)).astype(np.int8)
        return sides[game] * (played_at[game] <= depth[:, None]), game

    def decisions(self) -> tuple[Ints, Ints]:
        """The position before every move, (moves, cells), and the cell played there, (moves,)."""
        marks, cells = self.positions()[0], self.moves[self.moves >= 0]
        marks[np.arange(len(cells)), cells] = EMPTY
        return marks, cells


def pick_any(allowed: Bools, rng: np.random.Generator, odds: Floats | None = None) -> Ints:
    """(positions,): one of the allowed cells, (positions, cells): uniformly, or by `odds`."""
    draws = rng.random(allowed.shape)
    merits = draws if odds is None else odds / -np.log1p(-draws).clip(max=-1e-300)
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
    games = Games(np.full(marks.shape, -1, dtype=np.int16), np.zeros(count, dtype=np.int8))
    live = np.arange(count)  # the games still going
    for depth in range(board.cells):
        if not len(live):
            break
        side = side_after(depth)
        opening, chosen = live[openings[live] > depth], live[openings[live] <= depth]
        games.moves[opening, depth] = pick_any(marks[opening] == EMPTY, rng, odds)
        if len(chosen):
            games.moves[chosen, depth] = (o if depth % 2 else x)(marks[chosen])
        marks[live, games.moves[live, depth]] = side
        won = board.has_line(marks[live] == side)
        games.winner[live[won]] = side
        live = live[~won]
    return games
