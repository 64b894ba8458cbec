"""For the learner that plays a move at a time: the game as plain objects, and exploring it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from qttt.checks import named
from qttt.game.board import SMALL_CELLS, Board
from qttt.game.graph import Graph
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.learn.episodes import Memory, rarest_move_odds
from qttt.learn.method import Settings

MAX_EPISODES = 10**8
Table = dict[str, dict[int, float]]
FORESIGHT = 0.6
UNTRIED = 9.0  # the need of a move never played: well above that of any other
Chance = Callable[[], float]  # uniform from 0 to 1


@dataclass(frozen=True, slots=True, eq=False)
class Move:
    state: str
    cell: int
    next_state: str
    wins: bool
    # Its place in the table, q[s][a], and the opponent's row. Mirror images share theirs.
    s: str
    a: int
    next_s: str


class Game(dict[str, list[Move]]):
    """`game[state]` lists the legal moves, cell by cell. A finished game has none."""

    def __init__(self, board: Board, symmetry: bool) -> None:
        self.start = "-" * board.cells
        self._lines = board.lines.tolist()
        self._images: list[list[int]] = board.symmetries[: None if symmetry else 1].tolist()
        self._least: dict[str, tuple[str, list[list[int]]]] = {}

    def __missing__(self, state: str) -> list[Move]:
        mark = "x" if state.count("x") == state.count("o") else "o"
        s, images = self._least_image(state)
        self[state] = moves = []
        for cell in (cell for cell, letter in enumerate(state) if letter == "-"):
            after = state[:cell] + mark + state[cell + 1 :]
            wins = any(
                cell in line and all(after[at] == mark for at in line) for line in self._lines
            )
            if wins:
                self[after] = []
            a = min(image.index(cell) for image in images)
            moves.append(Move(state, cell, after, wins, s, a, self._least_image(after)[0]))
        return moves

    def _least_image(self, state: str) -> tuple[str, list[list[int]]]:
        """The image that stands for all of a state's, and the symmetries that give it."""
        if state not in self._least:
            turned = ["".join([state[at] for at in image]) for image in self._images]
            least = min(turned)
            self._least[state] = (
                least,
                [i for i, t in zip(self._images, turned, strict=True) if t == least],
            )
        return self._least[state]


_kept_game = lru_cache(maxsize=2)(Game)


def game_of(graph: Graph) -> Game:
    """A tiny board's game is kept for the next run."""
    return (_kept_game if graph.board.is_tiny else Game)(graph.board, len(graph.symmetries) > 1)


def store(q: Table, game: Game, memory: Memory) -> None:
    """Copy the table into the arrays that the rest of qttt reads."""
    for layer, values, tried in zip(memory.graph.layers, memory.q, memory.tried, strict=True):
        for row, state in enumerate(to_states(decode(layer.keys, len(game.start)))):
            if known := q.get(state):
                values[row] = [known.get(move.a, 0.0) for move in game[state]]
                tried[row] = [move.a in known for move in game[state]]


def default_episodes(board: Board) -> int:
    """Enough for random play to take the rarest move about 40 times: 200,000 on 3x3."""
    episodes = max(200_000, 40 * rarest_move_odds(board))
    return int(np.round(episodes, 1 - len(str(episodes))))


def limit(board: Board, settings: Settings) -> str | None:
    if not board.is_small:
        return f"stops at {SMALL_CELLS} cells"
    if settings["episodes"] > MAX_EPISODES:
        return f"plays every game, so {named('episodes')} stops at {MAX_EPISODES:,}"
    return None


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
