"""Best-first negamax search: a player that looks ahead with a network's values.

The tree grows by its most promising leaves, and a move is worth the negated best value after it.
All that the search knows besides the network is what `forced` takes from the rules.
"""

from math import log, sqrt

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, O, X, sides_to_move
from qttt.game.rewards import DISCOUNT
from qttt.neural.forced import FULL, LOSES, OPEN, WINS, follow_forced
from qttt.neural.learner import after_moves
from qttt.table.player import Player
from qttt.table.qtable import rounded
from qttt.table.traits import Traits

LEAVES = 12  # that go through the network together
FAVOURITES = 6  # the moves of a position that are searched, not counting proved losses ...
MARGIN = 0.2  # ... and the next one too, if the network rates it this far above their results
CURIOSITY = 0.3
# In the tree, a proved win is worth PROVED less the moves that it takes, and a loss the opposite.
PROVED = 1_000.0
ENDINGS = {FULL: 0.0, WINS: PROVED - 1, LOSES: 2 - PROVED}  # for the side to move there
# In a score, they are 1 less STEP for each further move, and no estimate is beyond ESTIMATE.
STEP, ESTIMATE = 1e-4, 0.97


class Node:
    """A position, and its moves from the best at first sight to the worst."""

    def __init__(self, marks: Ints, values: Floats) -> None:
        cells = np.argsort(-values, kind="stable")[: np.count_nonzero(marks == EMPTY)]
        self.marks, self.cells = marks, cells
        self.values: list[float] = values[cells].tolist()
        self.visits = [0] * len(cells)
        self.proved: set[int] = set(np.flatnonzero(abs(values[cells]) > 1).tolist())
        self.children: dict[int, tuple[int, Node]] = {}  # move -> moves until the node, the node
        self.waiting: set[int] = set()  # moves whose positions are with the network
        self.width = 0  # how many of the moves are searched
        self.total = 0  # of the visits
        self._update()

    def choose(self) -> int | None:
        """The move to look further into: one of high value and few visits."""
        values, visits, reach = self.values, self.visits, CURIOSITY * sqrt(log(self.total + 2))
        moves = (m for m in range(self.width) if m not in self.proved and m not in self.waiting)
        return max(moves, key=lambda m: values[m] + reach / sqrt(visits[m] + 1), default=None)

    def learn(self, move: int, distance: int, value: float, proved: bool) -> None:
        """Take `value`, of the position `distance` moves on and for its mover, back to `move`."""
        if abs(value) > 1:
            self.values[move] = (-1) ** distance * (value - (distance if value > 0 else -distance))
        else:
            self.values[move] = (-DISCOUNT) ** distance * value
        if proved:
            self.proved.add(move)
        self._update()

    def _update(self) -> None:
        values, lost = self.values, sum(self.values[move] < -1 for move in self.proved)
        wanted = max(self.width, lost + FAVOURITES, len(self.proved) + 1)
        self.width = min(len(values), wanted)
        self.value = max(values[: self.width])
        if self.width < len(values) and values[self.width] - MARGIN > self.value:
            self.value = values[self.width] - MARGIN
            self.width += 1
        self.solved = self.value > 1 or len(self.proved) == len(values)


Way = list[tuple[Node, int]]  # from the root: each node, and the move taken there


class Search:
    """Looks at up to `positions` positions for each move. Forced replies are not counted."""

    def __init__(self, network: Player, positions: int) -> None:
        self._network, self._positions = network, positions
        self.board = network.board
        self.info = {**network.info, "search": positions}
        self._traits = Traits("searched network", one_at_a_time=True, proved=self.proved)

    def __repr__(self) -> str:
        return f"<{repr(self._network)[1:-1]}, searching {self._positions:,} positions>"

    def score(self, marks: Ints) -> Floats:
        values = np.full(marks.shape, np.nan)
        for row, position in enumerate(marks):
            root = self._grow(position)
            values[row, root.cells] = _scores(root)
        return rounded(values)

    def proved(self, values: Floats) -> Ints:
        moves = np.sign(values) * (1 + np.rint((1 - abs(values)) / STEP))
        return np.where(abs(values) > ESTIMATE + STEP, moves, 0).astype(int)

    def _grow(self, marks: Ints) -> Node:
        root, left = self._root(marks), self._positions - 1
        while left > 0 and not root.solved:
            ways = [way for _ in range(min(LEAVES, left)) if (way := _descend(root))]
            self._expand(ways)
            left -= len(ways)
        return root

    def _root(self, marks: Ints) -> Node:
        values, side = self._network.score(marks[None])[0].clip(-1, 1), sides_to_move(marks[None])
        wins, threats = (self.board.winning_moves(marks[None], s)[0] for s in (side, X + O - side))
        values[(marks == EMPTY) & (threats.sum() - threats > 0)] = ENDINGS[LOSES]
        values[wins] = ENDINGS[WINS]
        return Node(marks, values)

    def _expand(self, ways: list[Way]) -> None:
        """Score the position at the end of each way, and carry its value back to the root."""
        leaves = [way[-1] for way in ways]
        before = np.array([node.marks for node, _ in leaves])
        cells = np.array([node.cells[move] for node, move in leaves])
        line = follow_forced(self.board, after_moves(before, np.arange(len(leaves)), cells))
        scores = iter(self._network.score(line.marks[line.end == OPEN]).clip(-1, 1))
        ends = zip(line.marks, line.blocks.tolist(), line.end.tolist(), strict=True)
        for way, (marks, blocks, end) in zip(ways, ends, strict=True):
            node, move = way[-1]
            node.waiting.remove(move)
            if end == OPEN:
                node.children[move] = 1 + blocks, Node(marks, next(scores))
            else:
                node.learn(move, 1 + blocks, ENDINGS[end], proved=True)
                way.pop()
            for node, move in reversed(way):
                distance, child = node.children[move]
                node.learn(move, distance, child.value, child.solved)


def _descend(root: Node) -> Way:
    """The way to the most promising leaf; empty if that one is with the network already."""
    way, node = [], root
    while (move := node.choose()) is not None:
        way.append((node, move))
        node.visits[move] += 1
        node.total += 1
        if move not in node.children:
            node.waiting.add(move)
            return way
        node = node.children[move][1]
    return []


def _scores(root: Node) -> Floats:
    """(moves,): from -1 to 1, with the proved results at the two ends."""
    found, visited = np.array(root.values), np.array(root.visits) > 0
    proved = abs(found) > 1
    certain = np.sign(found) * (1 - (PROVED - abs(found) - 1) * STEP)
    scores = np.where(proved, certain, found.clip(-ESTIMATE, ESTIMATE))
    if (searched := visited & (found >= -1)).any():  # these outrank moves never looked at
        rest = ~visited & ~proved
        scores[rest] = np.minimum(scores[rest], scores[searched].max() - STEP / 10)
    return scores
