"""Which mark is to move on the level boards, where the counts of marks do not say.

The answer is in the moves that complete a line: the mover's own stand out, whatever their sign.
"""

import numpy as np

from qttt.arrays import Bools, Floats, correlation
from qttt.game.board import EMPTY, O, X, lead, other
from qttt.sources.foreign.rows import BOARD, SURE, Spelled, higher
from qttt.sources.foreign.values import learned

ENOUGH = 30  # values or rows, for a test to mean something
FURTHEST = 0.05  # the share of the values that count as extreme
CLEARLY = 1.4  # times as closely as the other mark's, a mover's wins go with the values
MOSTLY = 5  # times as many, of the won level boards, are those of the side that moves second


def level_mover(found: Spelled, used: Bools) -> int:
    """The mark to move on the level boards, going by the rows `used`; or EMPTY."""
    ahead = lead(found.marks)
    if not found.of_moves:
        return _mover_by_positions(found.keeping(ahead == 0))
    level = found.keeping(used & (ahead == 0))
    uneven = {X: found.keeping(used & (ahead == 1)), O: found.keeping(used & (ahead == -1))}
    leader = max(uneven, key=lambda side: len(uneven[side].marks))
    unchecked = EMPTY
    for test in (_by_few_values, _by_outliers, _by_correlation, _by_extremes):
        if mover := test(level):
            # Some agents make more of a block than of a win. Where a mark leads, that shows.
            if known := test(uneven[leader]):
                is_misled = known == leader and _fits(uneven[leader])[0][leader] > 0
                return other(mover) if is_misled else mover
            unchecked = unchecked or mover
    return unchecked


def _completing(found: Spelled) -> dict[int, Bools]:
    """For each mark, (rows, 9): the moves that would complete a line of its own only."""
    lines = {side: BOARD.winning_moves(found.marks, side) & found.legal for side in (X, O)}
    return {side: lines[side] & ~lines[other(side)] for side in lines}


def _by_few_values(found: Spelled) -> int:
    """A win always earns the same, so wins that were tried as often have the same value."""
    known = learned(np.where(found.legal, found.values, np.nan))
    values = {side: found.values[moves & known] for side, moves in _completing(found).items()}
    size = min(map(len, values.values()))
    counts = {
        side: len(np.unique(each[:: len(each) // size][:size]))
        for side, each in values.items()
        if size
    }
    if size < ENOUGH or max(counts.values()) < max(2 * min(counts.values()), ENOUGH):
        return EMPTY
    return min(counts, key=counts.__getitem__)


def _by_outliers(found: Spelled) -> int:
    """Beside the other moves of a row that has both, a win stands out more than a block."""
    kinds = _completing(found)
    kinds[EMPTY] = found.legal & ~kinds[X] & ~kinds[O]
    rows = np.all([moves.any(axis=1) for moves in kinds.values()], axis=0)
    values = np.where(np.isfinite(found.values), found.values, 0)[rows]
    means = {
        k: (values * moves[rows]).sum(axis=1) / moves[rows].sum(axis=1)
        for k, moves in kinds.items()
    }
    if rows.sum() < ENOUGH:
        return EMPTY
    gaps = {side: means[side] - means[EMPTY] for side in (X, O)}
    ahead = higher(*(gaps[side] * np.sign(gaps[side].mean()) for side in (X, O)))
    return {1: X, -1: O}.get(ahead, EMPTY)


def _fits(found: Spelled) -> tuple[dict[int, float], int]:
    """How well each mark's line-completing moves go with the values, and over how many moves."""
    legal = found.legal & (found.legal.sum(axis=1) > 1)[:, None]

    def beside_its_row(numbers: Floats | Bools) -> Floats:
        """(legal moves,): late positions have both more wins and more extreme values."""
        means = np.where(legal, numbers, 0).sum(axis=1) / legal.sum(axis=1).clip(min=1)
        return np.asarray((numbers - means[:, None])[legal])

    values = beside_its_row(np.where(np.isfinite(found.values), found.values, 0))
    fits = {
        side: correlation(values, beside_its_row(BOARD.winning_moves(found.marks, side)))
        for side in (X, O)
    }
    return fits, len(values)


def _by_correlation(found: Spelled) -> int:
    fits, moves = _fits(found)
    best = max(fits, key=lambda side: abs(fits[side]))
    chance = SURE / np.sqrt(max(1, moves))  # of a correlation
    if abs(fits[best]) > max(chance, CLEARLY * abs(fits[other(best)])):
        return best
    if abs(fits[X] - fits[O]) <= chance * np.sqrt(2):
        return EMPTY
    return X if fits[X] > fits[O] else O  # a learner rates its own wins above its blocks


def _by_extremes(found: Spelled) -> int:
    """The values that have come furthest are mostly those of wins."""
    values = np.where(found.legal & np.isfinite(found.values), found.values, np.nan)
    if np.isnan(values).all():
        return EMPTY
    distances = abs(values - np.nanmedian(values))
    is_far = distances > np.nanquantile(distances, 1 - FURTHEST)
    counts = {side: int((moves & is_far).sum()) for side, moves in _completing(found).items()}
    gap, total = counts[X] - counts[O], counts[X] + counts[O]
    return (X if gap > 0 else O) if abs(gap) > SURE * np.sqrt(total) else EMPTY


def _mover_by_positions(found: Spelled) -> int:
    """A winner has just moved. And where both marks could win at once, only the mover will."""
    marks, values = found.marks, found.values[:, 0]
    wins = {side: int((BOARD.has_line(marks == side) & found.known).sum()) for side in (X, O)}
    if max(wins.values()) > MOSTLY * min(wins.values()):
        return X if wins[O] > wins[X] else O
    can = {s: BOARD.winning_moves(marks, s).any(axis=1) & ~found.is_won for s in (X, O)}
    both = values[can[X] & can[O]]
    alone = {side: values[can[side] & ~can[other(side)]] for side in (X, O)}
    if not all(map(len, (both, *alone.values()))):
        return EMPTY
    gaps = {side: abs(both.mean() - alone[side].mean()) for side in (X, O)}
    mover = min(gaps, key=gaps.__getitem__)
    is_clear = gaps[other(mover)] > CLEARLY * gaps[mover] and higher(both, alone[other(mover)])
    return mover if is_clear else EMPTY
