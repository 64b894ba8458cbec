"""Tic-tac-toe on strings, by plain recursion. It shares no code with qttt, so it can judge it."""

from fractions import Fraction
from functools import cache
from itertools import product


class Reference:
    def __init__(self, rows=3, cols=3, win=3):
        self.rows, self.cols, self.cells = rows, cols, rows * cols
        self.lines = []
        for row, col, (down, right) in product(
            range(rows), range(cols), [(0, 1), (1, 0), (1, 1), (1, -1)]
        ):
            squares = [(row + i * down, col + i * right) for i in range(win)]
            if all(0 <= r < rows and 0 <= c < cols for r, c in squares):
                self.lines.append([r * cols + c for r, c in squares])
        self.won = cache(self.won)
        self.values = cache(self.values)
        self.outcome = cache(self.outcome)

    def won(self, state):
        return any(
            state[line[0]] != "-" and all(state[cell] == state[line[0]] for cell in line)
            for line in self.lines
        )

    def over(self, state):
        return "-" not in state or self.won(state)

    def values(self, state):
        """Cell (from 1) -> the tuned rule's fixed point."""
        values = {}
        for cell in legal(state):
            after = play(state, cell)
            reward = self.cells if self.won(after) else -1
            values[cell] = reward - (
                0 if self.over(after) else 0.9 * max(self.values(after).values())
            )
        return values

    def outcome(self, state, cell):
        """(result, moves of both sides) after playing `cell`: fastest win, slowest loss."""
        after = play(state, cell)
        if self.over(after):
            return int(self.won(after)), 1
        replies = (self.outcome(after, reply) for reply in legal(after))
        result, moves = max(replies, key=lambda pair: (pair[0], -pair[0] * pair[1]))
        return -result, moves + 1

    def best(self, state):
        values = self.values(state)
        return [cell for cell in values if values[cell] > max(values.values()) - 1e-9]

    def states(self):
        """Every reachable, unfinished state, sorted."""
        found, layer = [], {"-" * self.cells}
        while layer:
            found += layer
            layer = {play(s, cell) for s in layer for cell in legal(s)}
            layer = {s for s in layer if not self.over(s)}
        return sorted(found)

    def symmetries(self):
        """Each as a list: the image's cell i comes from this cell, both from 0."""
        grid = [[r * self.cols + c for c in range(self.cols)] for r in range(self.rows)]
        grids = [grid, grid[::-1]]
        grids += [[row[::-1] for row in g] for g in grids]
        if self.rows == self.cols:
            grids += [list(zip(*g, strict=True)) for g in grids]
        return [[cell for row in g for cell in row] for g in grids]


@cache
def legal(state):
    return [cell for cell, mark in enumerate(state, 1) if mark == "-"]


@cache
def turn(state):
    return "x" if state.count("x") == state.count("o") else "o"


@cache
def play(state, cell):
    assert state[cell - 1] == "-"
    return state[: cell - 1] + turn(state) + state[cell:]


GAME = Reference()
STATES = GAME.states()
SWAP = str.maketrans("xo", "ox")
# Every state and side to move, whoever opened, with the state that stands for it in a table.
CASES = [(s, turn(s), s) for s in STATES]
CASES += [(s.translate(SWAP), turn(s).translate(SWAP), s) for s in STATES]


@cache
def chances(choose, side, state="-" * 9):
    """The exact (win, loss) of `side` against random play. `choose(state)` lists its cells."""
    if GAME.over(state):
        has_lost = turn(state) == side
        return (Fraction(not has_lost), Fraction(has_lost)) if GAME.won(state) else (0, 0)
    cells = choose(state) if turn(state) == side else legal(state)
    after = [chances(choose, side, play(state, cell)) for cell in cells]
    return tuple(sum(each) / Fraction(len(cells)) for each in zip(*after, strict=True))
