"""For the learner that plays a move at a time: the game as plain objects, and exploring it."""

from collections import defaultdict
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

MAX_EPISODES = 10**8  # which take about twenty minutes
Table = dict[str, dict[int, float]]  # q[s][a]
FORESIGHT = 0.6  # how much of the need of the next position counts towards a move's own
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
    """`game[state]` lists the legal moves, cell by cell. A finished game has none.

    A state's moves are worked out when it is first looked up.
    """

    def __init__(self, board: Board, symmetry: bool) -> None:
        self.start = "-" * board.cells
        self._lines = board.lines.tolist()
        symmetries = board.symmetries if symmetry else board.symmetries[:1]
        self._symmetries: list[list[int]] = symmetries.tolist()
        self._least_images: dict[str, tuple[str, list[list[int]]]] = {}

    def __missing__(self, state: str) -> list[Move]:
        empty_cells = [cell for cell, letter in enumerate(state) if letter == "-"]
        self[state] = [self._move(state, cell) for cell in empty_cells]
        return self[state]

    def _move(self, state: str, cell: int) -> Move:
        mark = "x" if state.count("x") == state.count("o") else "o"
        after = state[:cell] + mark + state[cell + 1 :]
        lines = [line for line in self._lines if cell in line]
        wins = any(all(after[each] == mark for each in line) for line in lines)
        if wins:
            self[after] = []

        s, symmetries = self._least_image(state)
        a = min(symmetry.index(cell) for symmetry in symmetries)
        next_s, _ = self._least_image(after)
        return Move(state, cell, after, wins, s, a, next_s)

    def _least_image(self, state: str) -> tuple[str, list[list[int]]]:
        """The image that stands for all of a state's, and the symmetries that give it."""
        if state not in self._least_images:
            symmetries_by_image = defaultdict(list)
            for symmetry in self._symmetries:
                image = "".join([state[cell] for cell in symmetry])
                symmetries_by_image[image].append(symmetry)
            least = min(symmetries_by_image)
            self._least_images[state] = least, symmetries_by_image[least]
        return self._least_images[state]


_kept_game = lru_cache(maxsize=2)(Game)


def game_of(graph: Graph) -> Game:
    """The graph's game as plain objects. That of a tiny board is kept for the next run."""
    symmetry = len(graph.symmetries) > 1
    if graph.board.is_tiny:
        return _kept_game(graph.board, symmetry)
    return Game(graph.board, symmetry)


def store(q: Table, game: Game, memory: Memory) -> None:
    """Copy the table into the arrays that the rest of qttt reads."""
    for depth, layer in enumerate(memory.graph.layers):
        states = to_states(decode(layer.keys, memory.graph.board.cells))
        for row, state in enumerate(states):
            known = q.get(state)
            if known:
                memory.q[depth][row] = [known.get(move.a, 0.0) for move in game[state]]
                memory.tried[depth][row] = [move.a in known for move in game[state]]


def default_episodes(board: Board) -> int:
    """Enough for random play to take the rarest move about 40 times: 200,000 on 3x3."""
    episodes = max(200_000, 40 * rarest_move_odds(board))
    digits = len(str(episodes))
    return int(np.round(episodes, 1 - digits))  # to one significant digit


def limit(board: Board, settings: Settings) -> str | None:
    """Why the method cannot do this run, or None if it can."""
    if not board.is_small:
        return f"stops at {SMALL_CELLS} cells"
    if settings["episodes"] > MAX_EPISODES:
        return f"plays every game, so {named('episodes')} stops at {MAX_EPISODES:,}"
    return None


def greedy(moves: list[Move], q: Table, random: Chance) -> Move:
    """One of the moves with the highest value."""
    values = [q[move.s].get(move.a, 0.0) for move in moves]
    return _highest(moves, values, random)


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
        """The move that there is most to learn from."""
        distinct = list({move.a: move for move in moves}.values())  # mirror images count as one
        return _highest(distinct, self._needs(distinct), self._random)

    def learned(self, move: Move, replies: list[Move], alpha: float) -> None:
        """Take note of an update of the move. `replies` are the moves after it."""
        key = move.s, move.a
        self._left[key] = (1 - alpha) * self._left.get(key, 1.0)
        self._need[key] = self._left[key] + FORESIGHT * max(self._needs(replies), default=0)

    def _needs(self, moves: list[Move]) -> list[float]:
        return [self._need.get((move.s, move.a), UNTRIED) for move in moves]


def _highest(moves: list[Move], merits: list[float], random: Chance) -> Move:
    """The move with the highest merit. A tie is broken at random."""
    top = max(merits)
    tied = [move for move, merit in zip(moves, merits, strict=True) if merit == top]
    return tied[int(random() * len(tied))]
