"""Sound tabular learners in seven styles, as source text that `mutants.py` can change.

Each text defines `episode(side)`. It runs with the rules, the table `q`, the function `choose`
and the fields of `Settings` as its globals. Nothing here uses qttt.
"""

import random
from collections import defaultdict
from dataclasses import asdict, dataclass

from students import LINES, START, legal, played, winner

SHARED = """
def reward(board, mark):
    if has_won(board, mark):
        return win
    if has_won(board, other(mark)):
        return loss
    return draw

def update(board, cell, target):
    error = target - q[board][cell]
    q[board][cell] = q[board][cell] + alpha * error

def best(board):
    return max(q[board][cell] for cell in legal(board))
"""
SOURCES = {
    "against random": """
def episode(side):
    board = first_position(side)
    while not is_over(board):
        cell = choose(board)
        after = play(board, cell)
        later = after if is_over(after) else play(after, random_move(after))
        target = reward(later, side) if is_over(later) else step + gamma * best(later)
        update(board, cell, target)
        board = later
""",
    "sarsa": """
def episode(side):
    board = first_position(side)
    cell = choose(board)
    while not is_over(board):
        after = play(board, cell)
        later = after if is_over(after) else play(after, random_move(after))
        if is_over(later):
            update(board, cell, reward(later, side))
            return
        following = choose(later)
        update(board, cell, step + gamma * q[later][following])
        board, cell = later, following
""",
    "two agents": """
def episode(side):
    board, last = START, {}
    while not is_over(board):
        mark, cell = turn(board), choose(board)
        if mark in last:
            before, move = last[mark]
            update(before, move, step + gamma * best(board))
        last[mark] = board, cell
        board = play(board, cell)
    before, move = last[mark]
    update(before, move, reward(board, mark))
    before, move = last[other(mark)]
    update(before, move, reward(board, other(mark)))
""",
    "monte carlo": """
def episode(side):
    moves, final = self_play()
    for mark in "xo":
        target = reward(final, mark)
        for board, cell in reversed(moves[mark]):
            update(board, cell, target)
            target = step + gamma * target
""",
    "negamax": """
def episode(side):
    board = START
    while not is_over(board):
        cell = choose(board)
        after = play(board, cell)
        target = reward(after, turn(board)) if is_over(after) else step - gamma * best(after)
        update(board, cell, target)
        board = after
""",
    "afterstates": """
def episode(side):
    moves, final = self_play()
    for mark in "xo":
        target = reward(final, mark)
        for board, cell in reversed(moves[mark]):
            update(board, cell, target)
            target = step + gamma * q[board][cell]
""",
    "backward replay": """
def episode(side):
    moves, final = self_play()
    for mark in "xo":
        board, cell = moves[mark][-1]
        update(board, cell, reward(final, mark))
        for (board, cell), (later, _) in reversed(list(zip(moves[mark], moves[mark][1:]))):
            update(board, cell, step + gamma * best(later))
""",
}
HELD_OUT = "backward replay"  # the laws were not tuned on this style
PLAYS_ONE_SIDE = ("against random", "sarsa")
REWARDS = ((1, 0, -1), (1, 0, -1), (1, 0.5, 0), (1, 0.1, 0), (1, 0.5, -1), (10, 1, -10))


@dataclass(frozen=True)
class Settings:
    style: str
    episodes: int
    win: float
    draw: float
    loss: float
    step: float  # the reward of a move that does not end the game
    start: float
    noise: float  # starting values are random within this distance of `start`
    alpha: float
    gamma: float
    epsilon: float
    sides: str  # that it learns to play
    saves_nine: bool  # values a row, or only those of the legal moves
    seed: int


def settings_for(style: str, seed: int) -> Settings:
    rng = random.Random(f"{style} {seed}")
    win, draw, loss = rng.choice(REWARDS)
    start, noise = rng.choice([(0, 0), (0, 0), (0, 0), (0.3, 0), (0.5, 0), (1, 0), (0, 0.01)])
    return Settings(
        style=style,
        episodes=rng.choice([5_000, 10_000, 20_000, 30_000]),
        win=win,
        draw=draw,
        loss=loss,
        step=rng.choice([0, 0, 0, -0.01, -0.05]),
        start=start,
        noise=noise,
        alpha=rng.choice([0.1, 0.2, 0.3, 0.5, 0.9]),
        gamma=rng.choice([0.8, 0.9, 0.95, 1.0]),
        epsilon=rng.choice([0.1, 0.2, 0.3, 0.5]),
        sides=rng.choice(["x", "o", "xo"]) if style in PLAYS_ONE_SIDE else "xo",
        saves_nine=rng.random() < 0.5,
        seed=seed,
    )


def turn(board: str) -> str:
    return "ox"[board.count("-") % 2]


def other(mark: str) -> str:
    return "xo"[mark == "x"]


def play(board: str, cell: int) -> str:
    return played(board, cell, turn(board))


def has_won(board: str, mark: str) -> bool:
    return winner(board, LINES) == mark


def is_over(board: str) -> bool:
    return "-" not in board or winner(board, LINES) is not None


class AfterstateRow:
    """A row whose cells are the values of the positions that its moves lead to."""

    def __init__(self, values: dict, board: str) -> None:
        self.values, self.board = values, board

    def __getitem__(self, cell: int) -> float:
        return self.values[play(self.board, cell)]

    def __setitem__(self, cell: int, value: float) -> None:
        self.values[play(self.board, cell)] = value


class Run:
    """One training run of a source text."""

    def __init__(self, source: str, settings: Settings) -> None:
        self.settings, self.rng = settings, random.Random(settings.seed)
        self.positions = defaultdict(self.first_value)
        self.q, self.moves_left = {}, 9 * settings.episodes
        names = {each.__name__: each for each in (turn, other, play, has_won, is_over, legal)}
        for name in ("choose", "random_move", "first_position", "self_play"):
            names[name] = getattr(self, name)
        names |= asdict(settings) | {"START": START, "q": self}
        exec(source, names)
        for number in range(settings.episodes):
            names["episode"](settings.sides[number % len(settings.sides)])

    def __getitem__(self, board: str) -> list | AfterstateRow:
        if board not in self.q:
            self.q[board] = (
                AfterstateRow(self.positions, board)
                if self.settings.style == "afterstates"
                else [self.first_value() for _ in range(9)]
            )
        return self.q[board]

    def first_value(self) -> float:
        return self.settings.start + self.settings.noise * self.rng.uniform(-1, 1)

    def random_move(self, board: str) -> int:
        return self.rng.choice(legal(board))

    def choose(self, board: str) -> int:
        self.moves_left -= 1
        if self.moves_left < 0:
            raise RuntimeError("a game never ends")
        row, cells = self[board], legal(board)
        if self.rng.random() >= self.settings.epsilon:
            top = max(row[cell] for cell in cells)
            cells = [cell for cell in cells if row[cell] == top] or cells
        return self.rng.choice(cells)

    def first_position(self, side: str) -> str:
        return START if side == "x" else play(START, self.random_move(START))

    def self_play(self) -> tuple[dict[str, list], str]:
        """Play a game. Return each side's positions and moves, and the final board."""
        board, moves = START, {"x": [], "o": []}
        while not is_over(board):
            cell = self.choose(board)
            moves[turn(board)].append((board, cell))
            board = play(board, cell)
        return moves, board

    def by_move(self) -> dict[str, dict[int, float]]:
        """Return the value of each legal move, in the positions that it has met."""
        return {board: {cell: row[cell] for cell in legal(board)} for board, row in self.q.items()}

    def saved(self) -> dict:
        """Return the table as its author would save it."""
        if self.settings.style == "afterstates":
            return {board.upper(): value for board, value in self.positions.items()}
        rows = self.q if self.settings.saves_nine else self.by_move()
        return {board.upper(): row for board, row in rows.items()}
