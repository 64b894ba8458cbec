"""Decide which side is to move in each saved position, and rewrite all as games that X opened.

Where one mark leads, the other is to move: in `1,2,1,0,0,0,0,0,0` it is 2. So the only question is
who moves on the boards with equal numbers of both marks. The layout's `seat` records whether the
marks alternate, or one of them always stands for the side to move.
"""

from dataclasses import replace

import numpy as np

from qttt.agents.columns.entries import IMPOSSIBLE, OTHER_TURN
from qttt.agents.columns.grid import ARRANGEMENTS
from qttt.agents.evidence import ENOUGH, NEARLY_ALL, ODD_SHARE, SIGNIFICANT
from qttt.agents.layout import Layout, ambiguous, symbol_name
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable, Doubt
from qttt.agents.orient.equal_counts import (
    is_clearly_the_mover,
    is_sound_as_mover,
    mover_at_equal_counts,
)
from qttt.agents.refusals import unrecognised
from qttt.arrays import Bools, Ints, correlation
from qttt.game.board import EMPTY, O, X, lead, other, swapped

# Of the learned rows. A bug may add a few impossible ones, while a wrong coding gives a quarter.
IMPOSSIBLE_SHARE = 0.1


def settle_turns(table: DecodedTable, *, marks_given: bool) -> DecodedTable:
    """Return the rows as games that X opened. X is the first player, whatever its mark was."""
    to_move = _by_saved_turn(table)
    if not marks_given:
        _require_possible_games(table, to_move)
        first = _by_the_rules(table, to_move)
        if first == EMPTY:
            first, is_clear = _by_the_values(table)
            if not is_clear:
                table = table.with_doubt(_doubt_about(table, first))
        if first == O:
            layout = _with_marks_swapped(table.layout)
            table = replace(table, layout=layout, marks=swapped(table.marks))
            to_move = swapped(to_move)
    if not table.layout.seat:
        table = _with_seat(table, to_move)

    firsts, seconds = _rows_of_each_player(table, to_move)
    table = table.book(_is_impossible(table, to_move), IMPOSSIBLE)
    if table.layout.seat == "mover":  # the second player's rows have its marks as X
        table = replace(table, marks=np.where(seconds[:, None], swapped(table.marks), table.marks))
    return table.drop(~(firsts | seconds), OTHER_TURN)


def _rows_of_each_player(table: DecodedTable, to_move: Ints) -> tuple[Bools, Bools]:
    """Flag the rows that belong to the first player, and those that belong to the second."""
    ahead = lead(table.marks)
    is_always_x = table.layout.seat == "mover"
    x_to_move = to_move != O  # or it is not saved
    o_to_move = to_move != X
    if table.has_move_values:  # the rows are the positions before a move
        firsts = (ahead == 0) & x_to_move
        seconds = (ahead == -1) & x_to_move if is_always_x else (ahead == 1) & o_to_move
    else:  # the positions after one
        firsts = (ahead == 1) & o_to_move
        seconds = (ahead == 0) & (o_to_move if is_always_x else x_to_move)
    return firsts, seconds


def _is_impossible(table: DecodedTable, to_move: Ints) -> Bools:
    """(rows,): flag the rows that no game has, whoever opened it."""
    ahead = lead(table.marks)
    leader_moves = ((ahead == 1) & (to_move == X)) | ((ahead == -1) & (to_move == O))
    return np.asarray((abs(ahead) > 1) | leader_moves)


def _require_possible_games(table: DecodedTable, to_move: Ints) -> None:
    """Refuse a reading under which the agent has learned much about games that cannot happen.

    A table with a row for every arrangement is exempt, as a random start makes all look learned.
    """
    learned = table.learned_rows & ~table.is_won
    impossible = int((learned & _is_impossible(table, to_move)).sum())
    is_full = len(table.marks) > NEARLY_ALL * ARRANGEMENTS and learned.mean() > 0.5
    if impossible > max(ENOUGH, IMPOSSIBLE_SHARE * learned.sum()) and not is_full:
        raise unrecognised(
            f"{impossible:,} of {learned.sum():,} rows are positions that no game reaches"
        )


def _by_saved_turn(table: DecodedTable) -> Ints:
    """(rows,): the side to move, if a mark saved beside the state shows it, and else EMPTY."""
    ahead = np.where(table.rows_in_use, lead(table.marks), 0)
    if not table.turns.any():
        return np.full(len(ahead), EMPTY)
    for turn in (0, 1):
        leaders = np.sign(ahead[(table.turns == turn) & (ahead != 0)])
        if len(leaders) and abs(leaders.mean()) > 1 - 2 * ODD_SHARE:
            side = O if leaders.mean() > 0 else X
            return np.where(table.turns == turn, side, other(side))
    return np.full(len(ahead), EMPTY)


def _leaders(table: DecodedTable, rows: Bools) -> list[int]:
    """List the marks that are one ahead in more than a stray few of these rows."""
    ahead = lead(table.marks[rows])
    counts = {X: (ahead == 1).sum(), O: (ahead == -1).sum()}
    return [side for side, count in counts.items() if count > ODD_SHARE * sum(counts.values())]


def _by_the_rules(table: DecodedTable, to_move: Ints) -> int:
    """Find the first mark from the counts of marks or a saved turn, or return EMPTY.

    The first mark is the one that opens or, in the seat `mover`, the one that is always the mover.
    """
    used = table.rows_in_use
    leaders = _leaders(table, used)
    movers = set(to_move[used & (lead(table.marks) == 0)].tolist())
    if not table.has_move_values and len(leaders) == 2:
        return EMPTY  # either mark opens
    if len(leaders) == 1 and (not table.has_move_values or not movers or table.layout.seat):
        trails = table.has_move_values and table.layout.seat == "mover"
        return other(leaders[0]) if trails else leaders[0]
    return int(max(movers, default=EMPTY))


def _by_the_values(table: DecodedTable) -> tuple[int, bool]:
    """Find the first mark from the agent's values, or EMPTY for custom, and say if that is clear.

    By custom X moves before O, and 1 before 2 or -1. A buggy agent's values can point anywhere, so
    they overturn custom only if the other reading is that of a sound agent.
    """
    used = table.rows_in_use
    if not table.has_move_values and len(_leaders(table, used)) == 2:
        return _whose_won_boards_are_valued(table)
    mover = mover_at_equal_counts(table, used)
    if mover and table.layout.seat == "mover" and not table.has_move_values:
        mover = other(mover)  # such a table is for the side that has just moved
    first, second, _ = table.layout.marks or ()
    counts_say_otherwise = not mover and _leaders(table, used) == [O]
    has_a_custom = first == "X" or (first == 1 and second in (2, -1))
    is_unsound = mover == O and not is_sound_as_mover(table, used, O)
    if has_a_custom and not counts_say_otherwise and (is_unsound or not mover):
        return EMPTY, False
    if not mover:
        readings = [_reading_with_first(table, side) for side in (X, O)]
        raise ambiguous(
            "which mark moves when both have as many on the board cannot be told", readings
        )
    return mover, is_clearly_the_mover(table, used, mover)


def _whose_won_boards_are_valued(table: DecodedTable) -> tuple[int, bool]:
    """The mark whose wins a table of positions values the more, and whether that is clear."""
    values = table.values[:, 0]
    fits = {side: correlation(values, BOARD_3X3.has_line(table.marks == side)) for side in (X, O)}
    is_clear = abs(fits[X] - fits[O]) > SIGNIFICANT * np.sqrt(2 / len(values))
    return O if fits[O] > fits[X] else X, bool(is_clear)


def _doubt_about(table: DecodedTable, first: int) -> Doubt:
    """The doubt that the other mark may be the first. `first` is EMPTY if custom chose it."""
    reading = _reading_with_first(table, other(first or X))
    how = "By its values" if first else "By custom"
    another, chosen, _ = map(symbol_name, reading.marks or ())
    return Doubt(
        why=f"The file does not clearly show which mark moves when both have as many. {how} "
        f"it is {chosen}, but it may be {another}.",
        layout=Layout(marks=reading.marks, seat=reading.seat),
    )


def _reading_with_first(table: DecodedTable, side: int) -> Layout:
    """Return the layout in which `side` is the first mark. If it trails, it is always the mover."""
    leaders = _leaders(table, table.rows_in_use)
    seat = table.layout.seat or ("mover" if other(side) in leaders else "alternate")
    return replace(table.layout if side == X else _with_marks_swapped(table.layout), seat=seat)


def _with_marks_swapped(layout: Layout) -> Layout:
    first, second, empty = layout.marks or ()
    return replace(layout, marks=(second, first, empty))


def _with_seat(table: DecodedTable, to_move: Ints) -> DecodedTable:
    """Decide whether the marks alternate, or the first mark is always the mover."""
    used = table.rows_in_use
    ahead = lead(table.marks)
    leaders = _leaders(table, used)
    if table.has_move_values:
        leaders = leaders or _leaders(table, np.ones(len(used), dtype=bool))
        often_trails = 2 * (ahead[used] == -1).sum() > (ahead[used] == 1).sum()
        is_mover = leaders == [O] or often_trails
    elif len(leaders) == 2:
        is_mover = True
    else:
        movers = set(to_move[used & (ahead == 0)].tolist()) - {EMPTY}
        movers = movers or {mover_at_equal_counts(table, used)}
        is_mover = movers == {O}
        if movers == {EMPTY}:
            why = "The file does not show who has just moved when both have as many marks."
            table = table.with_doubt(Doubt(why, Layout(seat="mover")))
    return table.with_layout(seat="mover" if is_mover else "alternate")
