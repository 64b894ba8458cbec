"""The results of a match, as plain data and in words."""

from dataclasses import dataclass
from math import sqrt

from qttt.errors import aligned, counted
from qttt.game.board import Board
from qttt.notebook import HasScreen

COUNTS = ("wins", "draws", "losses")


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

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 95% confidence interval of the rate of wins, draws and losses."""
        return {name: wilson_interval(getattr(self, name), self.games) for name in COUNTS}


@dataclass(frozen=True)
class Match(HasScreen):
    """What `qttt.match` finds: the first player's results as X, as O and in total.

    Printed, it is the command's screen.
    """

    x: Tally
    o: Tally
    total: Tally
    opening_moves: int  # how many random moves each game began with
    board: str
    win: int
    players: tuple[str, ...] = ()

    @property
    def games(self) -> int:
        return self.total.games

    @property
    def distinct(self) -> int:
        return self.total.distinct

    def __str__(self) -> str:
        return _screen(self)


def wilson_interval(count: int, games: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a rate, which stays sound at 0% and 100%."""
    z = 1.959964
    middle = count + z * z / 2
    spread = z * sqrt(count * (games - count) / games + z * z / 4)
    low = (middle - spread) / (games + z * z) if count > 0 else 0.0
    high = (middle + spread) / (games + z * z) if count < games else 1.0
    return low, high


def _screen(result: Match) -> str:
    first, second = result.players
    board = Board.parse(result.board, result.win)
    games = f"{result.games:,} games, {result.distinct:,} distinct"
    lines = [f"{first} against {second} on {board}: {games}."]
    if result.opening_moves:
        opening = counted(result.opening_moves, "random move")
        lines.append(f"For variety, each game began with {opening}.")

    rows = [["", *COUNTS]]
    for label, tally in (("as X", result.x), ("as O", result.o), ("total", result.total)):
        rows.append([label, *(_entry(tally, name) for name in COUNTS)])
    lines += [f"Results for {first}, with 95% confidence intervals:", "", aligned(rows)]
    return "\n".join(lines)


def _entry(tally: Tally, name: str) -> str:
    count = getattr(tally, name)
    low, high = tally.intervals[name]
    interval = f"({100 * low:.1f}-{100 * high:.1f})"
    return f"{count:,} {count / tally.games:6.1%} {interval:>12}"
