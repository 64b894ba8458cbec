"""Rebuild the table from a log, and hold each line to what the lines before it have shown."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from qttt.agents.replay.log import Updates
from qttt.agents.replay.rules import (
    MAYBE,
    YES,
    Row,
    Sums,
    any_legal,
    best,
    best_tried,
    lowest,
    slips,
)
from qttt.agents.replay.steps import BOARD, OTHER, Step, images, played
from qttt.arrays import Bools, Floats, Ints

OCCUPIED, UNKNOWN = 0, 1  # in place of an entry's number. Neither ever has a value.
MAX_REWARDS = 1_000  # different ones that are kept for each result
LOWEST_LINES = 10  # that take the lowest of unequal values, before that is no chance of exploring


def _marked(board: str, cell: int, mover: str) -> str:
    return played(board, cell, mover.upper())


def _by_position(board: str, cell: int, mover: str) -> str | None:
    """Where a position is its own image, learners differ on which of its moves are one entry."""
    return None if board in images(board)[1:] else min(images(_marked(board, cell, mover)))


# Which moves are one entry of the table. Each gives the entry's name, or None if it cannot tell.
BY_POSITION = "Rotated and reflected positions share their values."
SHARING: dict[str, Callable[[str, int, str], str | None]] = {
    "": _marked,
    "Rotations and reflections share a value.": lambda *move: min(images(_marked(*move))),
    "Moves that lead to the same board share a value.": lambda *move: played(*move) + move[2],
    "Moves that lead to the same board, or an image of it, share a value.": (
        lambda *move: min(images(played(*move))) + move[2]
    ),
    BY_POSITION: _by_position,
}


class Line(NamedTuple):
    number: int
    step: Step
    numbers: list[float]  # from the reward to the new value, as logged


@dataclass
class Misses:
    """The lines that do not fit one rule, and the slips that would explain every one of them."""

    count: int = 0
    first: tuple[Line, list[float]] | None = None  # with the next state's values, for its mover
    fits: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # of each slip

    @property
    def slip(self) -> str | None:
        """It must give the very number on some line, and not rest on unseen entries alone."""
        return next((name for name, fits in self.fits.items() if fits - {MAYBE} == {YES}), None)


class Rebuilt:
    """What the updates show. `signs` has -1 for a side that takes the lowest value."""

    def __init__(self, steps: list[Step], sharing: str, signs: dict[str, int]) -> None:
        self.steps, self.sharing, self.signs = steps, sharing, signs
        self._number_the_entries()
        self.rewards: dict[tuple[str, str], Counter[float]] = defaultdict(Counter)
        self.first_earned: dict[tuple[str, str, float], Line] = {}  # by side, result and reward
        self.forgotten = 0  # lines whose old value is not what was left there
        self.first_forgotten: tuple[Line, float, int] | None = None  # what was, and by which line
        self.max_misses, self.sarsa_misses = Misses(), Misses()
        self.in_part = 0  # lines whose best value may be an unseen one
        self.fits_tried, self.passes_over_unseen = True, False
        self._lowest = {"x": Misses(), "o": Misses()}  # for the sides that may always take it
        self._second: dict[int, float] | None = {}  # a second table, while that may explain it
        self._has_returned = False  # to a value of that table
        self._starts: set[float] = set()

    def _number_the_entries(self) -> None:
        numbers: dict[str | None, int] = defaultdict(count(UNKNOWN + 1).__next__, {None: UNKNOWN})

        @cache
        def row(board: str | None, mover: str | None) -> list[int]:
            if not (board and mover):
                return [OCCUPIED] * BOARD.cells
            name = SHARING[self.sharing]
            cells = enumerate(board)
            return [numbers[name(board, c, mover)] if m == "-" else OCCUPIED for c, m in cells]

        def entry(step: Step, mover: str) -> int:
            return OCCUPIED if step.cell is None else row(step.board, mover)[step.cell]

        steps = self.steps
        self._own_rows = np.array([row(step.board, step.mover) for step in steps])
        self._next_rows = np.array([row(step.next_board, step.next_mover) for step in steps])
        # (steps, 2): the entry that it writes, and the opponent's if that may be the one.
        self._written = np.array(
            [
                [entry(s, s.mover), entry(s, OTHER[s.mover]) if s.is_mover_unsure else OCCUPIED]
                for s in steps
            ]
        )
        self._sign = np.array([bool(s.next_mover) * (1 - 2 * s.is_opponents_turn) for s in steps])
        self._is_sure = np.array([not step.is_mover_unsure for step in steps])
        self._is_sound = self._is_sure & [not step.fault for step in steps]
        self._movers = np.array([step.mover for step in steps])
        self._kinds = np.array([step.mover + step.result for step in steps])
        self._values = np.full(len(numbers) + 1, np.nan)  # (entries,) for the mover
        self._lines = np.zeros(len(self._values), dtype=int)  # (entries,) which left each value

    @property
    def has_two_tables(self) -> bool:
        return self._second is not None and self._has_returned

    @property
    def takes_the_lowest(self) -> Misses | None:
        """SARSA allows any legal value, but one that is always the lowest is a slip."""
        return next((each for each in self._lowest.values() if each.count >= LOWEST_LINES), None)

    def check(self, chunks: Iterable[Updates]) -> "Rebuilt":
        for self._chunk in chunks:
            self._check(self._chunk)
        return self

    def _line(self, at: int) -> Line:
        lines, steps, numbers, *_ = self._chunk
        return Line(int(lines[at]), self.steps[steps[at]], numbers[:, at].tolist())

    def _check(self, chunk: Updates) -> None:
        steps, (reward, alpha, gamma, old, new) = chunk.steps, chunk.numbers
        view = np.where(self._movers[steps] == "x", self.signs["x"], self.signs["o"])
        if chunk.starts_run:
            self._values[:], self._starts = np.nan, self._starts or {0.0, view[0] * old[0]}
        written, is_sure, size = self._written[steps], self._is_sure[steps], len(self._values)
        # The table, and after it what each of these lines leaves.
        values = np.append(self._values, np.where(is_sure, view * new, np.nan))
        lines, place = np.append(self._lines, chunk.lines), _latest(written, size)

        def row(entries: Ints) -> Row:
            seen = np.asfortranarray(values[place(entries)])  # whose rows reduce sooner
            return Row(seen, np.asarray((np.isnan(seen) & (entries != OCCUPIED)).any(axis=1)))

        last = place(written[:, :1])[:, 0]
        is_forgotten = is_sure & (abs(view * old - values[last]) > 2 * chunk.old_error)
        self._note_forgotten(np.flatnonzero(is_forgotten), view * values[last], lines[last])
        numbers = (view * reward, alpha, gamma, view * old, view * new, chunk.slack)
        sums = Sums(*numbers, self._sign[steps], row(self._next_rows[steps]))
        self._check_sums(sums, lambda: slips(sums, row(self._own_rows[steps]), self._starts))
        self._note_rewards(reward)
        at_the_end = place(np.arange(size)[None], len(steps))[0]
        self._values, self._lines = values[at_the_end], lines[at_the_end]

    def _note_forgotten(self, places: Ints, left: Floats, lines: Ints) -> None:
        self.forgotten += len(places)
        for at in places.tolist():
            line, entry = self._line(at), self._written[self._chunk.steps[at], 0]
            self.first_forgotten = self.first_forgotten or (line, left[at], int(lines[at]))
            if (second := self._second) is None:
                return
            is_return = (
                abs(line.numbers[-2] - second.get(entry, np.nan)) <= 2 * self._chunk.old_error[at]
            )
            self._has_returned |= is_return
            self._second = second if is_return or entry not in second else None
            second[entry] = left[at]

    def _check_sums(self, sums: Sums, slipped: Callable[[], dict[str, list[Sums]]]) -> None:
        is_sound, fit = self._is_sound[self._chunk.steps], best(sums)
        self.in_part += int((is_sound & (fit == MAYBE)).sum())
        self.fits_tried = self.fits_tried and bool(best_tried(sums)[is_sound].all())
        self.passes_over_unseen |= (is_sound & sums.row.has_unseen & (sums.row.best < 0)).any()
        is_missed, slipped = is_sound & (fit < MAYBE), cache(slipped)

        def add(misses: Misses, flags: Bools, rule: Callable[[Sums], Ints]) -> None:
            if flags.any():
                row = sums.row.values[first := int(flags.argmax())]
                misses.first = misses.first or (self._line(first), row[~np.isnan(row)].tolist())
                misses.count += int(flags.sum())
                for name, forms in slipped().items():
                    if all(misses.fits[name]):
                        fits = np.max([rule(form) for form in forms], axis=0)
                        misses.fits[name].update(fits[flags].tolist())

        add(self.max_misses, is_missed, best)
        if is_missed.any():
            add(self.sarsa_misses, is_missed & (any_legal(sums) < MAYBE), any_legal)
        for side in list(self._lowest):
            is_own = is_sound & (self._movers[self._chunk.steps] == side)
            if best(lowest(sums))[is_own].all():
                add(self._lowest[side], is_own & is_missed, best)
            else:
                del self._lowest[side]

    def _note_rewards(self, rewards: Floats) -> None:
        kinds = np.where(self._is_sound, self._kinds, "")[self._chunk.steps]
        for kind in sorted(set(kinds.tolist()) - {""}):
            places, earned = np.flatnonzero(kinds == kind), self.rewards[kind[0], kind[1:]]
            found = np.unique(rewards[places], return_index=True, return_counts=True)
            for reward, first, times in zip(*(each.tolist() for each in found), strict=True):
                if reward not in earned and len(earned) < MAX_REWARDS:
                    self.first_earned[kind[0], kind[1:], reward] = self._line(places[first])
                    earned[reward] = 0
                if reward in earned:
                    earned[reward] += times


def _latest(written: Ints, size: int) -> Callable[..., Ints]:
    """Give a function that finds the latest write to some entries, (lines, any), before each line.

    It gives `size` plus that line's place in the chunk, or the entry's own number if there is none.
    """
    lines = np.arange(len(written))[:, None]
    span = len(written) + 1
    writes = np.sort(np.append(-1, (written * span + lines)[written > UNKNOWN]))

    def place(entries: Ints, before: Ints | int = lines) -> Ints:
        entry, line = np.divmod(writes[np.searchsorted(writes, entries * span + before) - 1], span)
        return np.where(entry == entries, size + line, entries)

    return place
