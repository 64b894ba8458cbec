"""Signs of the common bugs, in a table that is not perfect. They are signs, and prove nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, LETTERS, SIDES, Board, other, sides_to_move
from qttt.game.keys import encode
from qttt.game.state import to_states
from qttt.judge.audit import Audit
from qttt.judge.faults import state_at
from qttt.judge.solver import decisive_grade
from qttt.table.origin import Origin
from qttt.table.qtable import QTable, Rows, origin_of, rows_of
from qttt.words import counted, listed

CAUSES = {
    "unexplored": "too few episodes, or exploration that stops early",
    "untrained_side": "training in one seat and playing in the other",
    "never_blocks": "a flipped sign, adding the opponent's value where it should be subtracted, "
    "or a loss that never reaches the table",
    "no_propagation": "updating only the last move, or bootstrapping from the wrong row",
    "plays_on": "no check for a win after the opponent's move, or a line missing from that check",
    "occupied_cells": "turning the board and not the move, a move that is off by one, or random "
    "starting values",
}
ENOUGH = 30  # cases, before a rate means anything


@dataclass(frozen=True)
class Finding:
    code: str
    side: str
    count: int
    text: str
    example: str  # a state that shows it


Sign = tuple[str, int, str, str]  # the code, the count, what was seen, and an example


def findings_in(table: QTable, audit: Audit) -> list[Finding]:
    origin = origin_of(table)
    saved = rows_of(table)
    if origin:
        keys, rows = np.unique(encode(origin.marks), return_index=True)
        saved = Rows(keys, origin.values[rows])
    values = list(saved.on_graph(audit.graph))
    sides = {side: _Side(audit, values, side) for side in SIDES.values() if audit.has(side)}
    findings = []
    for side, own in sides.items():
        if table.info.get("gives") == "moves":  # with no values, only its play can be judged
            signs = [*own.never_blocks(all_rows=True)]
        elif own.is_blank and other(side) in sides and sides[other(side)].wins_known >= ENOUGH:
            signs = [own.untrained_side()]
        else:
            signs = [*own.unexplored(), *own.never_blocks(own.is_explored), *own.no_propagation()]
            if origin:
                signs += _strays(origin, table.board, side, own.start)
        findings += [
            Finding(
                code, LETTERS[side], count, f"{seen}. That often comes of {CAUSES[code]}.", state
            )
            for code, count, seen, state in signs
        ]
    return findings


class _Side:
    """One side's layers. Each dict has an array for each of them, by depth."""

    def __init__(self, audit: Audit, values: list[Floats], side: int) -> None:
        self.audit, depths = audit, audit.depths(side)
        # All (positions, moves).
        self.wins = {d: audit.graph.layers[d].wins for d in depths}
        self.loses = {d: audit.grades[d] == decisive_grade(2) for d in depths}  # at once
        self.start = self._start({d: values[d] for d in depths})
        self.known = {d: ~np.isnan(values[d]) & (values[d] != self.start) for d in depths}
        self.wins_known = _total({d: self.known[d] & self.wins[d] for d in depths})
        self.is_blank = not _total(self.known)
        self.is_explored = self.wins_known >= 0.9 * _total(self.wins)

    def untrained_side(self) -> Sign:
        rows = {d: ~self.audit.missing[d] for d in self.known}
        seen = (
            f"All {_total(rows):,} of its rows are at the starting value, unlike the other side's"
        )
        return "untrained_side", _total(rows), seen, self._first(rows)

    def unexplored(self) -> Iterator[Sign]:
        moves, wins = sum(known.size for known in self.known.values()), _total(self.wins)
        untried, untried_wins = moves - _total(self.known), wins - self.wins_known
        a_win_earns_the_start = not self.wins_known and untried < moves / 2
        if untried_wins > 0.002 * wins and not a_win_earns_the_start:
            seen = (
                f"{untried:,} of its {moves:,} legal moves, with {untried_wins:,} of the {wins:,} "
                "that win at once, are absent or at the starting value"
            )
            rows = {d: (self.wins[d] & ~self.known[d]).any(axis=1) for d in self.known}
            yield "unexplored", untried, seen, self._first(rows)

    def never_blocks(self, all_rows: bool) -> Iterator[Sign]:
        """Unless `all_rows`, only rows with every move learned count: the rest are unexplored."""
        cases, blocked, chance, fails = 0, 0.0, 0.0, {}
        for d, loses in self.loses.items():
            top, moves = self.audit.top[d], loses.shape[1]
            rows = (loses.sum(axis=1) == moves - 1) & loses.any(axis=1) & ~self.wins[d].any(axis=1)
            rows &= ~self.audit.missing[d] & (all_rows | self.known[d].all(axis=1))
            cases, chance = cases + rows.sum(), chance + rows.sum() / moves
            blocked += ((top & ~loses)[rows].sum(axis=1) / top[rows].sum(axis=1)).sum()
            fails[d] = rows & (top & loses).any(axis=1)
        slack = 0.15 if all_rows else 0.05  # a sound table that is half learned is near chance too
        if cases >= 5 * ENOUGH and blocked <= chance + slack * (cases - chance):
            seen = (
                f"It blocks a single threat in {blocked / cases:.0%} of {cases:,} positions, "
                f"where chance blocks {chance / cases:.0%}"
            )
            yield "never_blocks", _total(fails), seen, self._first(fails)

    def no_propagation(self) -> Iterator[Sign]:
        """A sound run too is slow to reach the openings, but by now it would be on its way."""
        quiet = {
            d: ~(self.wins[d] | self.loses[d]).any(axis=1)
            for d in self.known
            if self.known[d].shape[1] > 2
        }
        if _total({d: self.known[d][rows] for d, rows in quiet.items()}) or not _total(quiet):
            return
        only_wins = _total(self.known) == self.wins_known
        if self.wins_known >= (5 * ENOUGH if only_wins else max(ENOUGH, 0.8 * _total(self.wins))):
            seen = (
                f"{self.wins_known:,} winning moves have learned values, but none of the "
                f"{_total(quiet):,} rows before a threat has any, the openings among them"
            )
            yield "no_propagation", _total(quiet), seen, self._first(quiet)

    def _start(self, values: dict[int, Floats]) -> float:
        """The most common value that a win and an outright loss share, as neither was learned."""
        at_wins, at_losses = (
            np.concatenate([values[d][flags[d]] for d in values])
            for flags in (self.wins, self.loses)
        )
        distinct, counts = np.unique(at_losses[np.isin(at_losses, at_wins)], return_counts=True)
        return float(distinct[counts.argmax()]) if counts.max(initial=0) >= 10 else 0.0

    def _first(self, rows: dict[int, Bools]) -> str:
        depth = next(d for d, flags in rows.items() if flags.any())
        return state_at(self.audit, depth, int(rows[depth].argmax()))


def _total(flags: dict[int, Bools]) -> int:
    return sum(int(each.sum()) for each in flags.values())


def _strays(origin: Origin, board: Board, side: int, start: float) -> Iterator[Sign]:
    """Learned values where no move can be made."""
    rows = sides_to_move(origin.marks) == side
    marks, values = origin.marks[rows], origin.values[rows]
    legal, known = marks == EMPTY, ~np.isnan(values) & (values != start)
    # Some programs give every cell of a finished board the game's result, or keep it in a cell.
    is_flat = (values == values[:, :1]).all(axis=1)
    finished = board.has_line(marks == other(side)) & ~board.has_line(marks == side)
    if (went_on := finished & (known & legal).any(axis=1) & ~is_flat).sum() >= 3:
        seen = f"Moves from {counted(int(went_on.sum()), 'finished board')} have learned values"
        seen += _which_lines(marks[went_on] == other(side), board)
        yield "plays_on", int(went_on.sum()), seen, to_states(marks[went_on])[0]
    fillers, counts = np.unique(values[~legal & known], return_counts=True)
    if len(counts) and counts.max() > counts.sum() / 2:
        known &= values != fillers[counts.argmax()]
    best = np.fmax.reduce(np.where(legal, values, np.nan), axis=1, initial=start)[:, None]
    in_use = board.in_play(marks) & known.any(axis=1)
    tempting = in_use & (known & ~legal & (values > start) & (values >= best)).any(axis=1)
    if tempting.sum() >= max(3, 0.02 * in_use.sum()):
        seen = f"In {tempting.sum():,} positions an occupied cell has the highest learned value"
        yield "occupied_cells", int(tempting.sum()), seen, to_states(marks[tempting])[0]


def _which_lines(held: Bools, board: Board) -> str:
    lines: Ints = board.lines[held[:, board.lines].all(axis=2).any(axis=0)]
    if len(lines) > len(board.lines) / 2:
        return ""
    return f", but only after {listed(('-'.join(map(str, line + 1)) for line in lines), 'or')}"
