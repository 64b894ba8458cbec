"""Facts about one side of an agent, which its owner can check in their own file.

A saved table does not show how it was made. So no test here estimates a reward or a start: each
compares saved values with one another, or with 0. The thresholds decide only whether a fact is
worth telling, and never whether it is true.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from qttt.agents.evidence import ENOUGH, NEARLY_ALL, filler_of
from qttt.agents.foreign import reading_of
from qttt.arrays import Bools, Floats, Ints, only_value
from qttt.errors import counted
from qttt.game.board import EMPTY, O, X, other, sides_to_move
from qttt.game.keys import encode
from qttt.judge.audit import Audit
from qttt.judge.move_kinds import SavedMoves, certain_start, has_values
from qttt.judge.solver import decisive_grade
from qttt.table.qtable import QTable, saved_of, saved_rows
from qttt.table.values import first_top

FEW = 5  # cases: fewer may be chance, or a test of the owner's
# Winning moves with a value. Each ended a game, so by then a learner has also lost many.
MANY_WINS = 150
NEGAMAX_WINS = 750  # such moves: by then, even negamax on random games has valued a fork
FAR = 10  # times the largest win: no bonus for a block or a threat adds up to that
MANY_STEPS = 1_000  # equal ones: a table that is rounded to three decimals has fewer
NEAR_CHANCE = 0.15  # of the way from blocking by chance to always blocking
WIDE = 5  # legal moves, from which a favourite stands out
CLEAR_FAVOURITE = 0.45  # of the calls: one of so many random moves hardly ever gets as many
RARE = 0.25  # of the favourite's calls: a move that ties with it hardly ever gets so few
ABOVE_DRAWS = "are rated better than every saved last move of a drawn game."


class Fact(NamedTuple):
    text: str
    keys: Ints  # of the position of each case
    cells: Ints  # the move of each
    values: Floats | None = None  # of those moves, for the mover; NaN where there is none


class Facts:
    """Each test is named for its code, and gives a Fact if that holds."""

    def __init__(self, table: QTable, audit: Audit, side: int) -> None:
        self.table = table
        self.audit = audit
        self.side = side
        self.reading = reading_of(table)

        moves = SavedMoves.of(saved_rows(table), audit.graph, side)
        self.moves = moves
        self.is_saved = ~np.isnan(moves.values)
        self.start = certain_start(table, moves, side)
        self.has_positions = self.reading is not None and self.reading.has_positions
        # Wins that were given their value beforehand show nothing of how long it has learned.
        are_wins_alike = only_value(moves.saved(moves.wins)) is not None
        self.may_preset_wins = self.has_positions and are_wins_alike
        # The saved values of each kind of move.
        self.wins = moves.saved(moves.wins)
        self.draws = moves.saved(moves.draws)
        self.losses = moves.saved(moves.loses)
        self.risks = moves.saved(moves.risks)

    @cached_property
    def rows(self) -> tuple[Ints, Floats]:
        """Its marks and values as they were saved, with finished games and occupied cells."""
        saved = saved_of(self.table)
        if saved is None:
            shape = (0, self.table.board.cells)
            return np.zeros(shape, np.int8), np.zeros(shape)
        is_own = sides_to_move(saved.marks) == self.side
        return saved.marks[is_own], saved.values[is_own]

    def shown(self, value: float) -> str:
        """A value as the file has it, where this side may take the lowest."""
        sign = self.reading.signs[self.side] if self.reading else 1
        return f"{sign * value:z.6g}"

    def of_moves(self, flags: Bools, text: str) -> Fact:
        """A fact whose cases are flagged among `moves`."""
        return Fact(text, self.moves.keys[flags], self.moves.cells[flags], self.moves.values[flags])

    def of_rows(self, flags: Bools, text: str) -> Fact:
        """A fact whose cases are flagged, (rows, cells), among `rows`."""
        marks, values = self.rows
        rows, cells = np.nonzero(flags)
        return Fact(text, encode(marks)[rows], cells, values[flags])

    def top_on_occupied(self) -> Bools:
        """(rows, cells): the occupied cell, if any, whose value is above every legal move's."""
        marks, values = self.rows
        legal_values = np.where(marks == EMPTY, values, np.nan)
        best_legal = np.fmax.reduce(legal_values, axis=1, initial=-np.inf, keepdims=True)
        in_play = self.table.board.in_play(marks)
        return np.asarray(_first_top(values) & (values > best_legal) & in_play[:, None])

    def occupied_cells(self) -> Fact | None:
        """Its best move is illegal. A value that merely fills the occupied cells does not count."""
        marks, values = self.rows
        top = self.top_on_occupied()
        positions = counted(top.sum(), "position")
        if not has_values(self.table):
            fact = self.of_rows(top, f"In {positions}, its move is an occupied cell.")
            return fact._replace(values=None) if top.any() else None
        at_occupied_cells = np.nan_to_num(values[marks != EMPTY])
        filler = only_value(at_occupied_cells) or filler_of(at_occupied_cells)
        if not _recur(values[top & (values > filler)]):
            return None
        return self.of_rows(top, f"In {positions}, its best value is on an occupied cell.")

    @cached_property
    def opponent(self) -> SavedMoves:
        return SavedMoves.of(saved_rows(self.table), self.audit.graph, other(self.side))

    @cached_property
    def low_wins(self) -> Bools:
        """The winning moves that are rated below every move that lets the opponent win."""
        return np.asarray(self.moves.wins & (self.moves.values < self.risks.min(initial=np.inf)))

    def plays_on(self) -> Fact | None:
        """It rates moves apart after a win. One value in a whole row may just be the result."""
        marks, saved = self.rows
        board = self.table.board
        is_won = board.has_line(marks == X) ^ board.has_line(marks == O)
        values = np.where((marks == EMPTY) & is_won[:, None], saved, np.nan)

        # The textbook starts each board that has a line at the value of a win or a loss.
        makes_a_line = board.winning_moves(marks, self.side) & ~np.isnan(values)
        may_be_preset = self.has_positions and len(np.unique(values[makes_a_line])) <= 2
        learned = np.where(makes_a_line, np.nan, values) if may_be_preset else values
        if _varies(learned).sum() < FEW or not _recur(learned[_varies(learned)]):
            return None

        flags = _varies(values)[:, None] & _first_top(values)
        text = f"In {flags.sum():,} positions that are already won, it rates the empty cells apart."
        return self.of_rows(flags, text)

    def untrained(self) -> Fact | None:
        """All its values are alike, and so are all the other side's."""
        theirs = self.opponent.values[~np.isnan(self.opponent.values)]
        return self._all_alike() if len(np.unique(theirs)) < 2 else None

    def untrained_side(self) -> Fact | None:
        """All its values are alike, though the other side's differ."""
        theirs = self.opponent.values[~np.isnan(self.opponent.values)]
        return self._all_alike() if len(np.unique(theirs)) >= FEW else None

    def _all_alike(self) -> Fact | None:
        values = self.moves.values[self.is_saved]
        if len(values) < ENOUGH or values.min() != values.max():
            return None
        text = f"All {len(values):,} of its moves that have a value have {self.shown(values[0])}."
        return self.of_moves(self.is_saved, text)

    def diverged(self) -> Fact | None:
        """Some values lie far beyond any reward, or have grown without end."""
        if len(self.wins) < MANY_WINS or not self.wins.any():
            return None
        flags = self.moves.values > FAR * abs(self.wins).max()
        if not flags.any():
            return self._wins_grow_by_equal_steps()
        moves = counted(flags.sum(), "move")
        text = f"{moves} went over {FAR} times as far from 0 as any move that wins at once."
        return self.of_moves(flags, text)

    def _wins_grow_by_equal_steps(self) -> Fact | None:
        sizes, counts = np.unique(abs(self.wins[self.wins != 0]), return_counts=True)
        steps = sizes / sizes[0]
        are_whole = np.allclose(steps, steps.round(), rtol=0, atol=1e-4)
        if not are_whole or steps[-1] < MANY_STEPS or counts[0] < counts.max():
            return None
        text = (
            f"The values of its winning moves are all whole multiples of {sizes[0]:.6g}, "
            f"up to {steps[-1]:,.0f} times that."
        )
        return self.of_moves(self.moves.wins & (abs(self.moves.values) == sizes[-1]), text)

    def win_punished(self) -> Fact | None:
        """Winning moves are rated below moves that may lose."""
        low = self.moves.values[self.low_wins]
        if min(len(low), len(self.risks)) < ENOUGH or not _recur(low):
            return None
        text = (
            f"{len(low):,} moves that win at once are rated worse than every saved move that lets "
            "the opponent win at once."
        )
        return self.of_moves(self.low_wins, text)

    def loss_rewarded(self) -> Fact | None:
        """Moves that lose for certain are rated above draws, and not just from a high start."""
        if min(len(self.draws), len(self.losses)) < FEW or _are_falling(self.losses):
            return None
        flags = self.moves.loses & (self.moves.values > self.draws.max())
        high = self.moves.values[flags]
        if self.start is not None:
            risen = high[high > abs(self.start)]  # negamax first turns a low start into a high one
        elif _are_rising(self.losses) and self.losses.min() >= self.draws.min():
            risen = high
        else:
            return None
        text = f"{flags.sum():,} moves after which every reply wins {ABOVE_DRAWS}"
        return self.of_moves(flags, text) if _recur(risen) else None

    def last_win_is_draw(self) -> Fact | None:
        """A win on the last cell is rated as a draw is, and far below the earlier wins."""
        if self.audit.graph.layers[-1].side != self.side:
            return None  # it never plays the last cell
        moves = self.moves
        are_last = moves.wins & moves.is_last
        are_earlier = moves.wins & ~moves.is_last
        last = moves.saved(are_last)
        earlier = moves.saved(are_earlier)
        if min(len(last), len(self.draws), len(earlier)) < FEW or self.win_punished():
            return None
        draw = self.draws.max()
        best = max(draw, last.max())
        # The last wins have had time to rise if they differ, and many other wins have passed
        # them. If they are all alike, it takes most of the others to show that.
        needed = MANY_WINS if len(np.unique(last)) >= FEW else are_earlier.sum() / 2
        is_tried = (earlier > best).sum() > needed
        if not is_tried or FAR * (best - draw) >= earlier.max() - best:
            return None
        text = (
            f"Its best win on the last cell is worth {self.shown(last.max())}, its best draw "
            f"{self.shown(draw)}, and its best earlier win {self.shown(earlier.max())}."
        )
        return self.of_moves(are_last & self.is_saved, text)

    def no_propagation(self) -> Fact | None:
        """Winning moves have values, and the moves that lead to them have gained nothing.

        Negamax needs more wins before that is worth telling, since there a value reaches a fork
        only once all the opponent's replies have one.
        """
        if self.may_preset_wins:
            return None
        theirs = self.opponent.saved(self.opponent.safe)
        may_be_negamax = (self.opponent.saved(self.opponent.risks) < theirs.min(initial=0)).any()
        values = np.unique(self.moves.saved(self.moves.safe))
        if len(values) > 1:
            return None if may_be_negamax else self._forks_have_gained_nothing()
        only = values[0] if len(values) else 0.0
        if only < 0 and only != self.start:
            return None  # that may be what negamax makes of a high start
        count = (self.wins > only).sum()
        if count < (NEGAMAX_WINS if may_be_negamax else MANY_WINS):
            return None
        if may_be_negamax and len(np.unique(theirs)) > 1:
            return None
        text = (
            f"{count:,} moves that win at once are rated better than {self.shown(only)}. All "
            f"{self.moves.safe.sum():,} earlier moves that are safe have just that, or no value."
        )
        return self.of_moves(self.moves.safe, text)

    def _forks_have_gained_nothing(self) -> Fact | None:
        forks = self.moves.saved(self.moves.forks)
        count = (self.wins > 0).sum()
        if count < 2 * MANY_WINS or len(forks) < ENOUGH or forks.max() != 0:
            return None  # if all are below 0, that may be what negamax makes of a high start
        text = (
            f"{count:,} moves that win at once are rated better than 0, and none of the "
            f"{self.moves.forks.sum():,} forks that force such a win is."
        )
        return self.of_moves(self.moves.forks, text)

    def loss_not_punished(self) -> Fact | None:
        """No move that lets the opponent win is rated below a draw."""
        if len(self.draws) < FEW or len(self.risks) < ENOUGH or _are_falling(self.losses):
            return None
        draw = self.draws.max()
        if self.risks.min() < draw or (self.wins > draw).sum() < MANY_WINS or self.may_preset_wins:
            return None
        if self.risks.min() < self.moves.saved(self.moves.safe).min(initial=np.inf):
            return None  # the risks have begun to fall
        if self.has_positions and self.risks.min() == draw:
            return None  # in the textbook, a drawn board is worth what a lost one is
        text = (
            f"Of {len(self.risks):,} saved moves that let the opponent win at once, none is rated "
            f"worse than its best draw, {self.shown(draw)}."
        )
        return self.of_moves(self.moves.risks & self.is_saved, text)

    def weak_opponent(self) -> Fact | None:
        """It knows what losing costs, and yet rates many risky moves above a draw."""
        if min(len(self.draws), len(self.losses)) < FEW or self.losses.min() >= self.draws.min():
            return None
        flags = self.moves.risks & (self.moves.values > self.draws.max())
        if flags.sum() < max(ENOUGH, (1 - NEARLY_ALL) * len(self.risks)):
            return None
        text = f"{flags.sum():,} moves that let the opponent win at once {ABOVE_DRAWS}"
        return self.of_moves(flags, text)

    def unexplored(self) -> Fact | None:
        """Some winning moves have no value, or still have the starting one."""
        if self.may_preset_wins:
            return None
        moves = self.moves
        start = self.start or 0.0
        flags = moves.wins & (~self.is_saved | (moves.values == start))
        count = "All" if flags.sum() == moves.wins.sum() else f"{flags.sum():,} of the"
        text = (
            f"{count} {moves.wins.sum():,} moves that win at once have no value, "
            f"or exactly {self.shown(start)}."
        )
        return self.of_moves(flags, text) if flags.any() else None

    def explores(self) -> Fact | None:
        """It has a favourite move, and now and then plays another at random."""
        if not self.table.traits.samples:
            return None
        marks, shares = self.rows  # how often it made each move
        favourite = shares.max(axis=1, keepdims=True, initial=0)
        is_wide = (marks == EMPTY).sum(axis=1, keepdims=True) >= WIDE
        is_clear = is_wide & (favourite > CLEAR_FAVOURITE)
        rare = is_clear & (shares > 0) & (shares < RARE * favourite)
        flags = rare & (rare.cumsum(axis=1) == 1)
        if flags.sum() < max(ENOUGH, (1 - NEARLY_ALL) * is_clear.sum()):
            return None
        text = f"In {flags.sum():,} positions it mostly played one move, and now and then another."
        return self.of_rows(flags, text)._replace(values=None)

    def never_blocks(self) -> Fact | None:
        """It blocks a threat hardly more often than a random player would."""
        cases = 0
        blocked = 0.0  # it may play each of its top-valued moves, so they share a case evenly
        by_chance = 0.0
        keys = []
        cells = []
        for depth in self.audit.depths(self.side):
            layer = self.audit.graph.layers[depth]
            top = self.audit.top[depth]
            loses = self.audit.grades[depth] == decisive_grade(2)
            has_one_block = loses.any(axis=1) & ((~loses).sum(axis=1) == 1)
            is_case = has_one_block & top.any(axis=1) & ~layer.wins.any(axis=1)

            cases += is_case.sum()
            by_chance += is_case.sum() / top.shape[1]
            blocks = (top & ~loses)[is_case].sum(axis=1)
            blocked += (blocks / top[is_case].sum(axis=1)).sum()

            fails = top & loses
            rows = np.flatnonzero(is_case & fails.any(axis=1))
            keys.append(layer.keys[rows])
            cells.append(layer.cells[rows, fails[rows].argmax(axis=1)])

        if cases < MANY_WINS or blocked > by_chance + NEAR_CHANCE * (cases - by_chance):
            return None
        text = (
            f"It has a move for {cases:,} positions in which it faces one threat and has no win, "
            f"and may fail to block in {sum(map(len, keys)):,}."
        )
        return Fact(text, np.concatenate(keys), np.concatenate(cells))


def _first_top(values: Floats) -> Bools:
    """(rows, cells): flag the first cell that has its row's highest value."""
    return np.asarray(np.arange(values.shape[1]) == first_top(values)[:, None])


def _varies(values: Floats) -> Bools:
    """(rows,): whether the row has two different values."""
    return np.asarray(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))


def _are_rising(values: Floats) -> bool:
    return _are_falling(-values)


def _are_falling(values: Floats) -> bool:
    """Whether they are on their way down from a higher start.

    Each update goes a share of the way that is left, so values bunch where they are heading.
    """
    distinct = np.unique(values)
    if len(distinct) < FEW:
        return False
    midway = (distinct[0] + distinct[-1]) / 2
    return bool(np.median(distinct) < midway)


def _recur(values: Floats) -> bool:
    """Whether several are equal. Updates repeat their values, and a random start never does."""
    _, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return bool(counts.max(initial=0) >= FEW)
