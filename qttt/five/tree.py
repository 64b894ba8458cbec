"""Best-first negamax search. The tree grows by its most promising leaves.

A move is worth the negated best value after it. All that the search knows besides the network is
what `forced` takes from the rules. A position that two orders of moves reach has one node.
"""

from collections.abc import Callable
from math import log, sqrt

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.five.forced import FULL, LOSES, OPEN, WINS, after_moves, follow_forced
from qttt.game.board import EMPTY, Board

LEAVES = 16  # that go through the network together
WIDTH = 6  # the moves of a position that are searched, not counting proved losses ...
MARGIN = 0.2  # ... and the next one too, if the network rates it this far above their results
EXPLORATION = 0.3  # the weight of few visits beside a high value, as in UCB
# A proved win is worth PROVED less the moves that it takes, and a proved loss the opposite. An
# estimate is from -1 to 1.
PROVED = 1_000.0
ENDINGS = {FULL: 0.0, WINS: PROVED - 1, LOSES: 2 - PROVED}  # for the side to move there


class Node:
    """A position. Its moves are numbered from the best at first sight to the worst."""

    def __init__(self, marks: Ints, values: Floats) -> None:
        """`values`, (cells,), is NaN at occupied cells."""
        self.marks = marks
        cells = np.argsort(-values, kind="stable")[: np.count_nonzero(marks == EMPTY)]
        self.cells = cells.astype(np.int16)  # (moves,)
        self.first_sight = values[cells].astype(np.float32)  # (moves,)
        # The next two have an entry for each move that is searched, which the first few are.
        self.values: list[float] = self.first_sight[:WIDTH].tolist()
        self.visits = [0] * len(self.values)
        self.total_visits = 0
        self.open = list(range(len(self.values)))  # the searched moves that have no proof yet
        self.edges: dict[int, tuple[int, Node]] = {}  # move -> the moves to the next node, and it
        self.pending: set[int] = set()  # moves whose positions are with the network
        self.value = self.values[0]

    @property
    def is_solved(self) -> bool:
        return self.value > 1 or not self.open

    @property
    def has_one_choice(self) -> bool:
        """Whether all its moves but one are proved to lose."""
        return len(self.open) == 1 and self._lost_moves() == len(self.cells) - 1

    def _lost_moves(self) -> int:
        return sum(value < -1 for value in self.values)

    def select(self) -> int | None:
        """The move to look further into: one of high value and few visits."""
        bonus = EXPLORATION * sqrt(log(self.total_visits + 2))
        best = None
        highest = -PROVED
        for move in self.open:
            promise = self.values[move] + bonus / sqrt(self.visits[move] + 1)
            if promise > highest and move not in self.pending:
                best = move
                highest = promise
        return best

    def update(self, move: int, value: float, *, is_proved: bool) -> None:
        """Give a move a new value, and search another move too if that now looks worthwhile."""
        self.values[move] = value
        if is_proved and move in self.open:
            self.open.remove(move)
            if value < -1 or not self.open:
                self.widen()
        self.value = max(self.values)
        if len(self.values) < len(self.cells):
            untried = self.first_sight.item(len(self.values)) - MARGIN
            if untried > self.value:
                self.value = untried
                self.widen()

    def widen(self) -> None:
        """Search the next move too, if there is one."""
        move = len(self.values)
        if move < len(self.cells):
            self.values.append(self.first_sight.item(move))
            self.visits.append(0)
            self.open.append(move)


Path = list[tuple[Node, int]]  # from the root: each node, and the move taken there


class Tree:
    """The nodes of a search, by position. It may be kept from one move of a game to the next."""

    def __init__(self, board: Board, score: Callable[[Ints], Floats], discount: float) -> None:
        self.board = board
        self.discount = discount
        self._score = score
        self._nodes: dict[bytes, Node] = {}

    def __len__(self) -> int:
        return len(self._nodes)

    def emptied(self) -> "Tree":
        return Tree(self.board, self._score, self.discount)

    def root_at(self, marks: Ints) -> Node:
        """Search from this position, (cells,), and keep only what can follow from it."""
        played = marks != EMPTY
        held = marks[played].tobytes()
        nodes = self._nodes.items()
        self._nodes = {key: node for key, node in nodes if node.marks[played].tobytes() == held}
        wins, threats = self.board.wins_and_threats(marks[None])
        if wins.any() or threats.any():
            return self._forced_root(marks, wins[0], threats[0])
        self._add_nodes(marks[None])
        return self._nodes[marks.tobytes()]

    def _forced_root(self, marks: Ints, wins: Bools, threats: Bools) -> Node:
        """Make a root that has a win or a threat. No other node has, as those are played out."""
        root = Node(marks, self._score(marks[None])[0].clip(-1, 1))
        for _ in root.cells:
            root.widen()
        threat_count = np.count_nonzero(threats)
        for move, cell in enumerate(root.cells):
            leaves_a_threat = threat_count > int(threats[cell])
            if wins[cell] or leaves_a_threat:
                root.update(move, ENDINGS[WINS if wins[cell] else LOSES], is_proved=True)
        return root

    def grow(self, root: Node, leaves: int = LEAVES) -> None:
        """Look at up to so many more positions, and carry their values back to the root."""
        descents = [self._descend(root) for _ in range(leaves)]
        paths = [path for path in descents if path]
        if not paths:
            return
        ends = [path[-1] for path in paths]
        before = np.array([node.marks for node, _ in ends])
        cells = np.array([node.cells[move] for node, move in ends])
        line = follow_forced(self.board, after_moves(before, np.arange(len(ends)), cells))
        self._add_nodes(line.marks[line.end == OPEN])
        results = zip(line.marks, line.blocks.tolist(), line.end.tolist(), strict=True)
        for path, (marks, blocks, end) in zip(paths, results, strict=True):
            node, move = path[-1]
            node.pending.remove(move)
            if end == OPEN:
                node.edges[move] = 1 + blocks, self._nodes[marks.tobytes()]
            else:
                node.update(move, self._earlier(ENDINGS[end], 1 + blocks), is_proved=True)
                path.pop()
            self._back_up(path)

    def _add_nodes(self, marks: Ints) -> None:
        """Ask the network about the positions that have no node yet, and give each one."""
        by_key = {row.tobytes(): row for row in marks}
        new = [key for key in by_key if key not in self._nodes]
        if not new:
            return
        values = self._score(np.array([by_key[key] for key in new])).clip(-1, 1)
        for key, own_values in zip(new, values, strict=True):
            self._nodes[key] = Node(by_key[key], own_values)

    def _descend(self, root: Node) -> Path:
        """The path to the most promising leaf; empty if it needs no more work from the network."""
        path = []
        node = root
        while not node.is_solved:
            move = node.select()
            if move is None:
                break
            path.append((node, move))
            node.visits[move] += 1
            node.total_visits += 1
            if move not in node.edges:
                node.pending.add(move)
                return path
            _, node = node.edges[move]
        self._back_up(path)  # another path may have solved the node
        return []

    def _back_up(self, path: Path) -> None:
        for node, move in reversed(path):
            distance, child = node.edges[move]
            node.update(move, self._earlier(child.value, distance), is_proved=child.is_solved)

    def _earlier(self, value: float, moves: int) -> float:
        """A position's value, as the side to move saw it so many moves before."""
        if abs(value) <= 1:
            return (-self.discount) ** moves * value
        sign = -1 if moves % 2 else 1
        return sign * (value - moves if value > 0 else value + moves)
