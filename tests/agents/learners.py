"""Small learners as people write them, each able to carry one planted bug."""

import random
from collections import defaultdict
from functools import cache

from tests.reference import GAME, STATES, legal, play, turn

START = "-" * 9
TURNED = [6, 3, 0, 7, 4, 1, 8, 5, 2]


@cache
def learned(episodes=4_000, bug=None, seed=0, start=0.0, backwards=True):
    """Negamax Q-learning from random games: state -> cell from 0 -> value."""
    rng, q = random.Random(seed), defaultdict(dict)
    lines = GAME.lines[:]
    if bug == "misses a diagonal":
        lines.remove([2, 4, 6])

    @cache
    def won(state):
        return any(state[a] == state[b] == state[c] != "-" for a, b, c in lines)

    for _ in range(episodes):
        state, steps = START, []
        while "-" in state and not won(state):
            steps.append((state, rng.choice(legal(state)) - 1))
            state = play(state, steps[-1][1] + 1)
        steps = steps[-1:] if bug == "updates only the last move" else steps
        for state, cell in reversed(steps) if backwards else steps:
            after = play(state, cell + 1)
            later = max((q.get(after, {}).get(c - 1, start) for c in legal(after)), default=0)
            sign = 1 if bug == "adds the opponent's value" else -1
            target = (-1 if bug == "punishes wins" else 1) if won(after) else sign * 0.9 * later
            if bug == "turns the board and not the move" and rng.random() < 0.5:
                state = "".join(state[at] for at in TURNED)
            q[state][cell] = 0.6 * q[state].get(cell, start) + 0.4 * target
    if bug == "trains only X":
        return {s: row if turn(s) == "x" else dict.fromkeys(row, start) for s, row in q.items()}
    return dict(q)


def values_after(q):
    """The value for X of the position after each move."""
    signs = {"x": 1, "o": -1}
    return {play(s, c + 1): signs[turn(s)] * v for s, row in q.items() for c, v in row.items()}


@cache
def mistakes(state):
    """The cells that give up the best result."""
    results = {cell: GAME.outcome(state, cell)[0] for cell in legal(state)}
    return {cell for cell in results if results[cell] < max(results.values())}


def counts(rows, sides="xo", absent=0):
    """For each side, its positions with a value and the wrong ones among them, or None."""
    found = dict.fromkeys("xo") | dict.fromkeys(sides, (0, 0))
    for state in (s for s in STATES if turn(s) in sides and rows.get(s)):
        row = {cell: rows[state].get(cell - 1, absent) for cell in legal(state)}
        row = {cell: value for cell, value in row.items() if value is not None}
        highest = max(row.values(), default=None)
        is_wrong = any(row.get(cell) == highest for cell in mistakes(state) if cell in row)
        found[turn(state)] = found[turn(state)][0] + 1, found[turn(state)][1] + is_wrong
    return found


def counts_in(report):
    sides = {"x": report.x, "o": report.o}
    return {name: s and (s.positions - s.missing, s.wrong) for name, s in sides.items()}
