"""Matches between any two players, from both sides, with confidence intervals."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from qttt.errors import require_range
from qttt.game.board import EMPTY, MAX_TABLE_CELLS, Board, O, X, other
from qttt.game.rollout import Mover, play_games
from qttt.judge.opponents import BUILT_IN, mover_of
from qttt.player import Player
from qttt.progress import chunks

MAX_GAMES = 1_000_000
FEW_GAMES = 20  # with fewer distinct games than this, varying the ties was not enough
Entrant = Player | str  # a table or network, or the name of a built-in player


@dataclass(frozen=True)
class Tally:
    """Results from the first player's side."""

    wins: int
    draws: int
    losses: int
    distinct: int  # how many different sequences of moves were played

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses


@dataclass(frozen=True)
class Match:
    as_x: Tally
    as_o: Tally
    total: Tally
    opening_moves: int  # how many random moves each game began with


def wilson_interval(count: int, games: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a rate, which stays sound at 0% and 100%."""
    z = 1.959964
    middle = count + z * z / 2
    spread = z * sqrt(count * (games - count) / games + z * z / 4)
    low, high = ((middle + sign * spread) / (games + z * z) for sign in (-1, 1))
    return (low if count else 0.0, high if count < games else 1.0)


def play_match(board: Board, first: Entrant, second: Entrant, games: int, seed: int) -> Match:
    """Play `games` games, `first` as X in one half and as O in the other.

    Against `random` or `tactical`, which bring variety enough, a table or network plays just
    what `qttt move` plays. Otherwise it varies its ties. Two of them that have too few ties,
    as networks on big boards always do, start each game with random moves.
    """
    require_range("--games", games, 2, MAX_GAMES)
    board.require_playable_size()
    rng = np.random.default_rng(seed)
    names = {entrant for entrant in (first, second) if isinstance(entrant, str)}
    a, b = (
        BUILT_IN[entrant](board, rng)
        if isinstance(entrant, str)
        else mover_of(entrant, rng, vary_ties=names <= {"perfect"})
        for entrant in (first, second)
    )
    if not names and board.cells > MAX_TABLE_CELLS:
        return _play(board, a, b, games, 2, rng)
    match = _play(board, a, b, games, 0, rng)
    if not names and match.total.distinct < min(FEW_GAMES, games // 2):
        return _play(board, a, b, games, 1, rng)
    return match


def _play(
    board: Board, a: Mover, b: Mover, games: int, opening: int, rng: np.random.Generator
) -> Match:
    tallies, everything = [], set()
    for side, x, o, count in ((X, a, b, (games + 1) // 2), (O, b, a, games // 2)):
        openings = np.full(count, opening)
        winners = np.zeros(3, dtype=int)  # games by their winner: EMPTY, O, X
        seen: set[bytes] = set()
        stage = "Playing as X" if side == X else "Playing as O"
        for part in chunks(count, stage, size=2_000 if board.cells <= MAX_TABLE_CELLS else 100):
            played = play_games(board, x, o, openings[part], rng)
            winners += np.bincount(played.winner, minlength=3)
            seen.update(map(bytes, played.moves.astype(np.uint8)))
        wins, draws, losses = winners[[side, EMPTY, other(side)]].tolist()
        tallies.append(Tally(wins, draws, losses, len(seen)))
        everything |= seen
    as_x, as_o = tallies
    total = Tally(
        as_x.wins + as_o.wins, as_x.draws + as_o.draws, as_x.losses + as_o.losses, len(everything)
    )
    return Match(as_x, as_o, total, opening)
