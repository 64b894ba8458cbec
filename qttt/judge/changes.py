"""Where two tables of one board differ: in their values, their best moves and their faults."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qttt.arrays import Bools, Floats
from qttt.judge.audit import Audit
from qttt.judge.solver import Oracle
from qttt.table.qtable import QTable, rows_of
from qttt.table.values import DECIMALS, value_for_gaps

# A table with fewer decimals, such as one of wins and losses, is taken to mean its values exactly.
FEWEST_DECIMALS = 2
MOST_DECIMALS = 12  # beyond these a value is as exact as a spreadsheet keeps it
FLOAT_NOISE = 1e-13  # as a share of a value: a spreadsheet keeps 15 digits
# Rounding changes values all over a table. This many small differences may well be typed by hand.
FEW_EDITS = 20


@dataclass(frozen=True)
class Version:
    """One of the two tables, laid over the solved game."""

    values: list[Floats]  # for each layer, (positions, moves), with NaN where there is none
    audit: Audit
    is_own: bool  # whether qttt made the values, which then have six decimals for certain

    @classmethod
    def of(cls, table: QTable, solved: Oracle) -> "Version":
        """Take what is needed of a table, so that a big one need not stay in memory."""
        values = list(rows_of(table).on_graph(solved.graph))
        audit = Audit(solved.graph, solved.by_layer, values)
        audit.takes_first = table.traits.was_asked
        return cls(values, audit, is_own="seed" in table.info)

    @cached_property
    def decimals(self) -> int:
        """The decimals to which its file has rounded the values, or MOST_DECIMALS if to none."""
        if self.is_own:
            return DECIMALS
        decimals = 0
        for values in self.values:
            while decimals < MOST_DECIMALS and not _are_rounded(values, decimals):
                decimals += 1
        return decimals if decimals >= FEWEST_DECIMALS else MOST_DECIMALS

    @cached_property
    def gap(self) -> float:
        """The number that an export has for a move of this table that has no value."""
        lowest = min(np.nanmin(values, initial=np.inf) for values in self.values)
        return value_for_gaps(round(float(lowest), DECIMALS))

    def without_gaps(self, depth: int) -> Floats:
        """(positions, moves): the values of a layer as an export has them."""
        values = self.values[depth]
        is_gap = np.isnan(values)
        return np.where(is_gap, self.gap, values) if is_gap.any() else values


def _are_rounded(values: Floats, decimals: int) -> bool:
    return not (abs(values - values.round(decimals)) > FLOAT_NOISE * abs(values)).any()


@dataclass(frozen=True)
class LayerChanges:
    """How one layer differs. Each array but the first is (positions,)."""

    values: Bools  # (positions, moves) in the positions that both tables have
    moves: Bools  # whether the set of top-valued moves differs
    now_wrong: Bools
    now_right: Bools
    only_old: Bools
    only_new: Bools

    @property
    def has_other_values(self) -> Bools:
        return np.asarray(self.values.any(axis=1))


@dataclass(frozen=True)
class Changes:
    old: Version
    new: Version
    layers: list[LayerChanges]
    decimals: int  # to which the values were compared

    @classmethod
    def between(cls, old: Version, new: Version) -> "Changes":
        """Compare the values to the decimals of the file that has fewer."""
        decimals = min(old.decimals, new.decimals)
        changes = cls._to_decimals(old, new, decimals)
        if decimals >= DECIMALS:
            return changes
        exact = cls._to_decimals(old, new, DECIMALS)
        small_differences = exact._count_values() - changes._count_values()
        return changes if small_differences > FEW_EDITS else exact

    @classmethod
    def _to_decimals(cls, old: Version, new: Version, decimals: int) -> "Changes":
        layers = [_of_layer(old, new, depth, decimals) for depth in range(len(old.values))]
        return cls(old, new, layers, decimals)

    def _count_values(self) -> int:
        return sum(int(layer.values.sum()) for layer in self.layers)


def _of_layer(old: Version, new: Version, depth: int, decimals: int) -> LayerChanges:
    in_old = ~old.audit.missing[depth]
    in_new = ~new.audit.missing[depth]
    in_both = in_old & in_new
    was_wrong = old.audit.wrong[depth]
    is_wrong = new.audit.wrong[depth]
    has_other_moves = in_both & (old.audit.top[depth] != new.audit.top[depth]).any(axis=1)

    before = old.without_gaps(depth)
    after = new.without_gaps(depth)
    half_of_the_last_decimal = 0.5 * 10.0**-decimals
    differs = abs(before - after) > half_of_the_last_decimal + FLOAT_NOISE * abs(before)
    # However small a difference is, it counts if it changes the best moves.
    by_a_hair = has_other_moves & ~differs.any(axis=1)
    differs[by_a_hair] = before[by_a_hair] != after[by_a_hair]
    has_no_value = np.isnan(old.values[depth]) & np.isnan(new.values[depth])
    return LayerChanges(
        values=differs & in_both[:, None] & ~has_no_value,
        moves=has_other_moves,
        now_wrong=in_both & is_wrong & ~was_wrong,
        now_right=in_both & was_wrong & ~is_wrong,
        only_old=in_old & ~in_new,
        only_new=in_new & ~in_old,
    )
