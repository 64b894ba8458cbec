"""Check a finding's words against the table, by plain loops that share no code with qttt."""

import re
from functools import cache

from pytest import approx

from tests.reference import GAME, STATES, legal, play, turn


def wins(state, cell):
    return GAME.won(play(state, cell))


@cache
def kinds_of(state, cell):
    after = play(state, cell)
    if GAME.won(after):
        return {"win", "last win" if len(legal(state)) <= 2 else "earlier win"}
    replies = [wins(after, reply) for reply in legal(after)]
    if any(replies):
        return {"risk", "loss"} if all(replies) else {"risk"}
    if len(replies) <= 1:
        return {"draw"}
    later = [play(after, reply) for reply in legal(after)]
    is_fork = all(any(wins(each, move) for move in legal(each)) for each in later)
    has_a_win = any(wins(state, move) for move in legal(state))
    return {"safe", "fork"} if is_fork and not has_a_win else {"safe"}


class Claims:
    """`rows` maps a state to each cell's value for the mover. Cells count from 1."""

    def __init__(self, rows, side):
        self.rows = {state: row for state, row in rows.items() if turn(state) == side}
        self.moves = [(s, cell) for s in STATES if turn(s) == side for cell in legal(s)]

    def values(self, kind):
        """None stands for a move with no value."""
        return [self.rows.get(s, {}).get(c) for s, c in self.moves if kind in kinds_of(s, c)]

    def saved(self, kind):
        return [value for value in self.values(kind) if value is not None]

    def occupied_cells(self, count):
        rows = [(s, row) for s, row in self.rows.items() if row and not GAME.over(s)]
        tops = [(s, row, max(row.values())) for s, row in rows]
        assert count == sum(all(row.get(c) != top for c in legal(s)) for s, row, top in tops)

    def plays_on(self, count):
        rows = [(s, row) for s, row in self.rows.items() if GAME.won(s)]
        rows = [(s, row) for s, row in rows if not all(GAME.won(s.replace(m, "-")) for m in "xo")]
        assert count == sum(len({row[c] for c in legal(s) if c in row}) > 1 for s, row in rows)

    def untrained(self, count, value):
        values = [v for kind in ("win", "risk", "draw", "safe") for v in self.saved(kind)]
        assert values == approx([value] * int(count))

    untrained_side = untrained

    def diverged(self, first, second, _zero=None):
        sizes = [abs(value) for value in self.saved("win")]
        if _zero is None:
            assert all(size / first == approx(round(size / first), abs=0.01) for size in sizes)
            assert max(sizes) == approx(first * second, rel=1e-4)
        else:
            others = [value for kind in ("risk", "draw", "safe") for value in self.saved(kind)]
            assert first == sum(value > second * max(sizes) for value in others)

    def win_punished(self, count):
        lowest = min(self.saved("risk"))
        assert count == sum(value < lowest for value in self.saved("win"))

    def loss_rewarded(self, count, kind="loss"):
        draw = max(self.saved("draw"))
        assert count == sum(value > draw for value in self.saved(kind))

    def weak_opponent(self, count):
        self.loss_rewarded(count, "risk")

    def last_win_is_draw(self, *shown):
        best = [max(self.saved(kind)) for kind in ("last win", "draw", "earlier win")]
        assert [abs(value) for value in best] == approx([abs(value) for value in shown], rel=1e-5)

    def no_propagation(self, count, bar, others):
        values = self.values("safe")
        if others == len(values):
            (only,) = set(values) - {None} or {0}
            assert abs(only) == approx(abs(bar), rel=1e-5)
        else:
            only, values = 0, self.values("fork")
            assert others == len(values) and max(self.saved("fork")) <= bar == 0
        assert count == sum(value > only for value in self.saved("win"))

    def loss_not_punished(self, count, draw):
        risks, best = self.saved("risk"), max(self.saved("draw"))
        assert count == len(risks) and min(risks) >= best and abs(best) == approx(abs(draw), 1e-5)

    def unexplored(self, *numbers):
        *count, total, start = numbers
        values = self.values("win")
        start = approx(abs(start), rel=1e-5, abs=0)
        untried = [value for value in values if value is None or abs(value) == start]
        assert total == len(values) and len(untried) == (count or [total])[0]

    def never_blocks(self, count, fails):
        misses = []
        for state in (s for s, row in self.rows.items() if row and not GAME.over(s)):
            kinds = {cell: kinds_of(state, cell) for cell in legal(state)}
            safe = [cell for cell in kinds if "risk" not in kinds[cell]]
            if len(safe) == 1 < len(kinds) and "win" not in kinds[safe[0]]:
                row = {cell: self.rows[state].get(cell, 0) for cell in kinds}
                misses.append([c for c in row if row[c] == max(row.values())] != safe)
        assert (count, fails) == (len(misses), sum(misses))


def check(finding, rows):
    fact, example = finding.text.split(" One is ")
    numbers = re.findall(r"-?\d(?:[\d,]*\d)?(?:\.\d+)?(?:e[-+]\d+)?", fact)
    claims = Claims(rows, finding.side)
    getattr(claims, finding.code)(*(float(number.replace(",", "")) for number in numbers))
    place = r"(?:cell|the move) (\d) in (?:\S+\(')?(\S{9})(?:'\))?(?:, at (\S+)\.)?"
    cell, state, value = re.match(place, example).groups()
    assert state.replace("_", "-") == finding.example and turn(finding.example) == finding.side
    if value:
        assert abs(rows[finding.example][int(cell)]) == approx(abs(float(value)), rel=1e-5)
