"""The q network's targets, from a short search that also chooses the moves of self-play.

    target(s, a) = 1 for a win, 0 for a full board, else -discount * max Q(s')

Forced replies are played out before the network is asked about s'. Once a game is over, each move
that it took gets its target from the next position's own targets, last move first.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.five.forced import FULL, OPEN, WINS, after_moves, follow_forced
from qttt.game.board import EMPTY, Board
from qttt.game.rollout import Games
from qttt.neural.hyperparameters import Hyperparameters

Scorer = Callable[[Ints], Floats]  # from positions to their moves' values, both (positions, cells)


def _memoised(scorer: Scorer, known: dict[bytes, Floats], marks: Ints) -> Floats:
    """`scorer(marks)`, which is asked only about the positions that are not `known` yet."""
    keys = [row.tobytes() for row in marks]
    new = {key: row for row, key in enumerate(keys) if key not in known}
    if new:
        known.update(zip(new, scorer(marks[list(new.values())]), strict=True))
    return np.array([known[key] for key in keys]).reshape(marks.shape)


@dataclass
class Lookahead:
    """The search for one round of games, in which the network does not change."""

    board: Board
    predict: Scorer
    hyper: Hyperparameters
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self._known_values: dict[bytes, Floats] = {}
        self._known_targets: dict[bytes, Floats] = {}

    def targets(self, marks: Ints) -> Floats:
        """(positions, cells): NaN for the moves that are not searched."""
        return _memoised(self._search, self._known_targets, marks)

    def examples(self, games: Games) -> tuple[Ints, Floats]:
        """Every position of the games, and its targets. Both are (positions, cells)."""
        marks, played = games.decisions()
        targets = self.targets(marks)
        depths = np.count_nonzero(marks, axis=1)
        wins, threats = self.board.wins_and_threats(marks)
        is_free = np.asarray(~(wins | threats).any(axis=1))
        # Where the rules force a move, the network's values for the others count for nothing.
        estimates = np.where(is_free[:, None], self._values(marks), np.nan)
        for depth in range(depths.max(), 0, -1):
            after = np.flatnonzero(depths == depth)  # each follows the row before it
            replies = np.where(np.isnan(targets[after]), estimates[after], targets[after])
            value = np.where(is_free[after], self._value_of(replies), np.nanmax(replies, axis=1))
            targets[after - 1, played[after - 1]] = -self.hyper.discount * value
        # Blocking one of two threats loses as soon as any other move, but an opponent may err.
        targets[threats & ~wins & (targets == -self.hyper.discount)] *= self.hyper.discount
        return marks, targets

    def _values(self, marks: Ints) -> Floats:
        return _memoised(self.predict, self._known_values, marks)

    def _search(self, marks: Ints) -> Floats:
        wins, threats = self.board.wins_and_threats(marks)
        targets = np.where(wins, 1.0, np.nan)
        rows, cells = np.nonzero(self._searched(marks, threats) & ~wins)
        line = follow_forced(self.board, after_moves(marks, rows, cells))
        ends = np.select([line.end == FULL, line.end == WINS], [0, 1], -self.hyper.discount)
        ends[line.end == OPEN] = self._value_of(self._values(line.marks[line.end == OPEN]))
        targets[rows, cells] = (-self.hyper.discount) ** (1 + line.blocks) * ends
        return targets

    def _searched(self, marks: Ints, threats: Bools) -> Bools:
        """(positions, cells): any block, the network's favourite moves, and others at random."""
        legal: Bools = marks == EMPTY
        priority = np.where(legal, self.rng.random(marks.shape), -1)
        favourites = np.argsort(-self._values(marks))[:, : self.hyper.favourite_moves]
        np.put_along_axis(priority, favourites, 1, axis=1)
        priority[threats] = 2
        left_out = np.argsort(-priority)[:, self.hyper.searched_moves :]
        np.put_along_axis(legal, left_out, False, axis=1)
        return legal

    def _value_of(self, replies: Floats) -> Floats:
        """(positions,): for the side to move, from the values of its moves."""
        best = np.nanmax(replies, axis=1)
        mean = np.nanmean(replies, axis=1)
        return np.asarray(best + self.hyper.mean_weight * (mean - best))
