"""Give each move a value for the mover: from that of the position after it, and in the right view.

Usually each side takes its highest value. If O's winning moves are worth -1 and X's are worth 1,
then all the values may be from X's side, with O taking the lowest: the view `x`.

A move is worth what the position after it is. If `x--------` has the value 0.6, then so does cell 1
of the empty board. Many programs do not save finished boards, and score those by rule.
"""

from dataclasses import replace

import numpy as np

from qttt.agents.columns.entries import IMPOSSIBLE, NO_MOVE_TO_IT, OTHER_SIDE
from qttt.agents.columns.grid import ARRANGEMENTS
from qttt.agents.columns.tokens import CELLS
from qttt.agents.evidence import SIGNIFICANT, compare_means, informative
from qttt.agents.layout import Layout, ambiguous
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable, Doubt
from qttt.arrays import Bools, Floats, Ints, correlation
from qttt.game.board import EMPTY, SIDES, O, X, lead, other, sides_to_move
from qttt.game.keys import decode, encode, place_values

# What turns a saved value into the mover's own, for a move of X and for one of O.
SIGNS = {"mover": (1, 1), "x": (1, -1), "o": (-1, 1), "next": (-1, -1)}
LOW_WINS = "Some wins have low values, and a table never shows whether its agent takes the lowest."
EVERY_BOARD = decode(np.arange(ARRANGEMENTS), CELLS)  # (arrangements, 9) of marks
EQUAL_WINS = 20  # wins that all have one value, before that is taken for a rule and not chance


def settle_view(moves: DecodedTable, positions: DecodedTable | None = None) -> DecodedTable:
    """Fill in the layout's view. Pass `positions` if the moves' values were derived from those."""
    if moves.layout.view:
        return moves
    if positions is None:
        return _with_view(moves, signs_of_moves(moves), of_positions=False)
    return _with_view(moves, _signs_of_positions(positions), of_positions=True)


def for_the_mover(values: Floats, marks: Ints, view: str) -> Floats:
    """Flip the signs of the values where needed, so that high is good for the side to move."""
    x_sign, o_sign = SIGNS[view]
    signs = np.where(sides_to_move(marks) == X, x_sign, o_sign)
    return np.asarray(values * signs[:, None] + 0.0)  # adding 0.0 turns -0.0 into 0.0


def just_moved(table: DecodedTable) -> Ints:
    """(rows,): the side whose move led to the position; EMPTY for the empty board."""
    return np.where(table.marks.any(axis=1), other(sides_to_move(table.marks)), EMPTY)


def after_each_move(marks: Ints, saved: Ints, values: Floats) -> Floats:
    """(positions, 9): the value of the saved position that each legal move leads to."""
    by_key = np.full(ARRANGEMENTS, np.nan)
    by_key[encode(saved)] = values
    added = sides_to_move(marks)[:, None] * place_values(CELLS) * (marks == EMPTY)
    return np.where(marks == EMPTY, by_key[encode(marks)[:, None] + added], np.nan)


def winning_moves(marks: Ints) -> Bools:
    """(rows, 9): flag the moves that win at once, in the games that are still going."""
    wins = BOARD_3X3.winning_moves(marks, sides_to_move(marks))
    return np.asarray(wins & BOARD_3X3.in_play(marks)[:, None])


def _signs_of_positions(table: DecodedTable) -> dict[int, int]:
    """For each side, return 1 if its good positions have high values, -1 if low, or 0 if unclear.

    Good positions are won boards. Without any, they are those that the opponent cannot win at once.
    """
    signs = []
    for side in (X, O):
        rows = just_moved(table) == side
        marks = table.marks[rows]
        values = _ranks(table.values[rows, 0])
        won = BOARD_3X3.has_line(marks == side)
        lost = BOARD_3X3.winning_moves(marks, other(side)).any(axis=1) & ~won
        if (table.learned_rows[rows] & won).any():
            signs.append(compare_means(values[won], values[~won]))
        else:
            signs.append(compare_means(values[~lost & ~won], values[lost]))
    if not any(signs) and informative(table.values).any():  # equal values have no direction
        readings = [replace(table.layout, view=view) for view in ("mover", "x")]
        raise ambiguous("for whom a high value is good cannot be told", readings)
    return {X: signs[0], O: signs[1]}


def _ranks(values: Floats) -> Floats:
    """Replace values by their ranks, so that a few huge ones cannot hide the order of the rest."""
    return np.where(np.isnan(values), np.nan, np.searchsorted(np.sort(values), values))


def signs_of_moves(table: DecodedTable) -> dict[int, int]:
    """For each side, return 1 if its wins have high values, -1 if low ones, and 0 if neither."""
    wins = winning_moves(table.marks)
    is_learned = informative(table.values)
    signs = {X: 0, O: 0}
    for side in signs:
        own = (sides_to_move(table.marks) == side)[:, None] & table.legal
        if is_learned[own & wins].any():
            others = np.concatenate([table.values[own & ~wins], [0]])  # in case only wins are saved
            signs[side] = compare_means(table.values[own & wins], others)
    return signs


def _with_view(table: DecodedTable, signs: dict[int, int], of_positions: bool) -> DecodedTable:
    """Take the likelier view. Where a side's wins are low, remember the other as a doubt."""
    taken = []  # for X and for O: 1 if it takes its highest value, else -1
    otherwise = []  # the same, if every side with low wins takes its lowest
    for side in (X, O):
        # Where a side's wins do not show, values of positions are taken to be like the other's.
        is_like_the_other = of_positions and not signs[side]
        has_low_wins = signs[other(side) if is_like_the_other else side] < 0
        is_zero_sum = signs[other(side)] > 0
        if has_low_wins and _seems_to_take_lowest(table, side, of_positions, is_zero_sum):
            taken.append(-1)
        else:
            taken.append(1)
        otherwise.append(-1 if has_low_wins else 1)

    view_of = {pair: view for view, pair in SIGNS.items()}
    view = view_of[taken[0], taken[1]]
    table = table.with_layout(view=view)
    for another in dict.fromkeys(["mover", view_of[otherwise[0], otherwise[1]]]):
        if another != view:
            table = table.with_doubt(Doubt(LOW_WINS, Layout(view=another)))
    return table


def _seems_to_take_lowest(
    table: DecodedTable, side: int, of_positions: bool, is_zero_sum: bool
) -> bool:
    """For a side whose wins are low, whether it is likelier to take its lowest value.

    If it takes its highest, then it has a bug, such as swapped rewards. The values of earlier moves
    are a sign of which, because they were learned from the value that it takes.
    """
    if of_positions and is_zero_sum:  # one side's values throughout, perhaps against random play
        return True
    playable = table.select(BOARD_3X3.in_play(table.marks))
    marks = playable.marks
    values = np.where(playable.legal, playable.values, np.nan)
    follows_lowest = _bellman_correlation(marks, values, side, np.fmin)
    follows_highest = _bellman_correlation(marks, values, side, np.fmax)
    gap = follows_lowest - follows_highest
    if abs(gap) > SIGNIFICANT:
        return gap > 0
    return of_positions or (is_zero_sum and gap > 0)


def _bellman_correlation(marks: Ints, values: Floats, side: int, pick: np.ufunc) -> float:
    """Measure, in standard errors, how earlier values follow the one that `pick` takes."""
    picked = pick.reduce(values, axis=1)
    # The opponent's moves lead to such rows at once, and the side's own by way of every reply.
    between = EVERY_BOARD[BOARD_3X3.in_play(EVERY_BOARD) & (sides_to_move(EVERY_BOARD) != side)]
    replies = np.ma.masked_invalid(after_each_move(between, marks, picked))
    next_turn = after_each_move(marks, between, replies.mean(axis=1).filled(np.nan))
    own = (sides_to_move(marks) == side)[:, None]
    later = np.where(own, next_turn, after_each_move(marks, marks, picked))
    pairs = informative(values) & ~winning_moves(marks) & np.isfinite(later)

    def fit(flags: Bools) -> float:
        return float(correlation(values[flags], later[flags]) * np.sqrt(flags.sum()))

    return fit(pairs & own) + abs(fit(pairs & ~own))  # the opponent's values may have either sign


def as_move_values(positions: DecodedTable) -> DecodedTable:
    """Return a table with a value for each move, and with its view settled."""
    positions = _with_unused_booked(positions)
    movers = sides_to_move(EVERY_BOARD)
    is_in_turn = np.isin(lead(EVERY_BOARD), (0, 1))
    mover_has_won = BOARD_3X3.has_line(movers[:, None] == EVERY_BOARD)
    is_saved_side = np.isin(movers, just_moved(positions))
    marks = EVERY_BOARD[is_in_turn & ~mover_has_won & is_saved_side]
    values = after_each_move(marks, positions.marks, positions.values[:, 0])
    zeros = np.zeros(len(marks), dtype=int)  # the entries are accounted for by now
    moves = replace(positions, marks=marks, turns=zeros, values=values, sizes=zeros)
    moves = settle_view(moves, positions)

    given = positions.layout.wins
    if not positions.is_won.any() and (given == "fixed" or (not given and _is_memo(positions))):
        moves = _with_endings(moves)
    has_a_value = ~np.isnan(moves.values).all(axis=1)
    moves = _with_wins(moves.select(np.flatnonzero(has_a_value)))
    if given or _wins_differ(positions):
        return moves
    if moves.layout.wins == "fixed":
        why = "Won boards that are not saved count as wins. Your agent may not know them."
        return moves.with_doubt(Doubt(why, Layout(wins="learned")))
    why = "Won boards that are not saved count as absent. Your agent may know them by rule."
    return moves.with_doubt(Doubt(why, Layout(wins="fixed")))


def _wins_differ(positions: DecodedTable) -> bool:
    """Whether the saved boards that one side has won have several values."""
    for side in (X, O):
        has_won = BOARD_3X3.has_line(positions.marks == side) & (just_moved(positions) == side)
        has_won &= ~BOARD_3X3.has_line(positions.marks == other(side))
        if len(np.unique(positions.values[has_won])) > 1:
            return True
    return False


def _with_unused_booked(table: DecodedTable) -> DecodedTable:
    """Count as left out the positions that no move of a judged side leads to."""
    movers = just_moved(table)
    table = table.book(movers == EMPTY, NO_MOVE_TO_IT)
    if table.layout.side in SIDES:
        table = table.book(movers != SIDES[table.layout.side], OTHER_SIDE)
    # Taking back one of the last mover's marks must give a game that was still going.
    without_one = table.marks[:, None] * ~np.eye(CELLS, dtype=bool)  # (rows, cells, cells)
    was_going = BOARD_3X3.in_play(without_one.reshape(-1, CELLS)).reshape(-1, CELLS)
    is_reached = (was_going & (table.marks == movers[:, None])).any(axis=1)
    return table.book(~is_reached, IMPOSSIBLE)


def _is_memo(table: DecodedTable) -> bool:
    """Whether this is a minimax memo: no won boards, and at each depth all wins alike."""
    at_hand = winning_moves(table.marks).any(axis=1)
    depths = np.count_nonzero(table.marks[at_hand], axis=1)
    pairs = set(zip(depths.tolist(), table.values[at_hand, 0].tolist(), strict=True))
    is_exact = len(pairs) == len(set(depths.tolist())) and np.ptp(table.values) > 0
    return bool(is_exact and at_hand.sum() >= EQUAL_WINS and not table.is_won.any())


def _with_endings(table: DecodedTable) -> DecodedTable:
    """Score the moves that end a game by rule: a win gets the best value, and a draw 0."""
    view = table.layout.view or "mover"
    own = for_the_mover(table.values, table.marks, view)
    best = np.nanmax(abs(own))
    fills_the_board = table.legal & (table.legal.sum(axis=1) == 1)[:, None]
    own[fills_the_board] = 0
    own[winning_moves(table.marks)] = best
    return replace(table.with_layout(wins="fixed"), values=for_the_mover(own, table.marks, view))


def _with_wins(table: DecodedTable) -> DecodedTable:
    """If every saved won board has the same value, give it to the won boards that are not saved."""
    filled = table.values.copy()
    are_alike = []  # for each side that has saved any win
    for side in (X, O):
        wins = winning_moves(table.marks) & (sides_to_move(table.marks) == side)[:, None]
        saved = table.values[wins & ~np.isnan(table.values)]
        if len(saved):
            are_alike.append(len(saved) >= EQUAL_WINS and np.ptp(saved) == 0)
            filled[wins & np.isnan(table.values)] = np.median(saved)

    seem_fixed = bool(are_alike) and all(are_alike)
    if table.layout.wins == "fixed" or (seem_fixed and not table.layout.wins):
        return replace(table.with_layout(wins="fixed"), values=filled)
    return table.with_layout(wins="learned")
