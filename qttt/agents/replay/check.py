"""One pass over a log, which holds each line to what the lines before it have shown."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from qttt.agents.evidence import ENOUGH
from qttt.agents.replay.lines import NEW, OLD, REWARD
from qttt.agents.replay.log import Log, Updates
from qttt.agents.replay.memory import Entries, Memory, Sharing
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
from qttt.agents.replay.steps import NO_NEXT, ONE_MOVE, OTHER, RESULTS, Steps
from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, O, X

MAX_REWARDS = 1_000  # different ones that are kept for each result of each side
CLEAR = 2  # times the slack: an effect that is larger than this is no rounding
PRESET_DECIMALS = 2  # to which the value of a finished board is worked out
# Sound designs that differ from the formula on some lines.
OUTRIGHT = "The last move of a game is set outright to its reward."
DISCOUNTED = "The target is gamma * reward."
UNCHANGED = "Some updates change nothing, as after an exploring move."
ALL_CELLS = "The future is the best value of all cells, occupied ones too."


@dataclass(frozen=True)
class Design:
    """How a learner keeps its values."""

    sharing: Sharing
    signs: tuple[int, int] = (1, 1)  # for X and for O: -1 if it takes the lowest value
    is_relative: bool = False  # whether the mover's mark is always X
    # For boards, if the opponent's value v counts as `flip - v` for the mover: 0 or 1.
    flip: int | None = None

    def signs_of(self, sides: Ints) -> Ints:
        return np.where(sides == X, *self.signs)


@dataclass(frozen=True)
class Line:
    number: int
    step: int
    numbers: list[float]  # the reward, alpha, gamma, old and new, as logged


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


@dataclass
class Forgotten:
    """The lines whose old value is not what the entry's last update left."""

    count: int = 0
    first: Line | None = None
    left: float = 0.0  # what was left for that line
    left_by: int = 0  # and by which line


@dataclass
class Earnings:
    """What one result earns for one side."""

    counts: Counter[float] = field(default_factory=Counter)  # lines, by reward
    firsts: dict[float, Line] = field(default_factory=dict)

    def add(self, reward: float, first: Line, count: int) -> None:
        if reward in self.firsts or len(self.firsts) < MAX_REWARDS:
            self.firsts.setdefault(reward, first)
            self.counts[reward] += count


Tallies = defaultdict[tuple[int, int], Earnings]  # by group and result


class Check:
    """What a log shows, if its learner has this design."""

    def __init__(
        self, log: Log, steps: Steps, design: Design, entries: Entries, restarts: list[int]
    ) -> None:
        self.steps = steps
        self.design = design
        self.entries = entries
        self.restarts = restarts
        self.forgotten = Forgotten()
        self.best_misses = Misses()  # of the rule that takes the best value
        self.any_misses = Misses()  # of the rule that takes any
        self.takes_the_worst = {X: Misses(), O: Misses()}  # for the sides that may always do so
        self.fits_best_tried = True
        self.passes_over_unseen = False  # whether some best value was below an unseen entry's 0
        self.designs: Counter[str] = Counter()  # lines that only a sound design explains
        self.earnings: Tallies = defaultdict(Earnings)
        self.is_last_line_cut = False

        # How much evidence there is, in lines.
        self.remembered = 0  # that update an entry which an earlier line has shown
        self.telling = 0  # of those, the ones whose sum would show a slip
        self.blurred = 0  # of those, the ones on which rounding hides even the largest step
        self.changed = 0  # whose new value is not the old one
        self.in_part = 0  # whose future may be an unseen value
        self.with_a_future = 0  # whose future is known, and clearly counts

        self._log = log
        self._memory = Memory(entries, restarts)
        self._starts: set[float] = set()  # what an entry that was never updated may hold
        self._on_full_boards: Tallies = defaultdict(Earnings)
        self._still_on_full_boards: Tallies = defaultdict(Earnings)
        self._is_sound = steps.is_sound
        self._has_future = steps.has_future
        self._bootstraps = steps.bootstraps
        self._groups = groups_of(steps)
        self._signs = design.signs_of(steps.movers)
        is_negated = steps.has_moves or design.flip is not None
        self._is_flipped = self._has_future & (steps.links == ONE_MOVE) & is_negated

    def run(self, chunks: Iterable[Updates]) -> "Check":
        for updates in chunks:
            self._memory.take_in(updates)
            is_remembered = self._check_memory(updates)
            sums = self._sums(updates)
            fits = self._check_sums(updates, sums)
            self._count_evidence(updates, sums, fits, is_remembered)
            self._note_earnings(updates, sums)
        self._add_full_boards_at_the_start()
        return self

    def _check_memory(self, updates: Updates) -> Bools:
        """Compare each old value with the memory. Flag the lines for which there was one."""
        written = self.entries.written[updates.steps]
        left, left_by = self._memory.recall(written, np.arange(len(written)))
        left[self.steps.is_unsure[updates.steps]] = np.nan
        is_forgotten = abs(updates.numbers[OLD] - left) > updates.drift
        if is_forgotten.any() and not self.forgotten.first:
            at = int(is_forgotten.argmax())
            self.forgotten = Forgotten(0, _line(updates, at), left[at], int(left_by[at]))
        self.forgotten.count += int(is_forgotten.sum())
        return np.asarray(~np.isnan(left))

    def _sums(self, updates: Updates) -> Sums:
        """The numbers of these lines for their movers, with the values of their next states."""
        at = updates.steps
        reward, alpha, gamma, old, new = updates.numbers
        signs = self._signs[at]
        self._starts = self._starts or {0.0, signs[0] * old[0]}

        is_legal = self.steps.next_marks[at] == EMPTY if self.steps.has_moves else True
        values, has_unseen = self._next_values(updates, is_legal)
        future_sign = np.where(self._is_flipped[at], -1, self._has_future[at].astype(int))
        slack = updates.slack
        if self.design.flip:  # a future near 0 then comes from a value near 1, with its rounding
            slack = slack + alpha * self._log.precision.error(NEW, np.ones(1))
        numbers = (signs * reward, alpha, gamma, signs * old, signs * new, slack)
        return Sums(*numbers, future_sign, values, has_unseen)

    def _next_values(self, updates: Updates, cells: Bools | bool) -> tuple[Floats, Bools]:
        """The values of these cells of each next state for its mover, and whether any is unseen."""
        at = updates.steps
        wanted = self._has_future[at, None] & cells
        values = self._memory.rows(self.entries.next_rows[at], wanted)
        signs = np.where(self._is_flipped[at], self._opponents_signs(at), self._signs[at])
        values *= signs[:, None]
        if self.design.flip:  # flip - v is -(v - flip)
            values -= self.design.flip * self._is_flipped[at, None]
        return values, np.asarray((wanted & np.isnan(values)).any(axis=1))

    def _opponents_signs(self, at: Ints) -> Ints:
        if self.design.is_relative:
            return np.asarray(self._signs[at])
        return np.asarray(sum(self.design.signs) - self._signs[at])

    def _check_sums(self, updates: Updates, sums: Sums) -> Ints:
        """Hold each sum to the rules. Return how well each line fits any of them."""
        rule = best if self.steps.has_moves else any_value
        is_sound = self._is_sound[updates.steps]
        fits = np.where(is_sound, rule(sums), MAYBE)
        self.in_part += int((is_sound & (fits == MAYBE) & ~self.steps.may_end[updates.steps]).sum())
        if (fits == NO).any():
            fits = self._with_sound_designs(updates, sums, fits)
        self._look_for_best_tried(sums, is_sound)

        is_missed = fits == NO
        if is_missed[-1] and updates.lines[-1] == self._log.reader.cut_line:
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
            values, has_unseen = self._next_values(updates, np.ones((len(at), 9), dtype=bool))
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
            is_own &= self._is_sound[updates.steps]
            if (best(with_the_worst(sums.select(is_own))) == NO).any():
                del self.takes_the_worst[side]
            else:
                self._add(self.takes_the_worst[side], updates, sums, is_own & is_missed, best)

    def _add(self, misses: Misses, updates: Updates, sums: Sums, lines: Bools, rule: Rule) -> None:
        """Count these lines as missed, and try each slip that has explained all misses so far."""
        if not lines.any():
            return
        if not misses.first:
            misses.first = _line(updates, int(lines.argmax()))
            misses.first_sums = sums.select(np.arange(len(lines)) == lines.argmax())
        misses.count += int(lines.sum())

        for name, forms in self._slips(misses, updates, sums, lines).items():
            if NO not in misses.fits[name]:
                fits = np.max([rule(form) for form in forms], axis=0)
                misses.fits[name].update(np.unique(fits).tolist())
        if misses.twins:
            is_right = self._is_sound[updates.steps] & (rule(sums) == YES)
            on_right_lines = self._slips(misses, updates, sums, is_right)
            misses.spoilers |= {name for name in misses.twins if spoils(on_right_lines[name], rule)}

    def _slips(
        self, misses: Misses, updates: Updates, sums: Sums, lines: Bools
    ) -> dict[str, list[Sums]]:
        """For each slip, the sums that it would have made on these lines."""
        chosen = sums.select(lines)
        of_own_state = chosen
        if NO not in misses.fits.get("wrong_row", ()):  # which takes long to work out
            of_own_state = self._with_own_values(updates, sums, lines).select(lines)
        return slips(chosen, of_own_state, self._starts)

    def _with_own_values(self, updates: Updates, sums: Sums, lines: Bools) -> Sums:
        """The sums of these lines, with the values of the state for those of the next state."""
        at = updates.steps
        is_legal = self.steps.marks[at] == EMPTY if self.steps.has_moves else True
        wanted = lines[:, None] & is_legal
        values = self._memory.rows(self.entries.own_rows[at], wanted) * self._signs[at, None]
        return replace(sums, next_values=values, has_unseen=(wanted & np.isnan(values)).any(axis=1))

    def _count_evidence(self, updates: Updates, sums: Sums, fits: Ints, remembered: Bools) -> None:
        """A line is telling if its future, or else its step, is clearly more than the rounding."""
        future_counts = (sums.sign != 0) & (abs(sums.from_future) > CLEAR * sums.slack)
        self.with_a_future += int(((fits != MAYBE) & future_counts).sum())
        is_telling = (fits != MAYBE) & remembered
        if self._bootstraps:
            is_telling &= future_counts
        if not (self._bootstraps and self.steps.has_moves):
            is_telling &= abs(sums.new - sums.old) > CLEAR * sums.slack
        largest_step = sums.alpha * self._log.precision.largest
        self.remembered += int(remembered.sum())
        self.changed += int((sums.new != sums.old).sum())
        self.telling += int(is_telling.sum())
        self.blurred += int((remembered & (largest_step <= 2 * CLEAR * sums.slack)).sum())

    def _note_earnings(self, updates: Updates, sums: Sums) -> None:
        at = updates.steps
        earned = updates.numbers[REWARD]
        if not self.steps.has_moves:
            is_preset = (self.steps.results[at] != OTHER) & (self.steps.links[at] != NO_NEXT)
            if self.steps.rewards.any():  # then a finished board may have just its logged reward
                no_future = replace(sums, sign=0 * sums.sign)
                discounted = replace(no_future, reward=sums.gamma * sums.reward)
                is_preset &= (best(no_future) != YES) & (best(discounted) != YES)
            earned = np.where(is_preset, _targets(updates, sums), earned)
            is_full = is_preset & self.steps.next_marks[at].all(axis=1)
            self._tally(self._on_full_boards, updates, np.where(is_full, earned, np.nan))
            is_still = is_full & (sums.new == sums.old)
            self._tally(self._still_on_full_boards, updates, np.where(is_still, sums.old, np.nan))
        self._tally(self.earnings, updates, earned)

    def _tally(self, tallies: Tallies, updates: Updates, earned: Floats) -> None:
        """Count what the sound lines earn, by group and result. NaN is not counted."""
        at = updates.steps
        is_counted = self._is_sound[at] & ~np.isnan(earned)
        kinds = len(RESULTS) * self._groups[at] + self.steps.results[at]
        for kind in np.unique(kinds[is_counted]).tolist():
            places = np.flatnonzero(is_counted & (kinds == kind))
            earnings = tallies[divmod(kind, len(RESULTS))]
            found = np.unique(earned[places], return_index=True, return_counts=True)
            for reward, first, count in zip(*(each.tolist() for each in found), strict=True):
                earnings.add(reward, _line(updates, places[first]), count)

    def _add_full_boards_at_the_start(self) -> None:
        """A full board often has the value that all others start with, and so changes none.

        One line that changes nothing may follow an exploring move, but many alike do not.
        """
        for kind, still in self._still_on_full_boards.items():
            is_steady = len(still.counts) == 1 and still.counts.total() >= ENOUGH
            if is_steady and kind not in self._on_full_boards:
                for value, count in still.counts.items():
                    self.earnings[kind].add(value, still.firsts[value], count)


def groups_of(steps: Steps) -> Ints:
    """(steps,): a number for the steps whose rewards are comparable: one side's, in one table.

    A log of boards that goes one move at a time values all the boards of a game alike.
    """
    goes_by_one_move = steps.share(steps.links == ONE_MOVE, among=steps.has_future) > 0.9
    if goes_by_one_move and not steps.has_moves:
        return np.asarray(2 * steps.tables)
    return np.asarray(2 * steps.tables + (steps.movers == O))


def _targets(updates: Updates, sums: Sums) -> Floats:
    """(updates,): the value that a finished next state was given beforehand, and any reward.

    It is NaN where the line does not show that clearly, or where that board is itself learned.
    """
    old, new = updates.numbers[OLD], updates.numbers[NEW]
    targets = (old + (new - old) / sums.alpha).round(PRESET_DECIMALS) + 0.0
    is_clear = (new != old) & (sums.slack / sums.alpha < 0.4 * 10**-PRESET_DECIMALS)
    return np.where(is_clear & np.isnan(sums.next_values[:, 0]), targets, np.nan)


def _line(updates: Updates, at: int) -> Line:
    return Line(int(updates.lines[at]), int(updates.steps[at]), updates.numbers[:, at].tolist())
