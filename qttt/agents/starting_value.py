"""Estimate the value that a table's entries had before training.

Moves that were never tried still hold it. If they are not saved, the wins show it: with a fixed
learning rate, a win that was tried once, twice or three times lies on a curve that can be followed
back. Here the rate is 0.5 and the reward 1, so the start was 0.2 and the first update gave 0.6:

>>> before_the_first_update(np.repeat([0.6, 0.8, 0.9, 0.95], 10))
(0.2, 0.6)
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from qttt.agents.evidence import NEARLY_ALL, RANDOM_START, filler_of
from qttt.agents.move_kinds import Moves
from qttt.arrays import Floats

REPEATED = 5  # times: fewer equal values may be moves that happened to learn alike
FAR_START = 2  # times the largest value: a start so far off would have left larger ones behind
MANY_DIFFERENT = 15  # values, all different, before that is taken for a random start


@dataclass(frozen=True)
class Start:
    value: float | None  # None where the table does not show it
    noise: float = 0.0  # random starting values lie within this distance of `value`
    is_sure: bool = True  # False if the value is only the likeliest


def starting_value(moves: Moves, occupied: Floats) -> Start:
    """`occupied` has what the side's rows hold at occupied cells, or NaN."""
    return (
        _held_by_every_kind(moves, occupied)
        or _random_start(moves, occupied)
        or _inferred_start(moves)
    )


def _values_by_kind(moves: Moves) -> list[Floats]:
    """Return the saved values of early wins, of draws, of risks, and of the safe moves."""
    kinds = (moves.wins & ~moves.is_last, moves.draws, moves.risks, ~moves.risks & ~moves.wins)
    return [moves.values[kind & moves.saved] for kind in kinds]


def _held_by_every_kind(moves: Moves, occupied: Floats) -> Start | None:
    """Find a value that moves of different kinds share, since none of them was learned."""
    wins, draws, risks, safe = _values_by_kind(moves)
    filler = _commonest(occupied[~np.isnan(occupied)])[:1]
    for value in _commonest(risks) + _commonest(safe):
        if value not in risks or value not in safe:
            continue
        is_in_wins = value in wins and (value in draws or (wins == value).all())
        # Wins may be set by a rule, and then do not show the start.
        is_in_most = value in draws and min((risks == value).mean(), (safe == value).mean()) > 0.5
        is_shown = is_in_wins or (is_in_most and len(np.unique(wins)) == 1)
        is_untried = value in filler or (is_shown and _has_whole_rows(moves))
        if is_untried:
            return Start(value)
    return None


def _inferred_start(moves: Moves) -> Start:
    """Work the start out from how the learned values lie."""
    wins, _, risks, safe = _values_by_kind(moves)
    common = [value for value in _commonest(risks) + _commonest(safe) if value in risks]
    has_whole_rows = _has_whole_rows(moves)
    if first_two := before_the_first_update(wins):
        before, first = first_two
        is_odd = first == 0 or before != round(before, 2)  # people start from round numbers
        is_untried = first in common and before not in common and (has_whole_rows or is_odd)
        is_absurd = abs(before) > FAR_START * np.nanmax(abs(moves.values))
        return Start(first if is_untried or is_absurd else before)
    if 0 in common and 0 in safe:
        return Start(0.0)
    if (middle := _between_two_first_updates(moves.values[moves.saved & ~moves.wins])) is not None:
        return Start(middle)
    if _is_still_falling_from(wins, moves.values[moves.loses & moves.saved]):
        return Start(float(wins[0]), is_sure=False)
    # The least and the greatest may be results that were passed back with no discount.
    is_inside = common and np.nanmin(moves.values) < common[0] < np.nanmax(moves.values)
    if is_inside and common[0] in safe and has_whole_rows:
        return Start(common[0], is_sure=common[0] == filler_of(moves.values))
    return Start(0.0 if 0 in common else None, is_sure=False)


def _is_still_falling_from(wins: Floats, losses: Floats) -> bool:
    """Whether all wins are equal while losses are on their way down, as from a start at a win."""
    steps = np.diff(np.unique(losses)[-REPEATED:])
    is_slowing = len(steps) == REPEATED - 1 and steps[-1] > steps[0]
    return bool(len(np.unique(wins)) == 1 and is_slowing and losses.max() <= wins[0])


def _between_two_first_updates(values: Floats) -> float | None:
    """Find a common value that lies just midway between two others, as 0.5 does for 0.4 and 0.6.

    Those are one update towards a loss and one towards a win, from a start between the rewards.
    """
    common = _commonest(values, most=5)
    middles = [
        each
        for each in common
        if any(
            np.isclose(low + high, 2 * each)
            for low, high in combinations(common, 2)
            if each not in (low, high)
        )
    ]
    return middles[0] if len(middles) == 1 else None


def before_the_first_update(wins: Floats) -> tuple[float, float] | None:
    """Return the start and the value after one update, if the wins show a fixed learning rate.

    Each step towards the reward is then a fixed share of the step before it. The least learned win
    may have had many updates, so it counts as a first update only if many wins share it.
    """
    distinct, counts = np.unique(wins, return_counts=True)
    for step in (1, -1) if len(distinct) >= 4 else ():
        values, (first_count, second_count) = distinct[::step][:4], counts[::step][:2]
        steps = np.diff(values)
        shares = steps[1:] / steps[:-1]
        is_first = first_count >= max(REPEATED, second_count / 2)
        if is_first and shares[0] < 1 and abs(shares[0] - shares[1]) < 0.01:
            return round(float(values[0] - steps[0] / shares[0]), 3) + 0.0, float(values[0])
    return None


def _commonest(values: Floats, most: int = 3) -> list[float]:
    """Return a few values that are repeated, the most frequent first."""
    distinct, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts)[:most]
    return list(distinct[order][counts[order] >= REPEATED].tolist())


def _has_whole_rows(moves: Moves) -> bool:
    """Whether a saved position nearly always has all its moves, tried or not."""
    in_saved_rows = np.isin(moves.keys, moves.keys[moves.saved])
    return bool(moves.saved.sum() > NEARLY_ALL * in_saved_rows.sum())


def _random_start(moves: Moves, occupied: Floats) -> Start | None:
    """Recognise a table that started from random numbers, whose untried moves all differ."""
    if not np.isnan(occupied).any() and _are_all_different(occupied):
        return _middle_and_reach(occupied)
    sizes = abs(moves.values)
    largest = np.max(sizes[moves.saved], initial=0)
    small = moves.saved if largest < RANDOM_START else sizes < RANDOM_START * largest
    if _are_all_different(untried := moves.values[small & moves.wins]):
        return _middle_and_reach(untried)
    # Moves that lead to one position share its value, in a table of positions.
    untried = np.unique(moves.values[small & moves.risks])
    # Learned values that happen to be small are no denser than those a little larger.
    next_larger = np.unique(
        moves.values[moves.risks & ~small & (sizes < 2 * RANDOM_START * largest)]
    )
    are_many = len(untried) >= max(MANY_DIFFERENT, 2 * len(next_larger))
    repeats = np.unique(moves.values[small], return_counts=True)[1].max(initial=0)
    is_random = are_many and repeats <= REPEATED and _has_whole_rows(moves)
    return _middle_and_reach(untried) if is_random else None


def _middle_and_reach(values: Floats) -> Start:
    """Describe random starting values by their median and how far they stray from it.

    Five times the median distance takes in over three deviations, even of normal values.
    """
    middle = float(np.median(values))
    return Start(value=middle, noise=float(5 * np.median(abs(values - middle))))


def _are_all_different(values: Floats) -> bool:
    return len(values) >= MANY_DIFFERENT and len(np.unique(values)) > NEARLY_ALL * len(values)
