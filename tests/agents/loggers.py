"""Learners that log their updates, sound in many ways or with one bug. Nothing here uses qttt."""

import random
from collections import defaultdict
from dataclasses import astuple, dataclass
from functools import cache
from itertools import pairwise

from tests.agents.students import LINES, START, legal, played, winner
from tests.reference import GAME, SWAP

HEADER = "state,move,reward,next_state,alpha,gamma,old,new"
STYLES = ("against random", "two agents", "sarsa", "negamax", "monte carlo", "afterstates")
SYMMETRIES = GAME.symmetries()


@cache
def least_image(board):
    """The least of a board's rotations and reflections, and the order of cells that gives it."""
    order = min(SYMMETRIES, key=lambda order: [board[cell] for cell in order])
    return "".join(board[cell] for cell in order), order


@cache
def log_of(kind, settings):
    """Many tests ask for the same log, which is made once."""
    return kind(*settings).run()


@dataclass
class Logger:
    style: str = "against random"
    bug: str | None = None
    episodes: int = 600
    seed: int = 0
    side: str = "x"  # against random play
    rewards: tuple = (1, 0.5, -1)  # a win, a draw and a loss
    cost: float = 0  # of any other move
    start: float | None = 0  # None is small random numbers
    alpha: float = 0.3
    gamma: float = 0.9
    decays: bool = False  # alpha, with each entry's visits
    backwards: bool = False
    shaped: bool = False  # a bonus for the centre
    symmetry: str | None = None  # its log has the boards as "played", or their one "image"
    for_x: bool = False  # O takes the lowest value
    is_relative: bool = False  # the mover is always x
    either_opens: bool = False
    ends_with_none: bool = False
    sets_last_move: bool = False  # outright, to its reward
    logs_final_board: bool = False  # in Monte Carlo, as every line's next state
    punishes_illegal: bool = False  # it may choose any cell, and an occupied one loses

    def log(self):
        """Rows in the order of HEADER. A board is a string of x, o and -."""
        return list(log_of(type(self), astuple(self)))

    def run(self):
        self.rng, self.rows, self.visits = random.Random(self.seed), [], defaultdict(int)
        self.q, self.second = defaultdict(self.first_value), defaultdict(self.first_value)
        for _ in range(self.episodes):
            self.episode()
        return self.rows

    def first_value(self):
        return self.rng.uniform(-0.1, 0.1) if self.start is None else self.start

    def sign(self, mark):
        return -1 if self.for_x and mark == "o" else 1

    def entry(self, board, cell, mark):
        if self.style == "afterstates":
            return played(board, cell, mark), mark
        if self.symmetry:
            board, order = least_image(board)
            cell = order.index(cell)
        return (None if self.bug == "rows are one list" else board), cell, mark

    def choose(self, board, mark):
        cells = legal(board)
        if self.rng.random() < 0.4:
            return self.rng.choice(cells)
        return max(cells, key=lambda cell: self.sign(mark) * self.q[self.entry(board, cell, mark)])

    def result(self, board):
        if self.bug == "full board first" and "-" not in board:
            return "draw"
        lines = LINES[:-1] if self.bug == "misses a diagonal" else LINES
        return winner(board, lines) or (None if "-" in board else "draw")

    def reward(self, result, mark, cell):
        win, draw, loss = self.rewards
        if self.bug == "swaps the rewards":
            win, loss = loss, win
        if result is None:
            return self.sign(mark) * (self.cost + 0.05 * (self.shaped and cell == 4))
        has_won = result == ("x" if self.bug == "pays X's reward" else mark)
        earned = (
            draw if result == "draw" else win if has_won or self.bug == "any win pays" else loss
        )
        if self.bug == "a draw pays who filled the board" and result == "draw":
            earned *= 1 if self.filled_by == mark else -1
        return earned if self.bug == "O is paid for losing" else self.sign(mark) * earned

    def episode(self):
        learners = self.side if self.style in ("against random", "sarsa") else "xo"
        board, mark, game = START, self.rng.choice("xo") if self.either_opens else "x", []
        while not self.result(board):
            if mark in learners and self.punishes_illegal and self.rng.random() < 0.1:
                cell = self.rng.randrange(9)
                if cell not in legal(board):
                    self.update(board, cell, mark, -2, board, 0, mark)
                    return
            elif mark in learners:
                cell = self.choose(board, mark)
            elif self.bug == "the opponent sometimes passes" and self.rng.random() < 0.01:
                game.append((board, None, mark))
                mark = "xo"[mark == "x"]
                continue
            else:
                cell = self.rng.choice(legal(board)[: 1 if self.bug == "same reply" else 9])
            game.append((board, cell, mark))
            board, mark = played(board, cell, mark), "xo"[mark == "x"]
        self.filled_by = "xo"[mark == "x"]
        game += [(board, None, mark)] * 2
        turns = [turn for turn in range(len(game) - 2) if game[turn][2] in learners]
        for turn in reversed(turns) if self.backwards else turns:
            self.learn(game, turn)

    def learn(self, game, turn):
        board, cell, mark = game[turn]
        is_negamax = self.style == "negamax" or self.bug == "next state before the reply"
        after, following, mover = game[turn + (1 if is_negamax else 2)]
        result = self.result(after)
        reward = self.reward(result, mark, cell)
        if self.style == "monte carlo":
            result, moves_left = self.result(game[-1][0]), (len(game) - 3 - turn) // 2
            reward, after = self.gamma**moves_left * self.reward(result, mark, cell), None
        skipped = {
            "the loser is not updated": result not in (None, "draw", mark),
            "the winner is not updated": result == mark,
            "only the last move": turn < len(game) - 4,
        }
        if skipped.get(self.bug):
            return
        future = 0
        if after and (not result or self.bug == "future after the end"):
            future = self.future(board if self.bug == "wrong row" else after, following, mover)
            future *= -1 if is_negamax and not self.for_x and self.bug != "no minus" else 1
        after = game[-1][0] if self.logs_final_board else after
        self.update(board, cell, mark, reward, after, future, mover)

    def future(self, board, following, mark):
        cells = range(9) if self.bug == "occupied cells" or self.punishes_illegal else legal(board)
        if self.style == "sarsa" and following in cells:
            cells = [following]
        values = [self.sign(mark) * self.q[self.entry(board, cell, mark)] for cell in cells]
        if self.bug == "expected sarsa":
            return sum(values) / len(values)
        return self.sign(mark) * (min if self.bug == "minimum" else max)(values, default=0)

    def update(self, board, cell, mark, reward, after, future, mover):
        entry = self.entry(board, cell, mark)
        if self.bug == "double q" and self.rng.random() < 0.5:
            self.q, self.second = self.second, self.q
        self.visits[entry] += 1
        alpha = 1 / (1 + self.visits[entry]) if self.decays else self.alpha
        old, gamma = self.q[entry], self.gamma
        target = reward + gamma * future
        new = {
            "no future": old + alpha * (reward - old),
            "no gamma": old + alpha * (reward + future - old),
            "no alpha": target,
            "old is not subtracted": old + alpha * target,
            "= for +=": alpha * (target - old),
            "brackets": old + alpha * (reward + gamma * (future - old)),
            "target is subtracted": (1 - alpha) * old - alpha * target,
            "integers": int(old + alpha * (target - old)),
        }.get(self.bug, old + alpha * (target - old))
        if self.sets_last_move and self.result(after):
            new = reward
        if self.bug != "never stored":
            self.q[entry] = new
        if self.bug == "unlogged write" and reward < 0:
            self.q[entry] = reward
        if self.bug == "board is not copied":
            board = after
        if self.bug == "next state is stale":
            after = board
        if self.ends_with_none and self.result(after or START):
            after = None
        if self.is_relative:
            board = board.translate(SWAP) if mark == "o" else board
            after = (
                after.translate(SWAP) if after and mover == "o" and not GAME.over(after) else after
            )
            if after and GAME.over(after) and mark == "o":
                after = after.translate(SWAP)
        if self.symmetry == "image":
            (board, order), after = least_image(board), after and least_image(after)[0]
            cell = order.index(cell)
        self.rows.append((board, cell, reward, after, alpha, gamma, old, new))


@dataclass
class BoardLogger:
    """A learner with a value for each board, in the styles that people publish."""

    # Or "own moves", "backwards", "running reward", "monte carlo" or "negamax".
    style: str = "every board"
    bug: str | None = None
    episodes: int = 400
    seed: int = 0
    presets: tuple = (1, 0.5, 0)  # of a won, a drawn and a lost board
    sides: str = "x"  # each of which has a table of its own
    symmetry: bool = False
    logs_final_board: bool = False  # on the last update of a game, when it goes backwards

    def log(self):
        """Rows in the order of HEADER, and then the side whose table it is."""
        return list(log_of(type(self), astuple(self)))

    def run(self):
        self.rng, self.rows, self.values = random.Random(self.seed), [], {}
        for _ in range(self.episodes):
            boards, explored = [START], [False]
            while not GAME.over(boards[-1]):
                mark = "xo"[(len(boards) - 1) % 2]
                options = [played(boards[-1], cell, mark) for cell in legal(boards[-1])]
                explored.append(mark not in self.sides or self.rng.random() < 0.3)
                best = max(options, key=lambda board: self.value(board, mark))
                boards.append(self.rng.choice(options) if explored[-1] else best)
                explored[-1] &= mark in self.sides
            for side in self.sides:
                self.learn(boards, explored, side)
        return self.rows

    def key(self, board, side):
        return (least_image(board)[0] if self.symmetry else board), side

    def earned(self, board, side):
        won = None if self.bug == "full board first" and "-" not in board else winner(board, LINES)
        side = won if self.style == "negamax" or self.bug == "any win pays" else side
        return self.presets[1 if not won else 0 if won == side else 2]

    def value(self, board, side):
        if GAME.over(board) and self.style not in ("running reward", "backwards"):
            return self.earned(board, side)
        return self.values.get(self.key(board, side), self.presets[1] or 0.25)

    def learn(self, boards, explored, side):
        own = boards[1 if side == "x" else 2 :: 2]
        if self.style == "running reward":
            reward = self.earned(boards[-1], side)
            for board in reversed(own):
                reward = self.update(board, side, reward, None, 0.9, 0.9 * reward)
        elif self.style == "backwards":
            reward, later = self.earned(boards[-1], side), self.logs_final_board and boards[-1]
            if self.bug == "the first player is paid for any win" and GAME.won(boards[-1]):
                reward = self.presets[0 if side == "x" else 2]
            future = reward
            for board in reversed(own):
                future = self.update(board, side, reward, later, 0.9, 0.9 * future)
                reward, later = 0, board
        elif self.style == "monte carlo":
            for board in boards[:-1]:
                reward = self.earned(boards[-1], side)
                self.update(board, side, reward, boards[-1], 1, reward)
        else:
            is_told = self.bug != "the loser is not updated" and own[-1] != boards[-1]
            chain = [*own, *boards[-1:] * is_told] if self.style == "own moves" else boards
            for board, later in reversed(list(pairwise(chain))):
                target = self.value(board if self.bug == "wrong row" else later, side)
                target = 1 - target if self.style == "negamax" else target
                target = None if explored[boards.index(later)] else target
                self.update(board, side, 0, later, 1, target)

    def update(self, board, side, reward, later, gamma, target):
        old = self.value(board, side)
        subtracted = 0 if self.bug == "old is not subtracted" else old
        new = old if target is None else old + 0.2 * (target - subtracted)
        if self.bug != "never stored":
            self.values[self.key(board, side)] = new
        self.rows.append((board, "", reward, later, 0.2, gamma, old, new, side))
        return new


def text_of(rows, board=str, move=str, number=str, names_tables=False):
    lines = [HEADER + ",table" * names_tables]
    for state, cell, reward, after, alpha, gamma, old, new, *table in rows:
        fields = [board(state), move(cell), number(reward), board(after) if after else ""]
        fields += [*map(number, (alpha, gamma, old, new)), *table * names_tables]
        lines.append(",".join(fields))
    return "\n".join(lines) + "\n"
