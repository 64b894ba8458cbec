"""Other ways than a uniformly random one to pick the next move. Ties fall at random."""

from collections.abc import Callable

from qttt.learn.moves import Move, Table

FORESIGHT = 0.6
UNTRIED = 9.0  # the need of a move never played: well above that of any other
Chance = Callable[[], float]  # uniform from 0 to 1


def greedy(moves: list[Move], q: Table, random: Chance) -> Move:
    return _highest(moves, [q[move.s].get(move.a, 0.0) for move in moves], random)


class Guide:
    """Plays where there is most left to learn. It sees which moves are updated, and no values.

    Each update leaves 1 - alpha of a move's starting error. A move's need is the share that is
    left, and part of the greatest need after it.
    """

    def __init__(self, random: Chance) -> None:
        self._random = random
        self._left: dict[tuple[str, int], float] = {}
        self._need: dict[tuple[str, int], float] = {}

    def choose(self, moves: list[Move]) -> Move:
        distinct = list({move.a: move for move in moves}.values())  # mirror images count as one
        return _highest(distinct, self._needs(distinct), self._random)

    def learned(self, move: Move, replies: list[Move], alpha: float) -> None:
        key = move.s, move.a
        self._left[key] = (1 - alpha) * self._left.get(key, 1.0)
        self._need[key] = self._left[key] + FORESIGHT * max(self._needs(replies), default=0)

    def _needs(self, moves: list[Move]) -> list[float]:
        return [self._need.get((move.s, move.a), UNTRIED) for move in moves]


def _highest(moves: list[Move], merits: list[float], random: Chance) -> Move:
    top = max(merits)
    tied = [move for move, merit in zip(moves, merits, strict=True) if merit == top]
    return tied[int(random() * len(tied))]
