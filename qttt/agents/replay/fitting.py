"""How the sums of a log fit each rule, and which slips would explain the lines that miss."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from qttt.agents.replay.design import Arithmetic
from qttt.agents.replay.log import Line, Updates
from qttt.agents.replay.rules import (
    MAYBE,
    NO,
    YES,
    Rule,
    Sums,
    any_value,
    best,
    best_tried,
    slips,
    spoils,
    with_the_worst,
)
from qttt.agents.replay.steps import Steps
from qttt.arrays import Bools, Ints
from qttt.game.board import O, X

# Sound designs that differ from the formula on some lines.
OUTRIGHT = "The last move of a game is set outright to its reward."
DISCOUNTED = "The target is gamma * reward."
UNCHANGED = "Some updates change nothing, as after an exploring move."
ALL_CELLS = "The future is the best value of all cells, occupied ones too."


@dataclass
class Misses:
    """The lines that do not fit one rule, and the slips that would explain every one of them."""

    count: int = 0
    first: Line | None = None
    first_sums: Sums | None = None  # of that line alone
    fits: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # by slip
    spoilers: set[str] = field(default_factory=set)  # slips under which a right line would miss

    @property
    def slips(self) -> list[str]:
        """Each must give the very number on some line, and not rest on unseen entries alone."""
        return [name for name, fits in self.fits.items() if fits - {MAYBE} == {YES}]

    @property
    def slip(self) -> str | None:
        return next(iter(self.slips), None)

    @property
    def twins(self) -> list[str]:
        """The other slips that give the same numbers as the first, on the right lines too."""
        return [name for name in self.slips[1:] if name not in self.spoilers]


class Fitting:
    """Holds each sum to the rules, and keeps count of the misses."""

    def __init__(self, steps: Steps, arithmetic: Arithmetic, cut_line: int) -> None:
        self.steps = steps
        self._arithmetic = arithmetic
        self._cut_line = cut_line  # a last line that may have lost its last digits
        self.best_misses = Misses()  # of the rule that takes the best value
        self.any_misses = Misses()  # of the rule that takes any
        self.takes_the_worst = {X: Misses(), O: Misses()}  # for the sides that may always do so
        self.fits_best_tried = True
        self.passes_over_unseen = False  # whether some best value was below an unseen entry's 0
        self.designs: Counter[str] = Counter()  # lines that only a sound design explains
        self.in_part = 0  # lines whose future may be an unseen value
        self.is_last_line_cut = False

    def check(self, updates: Updates, sums: Sums) -> Ints:
        """Hold each sum to the rules. Return how well each line fits any of them."""
        rule = best if self.steps.has_moves else any_value
        is_sound = self.steps.is_sound[updates.steps]
        fits = np.where(is_sound, rule(sums), MAYBE)
        self.in_part += int((is_sound & (fits == MAYBE) & ~self.steps.may_end[updates.steps]).sum())
        if (fits == NO).any():
            fits = self._with_sound_designs(updates, sums, fits)
        self._look_for_best_tried(sums, is_sound)

        is_missed = fits == NO
        if is_missed[-1] and updates.lines[-1] == self._cut_line:
            is_missed[-1] = False
            self.is_last_line_cut = True
        if is_missed.any():
            self._add(self.best_misses, updates, sums, is_missed, rule)
            fits[is_missed] = any_value(sums.select(is_missed))
            self._add(self.any_misses, updates, sums, is_missed & (fits == NO), any_value)
        self._look_for_the_worst(updates, sums, is_missed)
        return fits

    def _with_sound_designs(self, updates: Updates, sums: Sums, fits: Ints) -> Ints:
        """Let a line fit if a sound design explains it, and count the lines of each design."""
        at = updates.steps
        is_boards = not self.steps.has_moves
        is_last = self.steps.may_end[at] & ((sums.sign == 0) | is_boards)
        no_future = replace(sums, sign=0 * sums.sign)
        discounted = replace(no_future, reward=sums.gamma * sums.reward)
        has_only_a_reward = (sums.sign == 0) | (is_boards & (sums.reward != 0))
        designs = {
            "": is_last & (best(no_future) == YES),  # a finished board need not have a future
            OUTRIGHT: is_last & (abs(sums.new - sums.reward) <= sums.slack),
            DISCOUNTED: has_only_a_reward & (best(discounted) == YES),
            UNCHANGED: is_boards & (sums.new == sums.old),
        }
        if self.steps.is_punished.any():
            every_cell = np.ones((len(at), 9), dtype=bool)
            values, has_unseen = self._arithmetic.next_values(updates, every_cell)
            designs[ALL_CELLS] = best(replace(sums, next_values=values, has_unseen=has_unseen)) > NO
        for note, explains in designs.items():
            self.designs[note] += int((explains & (fits == NO)).sum())
            fits = np.where(explains & (fits == NO), YES, fits)
        return fits

    def _look_for_best_tried(self, sums: Sums, is_sound: Bools) -> None:
        if self.fits_best_tried:
            self.fits_best_tried = bool((best_tried(sums)[is_sound] == YES).all())
            is_below_unseen = is_sound & sums.has_unseen & (sums.best_next < 0)
            self.passes_over_unseen |= bool(is_below_unseen.any())

    def _look_for_the_worst(self, updates: Updates, sums: Sums, is_missed: Bools) -> None:
        """SARSA allows any value, but a side that always takes the worst one has slipped."""
        for side in list(self.takes_the_worst):
            is_own = (self.steps.movers[updates.steps] == side) & (sums.sign != 0)
            is_own &= self.steps.is_sound[updates.steps]
            if (best(with_the_worst(sums.select(is_own))) == NO).any():
                del self.takes_the_worst[side]
            else:
                self._add(self.takes_the_worst[side], updates, sums, is_own & is_missed, best)

    def _add(self, misses: Misses, updates: Updates, sums: Sums, lines: Bools, rule: Rule) -> None:
        """Count these lines as missed, and try each slip that has explained all misses so far."""
        if not lines.any():
            return
        if not misses.first:
            misses.first = updates.line(int(lines.argmax()))
            misses.first_sums = sums.select(np.arange(len(lines)) == lines.argmax())
        misses.count += int(lines.sum())

        for name, forms in self._slips(misses, updates, sums, lines).items():
            if NO not in misses.fits[name]:
                fits = np.max([rule(form) for form in forms], axis=0)
                misses.fits[name].update(np.unique(fits).tolist())
        if misses.twins:
            is_right = self.steps.is_sound[updates.steps] & (rule(sums) == YES)
            on_right_lines = self._slips(misses, updates, sums, is_right)
            misses.spoilers |= {name for name in misses.twins if spoils(on_right_lines[name], rule)}

    def _slips(
        self, misses: Misses, updates: Updates, sums: Sums, lines: Bools
    ) -> dict[str, list[Sums]]:
        """For each slip, the sums that it would have made on these lines."""
        chosen = sums.select(lines)
        of_own_state = chosen
        if NO not in misses.fits.get("wrong_row", ()):  # which takes long to work out
            of_own_state = self._arithmetic.with_own_values(updates, sums, lines).select(lines)
        return slips(chosen, of_own_state, self._arithmetic.starts)
