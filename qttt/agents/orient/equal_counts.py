"""Decide which mark is to move on boards with equal numbers of both marks.

In `xx-oo----` cell 3 completes a line of X, and cell 6 a line of O. If cell 3 has the striking
value in all such rows, whatever its sign, then X is the mover.
"""

import numpy as np

from qttt.agents.evidence import (
    ENOUGH,
    ODD_SHARE,
    RANDOM_START,
    SIGNIFICANT,
    compare_means,
    filler_of,
    informative,
)
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable
from qttt.arrays import Bools, Floats, correlation
from qttt.game.board import EMPTY, O, X, lead, other

FURTHEST = 0.05  # the share of the values that count as extreme
CLEARLY = 1.4  # times as closely as the other mark's, a mover's wins go with the values
MOSTLY = 5  # times as many, of the won boards with equal counts are the second player's


def mover_at_equal_counts(table: DecodedTable, used: Bools) -> int:
    """Return the mark to move, going by the rows flagged in `used`, or EMPTY if none shows.

    The first of three tests that has an answer decides. The surest comes first, and the later ones
    serve agents whose wins differ because of a random start or a falling learning rate.
    """
    ahead = lead(table.marks)
    if not table.has_move_values:
        return _mover_by_positions(table.select(ahead == 0), used[ahead == 0])
    equal = table.select(used & (ahead == 0))
    uneven = {X: table.select(used & (ahead == 1)), O: table.select(used & (ahead == -1))}
    leader = max(uneven, key=lambda side: len(uneven[side].marks))
    unchecked = EMPTY
    for test in (_by_few_values, _by_correlation, _by_extremes):
        mover = test(equal)
        if mover == EMPTY:
            continue
        # Some agents make more of a block than of a win. Where a mark leads, that shows: the test
        # then names the leader, which cannot be the mover.
        where_one_leads = test(uneven[leader])
        if where_one_leads == leader:
            fits, _ = line_correlations(uneven[leader])
            return other(mover) if fits[leader] > 0 else mover
        if where_one_leads != EMPTY:
            return mover
        if unchecked == EMPTY:
            unchecked = mover
    return unchecked


def is_sound_as_mover(table: DecodedTable, used: Bools, mark: int) -> bool:
    """Whether taking `mark` for the mover gives wins like those of a sound agent.

    A win always pays the same, so it moves every value the same way from the filler: upwards, or
    downwards for an agent that takes its lowest value. Blocks do not, as some of them still lose.
    """
    if not table.has_move_values:
        return True  # for values of positions, the evidence was the finished boards themselves
    equal = table.select(used & (lead(table.marks) == 0))
    values = np.where(equal.legal, equal.values, np.nan)
    is_learned = informative(values) & ~equal.within_a_random_start
    steps = np.where(is_learned, values - filler_of(values), np.nan)
    wins = steps[_completing_moves(equal)[mark] & is_learned]
    if not len(wins):
        return False
    noise = RANDOM_START * np.nanquantile(abs(steps), 1 - FURTHEST)
    if (wins < -noise).mean() <= ODD_SHARE:
        return True
    return bool((wins > noise).mean() <= ODD_SHARE and _by_few_values(equal) == mark)


def is_clearly_the_mover(table: DecodedTable, used: Bools, mark: int) -> bool:
    """Whether the table values this mark's wins far more than the other's, so no doubt is left."""
    if not table.has_move_values:
        return True
    equal = table.select(used & (lead(table.marks) == 0))
    fits, moves = line_correlations(equal)
    gap = abs(fits[mark]) - abs(fits[other(mark)])
    return _by_few_values(equal) == mark or gap > SIGNIFICANT * np.sqrt(2 / max(1, moves))


def _completing_moves(table: DecodedTable) -> dict[int, Bools]:
    """For each mark, (rows, 9): the moves that would complete a line of its own only."""
    lines = {side: BOARD_3X3.winning_moves(table.marks, side) & table.legal for side in (X, O)}
    return {side: lines[side] & ~lines[other(side)] for side in lines}


def _by_few_values(table: DecodedTable) -> int:
    """Choose the mark whose completing moves have fewer values, as a win always pays alike."""
    known = informative(np.where(table.legal, table.values, np.nan))
    values = {side: table.values[moves & known] for side, moves in _completing_moves(table).items()}
    size = min(map(len, values.values()))
    if size < ENOUGH:
        return EMPTY
    counts = {}
    for side, own in values.items():
        sample = own[:: len(own) // size][:size]  # of one size, so that the counts compare
        counts[side] = len(np.unique(sample))
    mover = X if counts[X] <= counts[O] else O
    is_clear = counts[other(mover)] >= max(2 * counts[mover], ENOUGH)
    return mover if is_clear else EMPTY


def line_correlations(table: DecodedTable) -> tuple[dict[int, float], int]:
    """Correlate the values with each mark's completing moves; also return how many moves count."""
    legal = table.legal & (table.legal.sum(axis=1) > 1)[:, None]

    def beside_its_row(numbers: Floats | Bools) -> Floats:
        """(legal moves,): each less its row's mean, as late rows have more wins and extremes."""
        means = np.where(legal, numbers, 0).sum(axis=1) / legal.sum(axis=1).clip(min=1)
        return np.asarray((numbers - means[:, None])[legal])

    values = beside_its_row(np.where(np.isfinite(table.values), table.values, 0))
    fits = {
        side: correlation(values, beside_its_row(BOARD_3X3.winning_moves(table.marks, side)))
        for side in (X, O)
    }
    return fits, len(values)


def _by_correlation(table: DecodedTable) -> int:
    """Choose the mark whose completing moves go more closely with the values."""
    fits, moves = line_correlations(table)
    best = max(fits, key=lambda side: abs(fits[side]))
    chance = SIGNIFICANT / np.sqrt(max(1, moves))  # of a correlation
    if abs(fits[best]) > max(chance, CLEARLY * abs(fits[other(best)])):
        return best
    if abs(fits[X] - fits[O]) <= chance * np.sqrt(2):
        return EMPTY
    return X if fits[X] > fits[O] else O  # a learner rates its own wins above its blocks


def _by_extremes(table: DecodedTable) -> int:
    """Choose the mark whose completing moves have more of the most extreme values."""
    values = np.where(table.legal & np.isfinite(table.values), table.values, np.nan)
    if np.isnan(values).all():
        return EMPTY
    distances = abs(values - np.nanmedian(values))
    is_far = distances > np.nanquantile(distances, 1 - FURTHEST)
    counts = {side: int((moves & is_far).sum()) for side, moves in _completing_moves(table).items()}
    noise = np.sqrt(counts[X] + counts[O])  # by which two such counts differ by chance
    if abs(counts[X] - counts[O]) <= SIGNIFICANT * noise:
        return EMPTY
    return X if counts[X] > counts[O] else O


def _mover_by_positions(table: DecodedTable, used: Bools) -> int:
    """Find the mover in a table of positions.

    The winner of a finished board has just moved. And where both marks could win at once, only the
    mover will, so such boards are valued like those where the mover alone can win.
    """
    marks = table.marks
    values = table.values[:, 0]
    wins = {side: int((BOARD_3X3.has_line(marks == side) & used).sum()) for side in (X, O)}
    if max(wins.values()) > MOSTLY * min(wins.values()):
        return X if wins[O] > wins[X] else O

    can_win = {
        side: BOARD_3X3.winning_moves(marks, side).any(axis=1) & ~table.is_won for side in (X, O)
    }
    both = values[can_win[X] & can_win[O]]
    alone = {side: values[can_win[side] & ~can_win[other(side)]] for side in (X, O)}
    if not all(map(len, (both, *alone.values()))):
        return EMPTY
    gaps = {side: abs(both.mean() - alone[side].mean()) for side in (X, O)}
    mover = X if gaps[X] <= gaps[O] else O
    is_much_closer = gaps[other(mover)] > CLEARLY * gaps[mover]
    differs_from_the_other = compare_means(both, alone[other(mover)]) != 0
    return mover if is_much_closer and differs_from_the_other else EMPTY
