"""A class of small learners, as students write them, each able to carry one planted bug.

A board is a string of x, o and -, and a move is a cell from 0. Nothing here uses qttt.
"""

import random
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
TURNED = (6, 3, 0, 7, 4, 1, 8, 5, 2)
START = "-" * 9
REWARDS = ((1, 0, -1), (1, 0.5, 0), (10, 1, -10), (100, 10, -50))  # a win, a draw and a loss
STYLES = ("against random", "sarsa", "two agents", "monte carlo", "negamax", "afterstates")
# Each bug, the finding that names it, and the styles in which it cannot be written.
BUGS = {
    "stores the board after the move": ("occupied_cells", ["afterstates"]),
    "turns the board and not the move": ("occupied_cells", ["afterstates"]),
    "no check after the opponent's move": ("plays_on", STYLES[2:]),
    "misses a diagonal": ("plays_on", []),
    "swaps the rewards": ("win_punished", []),
    "updates only the last move": ("no_propagation", []),
    "no minus": ("loss_rewarded", [style for style in STYLES if style != "negamax"]),
    "any win pays": ("loss_rewarded", ["negamax"]),
    "the loser is not updated": ("loss_not_punished", ["negamax"]),
    "checks for a full board first": ("last_win_is_draw", []),
    "trains one side": ("untrained_side", ["negamax", "afterstates"]),
}


@dataclass(frozen=True)
class Student:
    style: str
    bug: str | None
    episodes: int
    rewards: tuple[float, float, float]
    start: float | None  # None is small random numbers
    alpha: float
    gamma: float
    epsilon: float
    decays: bool  # whether epsilon falls from 1 to its own value
    sides: str  # that it learns to play
    saves: str  # "nine" values a row, the "legal" moves, or only those "updated"
    seed: int


def student(seed: int, style: str, bug: str | None) -> Student:
    rng = random.Random(f"{seed} {style} {bug}")
    trains_one = bug == "trains one side"
    return Student(
        style=style,
        bug=bug,
        episodes=rng.choice([3_000, 5_000, 10_000, 20_000, 30_000]),
        rewards=rng.choice(REWARDS),
        start=rng.choice([0.0, 0.0, 0.5, None]),
        alpha=rng.choice([0.1, 0.2, 0.3, 0.5, 0.9]),
        gamma=rng.choice([0.8, 0.9, 0.95, 1.0]),
        epsilon=rng.choice([0.1, 0.2, 0.3]),
        decays=rng.random() < 0.5,
        sides=rng.choice(["x", "x", "o", "xo"]) if style in STYLES[:2] and not trains_one else "xo",
        saves=rng.choice(["nine", "legal"] + ["updated"] * (not trains_one)),
        seed=seed,
    )


@cache
def winner(board: str, lines: tuple) -> str | None:
    return next((board[a] for a, b, c in lines if board[a] == board[b] == board[c] != "-"), None)


@cache
def legal(board: str) -> list[int]:
    return [cell for cell in range(9) if board[cell] == "-"]


@cache
def played(board: str, cell: int, mark: str) -> str:
    return board[:cell] + mark + board[cell + 1 :]


class Learner:
    def __init__(self, settings: Student) -> None:
        self.settings, self.bug = settings, settings.bug
        self.rng, self.epsilon = random.Random(settings.seed), settings.epsilon
        self.rows = defaultdict(lambda: [self.first_value() for _ in range(9)])
        self.after = defaultdict(self.first_value)  # values of positions, for who just moved
        self.updated = set()

    def train(self) -> dict:
        settings = self.settings
        for episode in range(settings.episodes):
            if settings.decays:
                self.epsilon = max(settings.epsilon, 1 - 1.5 * episode / settings.episodes)
            self.episode(settings.sides[episode % len(settings.sides)])
        return self.saved()

    def episode(self, side: str) -> None:
        style = self.settings.style
        learners = side if style in STYLES[:2] else "xo"
        history = {mark: [] for mark in learners}
        board, mark, result = START, "x", None
        while result is None:
            cell = self.choose(board, mark) if mark in learners else self.rng.choice(legal(board))
            if mark in learners:
                self.before_move(history[mark], board, cell, mark)
            before, board = board, played(board, cell, mark)
            skips_check = self.bug == "no check after the opponent's move" and mark not in learners
            result = None if skips_check and "-" in board else self.result(board)
            if style == "negamax":
                self.negamax(before, cell, mark, board, result)
            last, mark = mark, "xo"[mark == "x"]
        for mark in learners if style != "negamax" else ():
            if mark == last or self.bug != "the loser is not updated":
                self.finish(history[mark], mark, self.reward(result, mark))

    def choose(self, board: str, mark: str) -> int:
        cells = legal(board)
        if self.settings.style == "afterstates":
            values = [self.after[played(board, cell, mark)] for cell in cells]
        else:
            row = self.rows[board]
            values = [row[cell] for cell in cells]
        if self.rng.random() < self.epsilon:
            return self.rng.choice(cells)
        best = max(values)
        return self.rng.choice([c for c, value in zip(cells, values, strict=True) if value == best])

    def result(self, board: str) -> str | None:
        if self.bug == "checks for a full board first" and "-" not in board:
            return "draw"
        lines = LINES[:-1] if self.bug == "misses a diagonal" else LINES
        return winner(board, lines) or (None if "-" in board else "draw")

    def reward(self, result: str, mark: str) -> float:
        win, draw, loss = self.settings.rewards
        if self.bug == "swaps the rewards":
            win, loss = loss, win
        if result == "draw":
            return draw
        return win if result == mark or self.bug == "any win pays" else loss

    def before_move(self, history: list, board: str, cell: int, mark: str) -> None:
        """The one-step learners update their previous move, now that they see what came of it."""
        style, row = self.settings.style, self.rows[board]
        if history and style in STYLES[:3] and self.bug != "updates only the last move":
            later = row[cell] if style == "sarsa" else max(row[each] for each in legal(board))
            self.update(*history[-1], mark, self.settings.gamma * later)
        history.append((board, cell))

    def negamax(self, board: str, cell: int, mark: str, after: str, result: str | None) -> None:
        if result:
            self.update(board, cell, mark, self.reward(result, mark))
        elif self.bug != "updates only the last move":
            later = max(self.rows[after][each] for each in legal(after))
            sign = 1 if self.bug == "no minus" else -1
            self.update(board, cell, mark, sign * self.settings.gamma * later)

    def finish(self, history: list, mark: str, target: float) -> None:
        is_one_step = self.settings.style in STYLES[:3] or self.bug == "updates only the last move"
        for board, cell in reversed(history[-1:] if is_one_step else history):
            value = self.update(board, cell, mark, target)
            target = self.settings.gamma * (
                value if self.settings.style == "afterstates" else target
            )

    def update(self, board: str, cell: int, mark: str, target: float) -> float:
        if self.bug == "trains one side" and mark == "o":
            return target
        if self.bug == "turns the board and not the move" and self.rng.random() < 0.5:
            board = "".join(board[at] for at in TURNED)
        if self.bug == "stores the board after the move" or self.settings.style == "afterstates":
            board = played(board, cell, mark)
        is_after = self.settings.style == "afterstates"
        holder, key = (self.after, board) if is_after else (self.rows[board], cell)
        holder[key] += self.settings.alpha * (target - holder[key])
        self.updated.add(board if is_after else (board, cell))
        return holder[key]

    def first_value(self) -> float:
        start = self.settings.start
        return self.rng.uniform(-0.01, 0.01) if start is None else start

    def saved(self) -> dict:
        saves = self.settings.saves
        if self.settings.style == "afterstates":
            kept = (b for b in self.after if saves != "updated" or b in self.updated)
            return {board.replace("-", " "): self.after[board] for board in kept}
        table = {}
        for board, row in self.rows.items():
            cells = [cell for cell in range(9) if (board, cell) in self.updated]
            cells = sorted({*cells, *legal(board)}) if saves == "legal" else cells
            key = tuple({"x": 1, "o": -1, "-": 0}[mark] for mark in board)
            table[key] = row if saves == "nine" else {cell: row[cell] for cell in cells}
        return table


@cache
def preset(loss: float, draw: float, start: float, win: float) -> dict:
    """Every arrangement of marks, with the value that X gives it before it learns anything."""
    values = {}
    for marks in product("-xo", repeat=9):
        board = "".join(marks)
        has_line = [any(board[a] == board[b] == board[c] == m for a, b, c in LINES) for m in "xo"]
        unfinished = start if "-" in board else draw
        values[board] = win if has_line[0] else loss if has_line[1] else unfinished
    return values


def textbook(settings: Student, learns_replies: bool = False) -> dict:
    """Sutton and Barto's learner of X's boards, which gives all 3^9 a value beforehand."""
    rng = random.Random(settings.seed)
    win, draw, loss = settings.rewards
    values = dict(preset(loss, draw, settings.start or 0, win))
    for _ in range(settings.episodes):
        board, mark, earlier = START, "x", None
        while legal(board) and not winner(board, LINES):
            options = [played(board, cell, mark) for cell in legal(board)]
            explores = mark == "x" and rng.random() < settings.epsilon
            board = rng.choice(options) if mark == "o" or explores else max(options, key=values.get)
            if mark == "x" or learns_replies or winner(board, LINES):
                if earlier and not explores:
                    values[earlier] += settings.alpha * (values[board] - values[earlier])
                earlier = board
            mark = "xo"[mark == "x"]
    return values


def sound_table(seed: int) -> tuple[Student, dict]:
    """A sound learner of any kind, start, rewards and age, and the table that it saves."""
    rng = random.Random(seed)
    style = [*STYLES, "textbook", "textbook of every board"][seed % 8]
    choices = [*REWARDS, (1, 0.5, -1), (1, -0.1, -1)]
    if style not in STYLES[:5]:  # a learner of boards may value a draw as a loss, to aim for wins
        choices.append((1, 0, 0))
    win, draw, loss = rewards = rng.choice(choices)
    settings = replace(
        student(seed, style, None),
        rewards=rewards,
        start=rng.choice([0.0, 0.0, 0.5, None, win, (win + loss) / 2, draw, loss]),
        episodes=rng.choice([1, 10, 30, 100, 300, 600, 1_000, 3_000]),
    )
    if style in STYLES:
        return settings, Learner(settings).train()
    return settings, textbook(settings, learns_replies=style != "textbook")


def one_mark(settings: Student, marks: tuple, is_full: bool) -> dict:
    """Q-learning of an agent that has the first of `marks` whoever opens, against random play.

    With `is_full`, every arrangement of marks has a row.
    """
    learner = Learner(settings)
    if is_full:
        for board in preset(0, 0, 0, 0):
            learner.rows[board]
    for episode in range(settings.episodes):
        board, mark, history, result = START, "xo"[episode % 2], [], None
        while result is None:
            cell = learner.choose(board, "x") if mark == "x" else learner.rng.choice(legal(board))
            if mark == "x":
                learner.before_move(history, board, cell, "x")
            board, mark = played(board, cell, mark), "xo"[mark == "x"]
            result = learner.result(board)
        learner.finish(history, "x", learner.reward(result, "x"))
    spelled = dict(zip("xo-", marks, strict=True))
    return {tuple(map(spelled.get, b)): row for b, row in learner.rows.items()}
