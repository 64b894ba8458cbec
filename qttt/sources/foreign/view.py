"""For whom a high value is good, and from values of positions to values of moves."""

from dataclasses import replace

import numpy as np

from qttt.arrays import Bools, Floats, Ints, correlation
from qttt.game.board import EMPTY, O, X, lead, other, sides_to_move
from qttt.game.keys import decode, encode, place_values
from qttt.sources.foreign.columns import ARRANGEMENTS
from qttt.sources.foreign.layout import undecided
from qttt.sources.foreign.rows import BOARD, SURE, Spelled, higher
from qttt.sources.foreign.tokens import CELLS
from qttt.sources.foreign.values import learned

# What turns a saved value into the mover's own, for a move of X and for one of O.
SIGNS = {"mover": (1, 1), "x": (1, -1), "o": (-1, 1), "next": (-1, -1)}
EVERY = decode(np.arange(ARRANGEMENTS), CELLS)  # (arrangements, 9) of marks
ENOUGH = 20  # wins of one value, before that is a rule and no chance


def of_moves(found: Spelled) -> Spelled:
    """With a value for each move, as saved, and with the view settled."""
    if found.of_moves:
        return found if found.layout.view else _with_view(found, _signs_of_moves(found), False)
    found = _learned_sides(found)
    movers = sides_to_move(EVERY)
    rows = np.isin(lead(EVERY), (0, 1)) & ~BOARD.has_line(movers[:, None] == EVERY)
    marks = EVERY[rows & np.isin(movers, _just_moved(found))]
    values = _after_each_move(marks, found.marks, found.values[:, 0])
    moves = replace(found, marks=marks, turns=np.zeros(len(marks), dtype=int), values=values)
    if not found.layout.view:
        moves = _with_view(moves, _signs_of_positions(found), True)
    if found.layout.wins != "learned" and _is_memo(found):
        moves = _with_endings(moves)
    return _with_wins(moves.keeping(np.flatnonzero(~np.isnan(moves.values).all(axis=1))))


def for_the_mover(values: Floats, marks: Ints, view: str) -> Floats:
    return np.asarray(values * np.where(sides_to_move(marks) == X, *SIGNS[view])[:, None] + 0.0)


def _just_moved(found: Spelled) -> Ints:
    """(rows,): the side whose move led to the position; EMPTY for the empty board."""
    return np.where(found.marks.any(axis=1), other(sides_to_move(found.marks)), EMPTY)


def _learned_sides(found: Spelled) -> Spelled:
    """One side's table often has the games that the other won, which give that side no table."""
    sides, in_play = _just_moved(found), found.known & BOARD.in_play(found.marks)
    held = [side for side in (X, O) if (in_play & (sides == side)).any()]
    return found.keeping(np.isin(sides, held)) if held and not found.layout.side else found


def _after_each_move(marks: Ints, saved: Ints, values: Floats) -> Floats:
    """(positions, 9): the value of the saved position that each legal move leads to."""
    by_key = np.full(ARRANGEMENTS, np.nan)
    by_key[encode(saved)] = values
    added = sides_to_move(marks)[:, None] * place_values(CELLS) * (marks == EMPTY)
    return np.where(marks == EMPTY, by_key[encode(marks)[:, None] + added], np.nan)


def _winning_moves(marks: Ints) -> Bools:
    wins = BOARD.winning_moves(marks, sides_to_move(marks))
    return np.asarray(wins & BOARD.in_play(marks)[:, None])


def _is_memo(found: Spelled) -> bool:
    """As minimax keeps: no finished board, and at each depth one value for a win at hand."""
    at_hand = _winning_moves(found.marks).any(axis=1)
    depths = np.count_nonzero(found.marks[at_hand], axis=1)
    pairs = set(zip(depths.tolist(), found.values[at_hand, 0].tolist(), strict=True))
    is_exact = len(pairs) == len(set(depths.tolist())) and np.ptp(found.values) > 0
    return bool(is_exact and at_hand.sum() >= ENOUGH and not found.is_won.any())


def _with_endings(found: Spelled) -> Spelled:
    """A program that saves no finished board scores them by rule: a win is its best value."""
    view, marks = found.layout.view or "mover", found.marks
    own = for_the_mover(found.values, marks, view)
    best = np.nanmax(abs(own))
    is_last = found.legal & (found.legal.sum(axis=1) == 1)[:, None]
    own = np.where(_winning_moves(marks), best, np.where(is_last, 0, own))
    return replace(found.read_as(wins="fixed"), values=for_the_mover(own, marks, view))


def _with_wins(found: Spelled) -> Spelled:
    """If every won board has one value, the program scores them by rule, seen before or not."""
    marks, values = found.marks, found.values.copy()
    by_side = (_winning_moves(marks) & (sides_to_move(marks) == side)[:, None] for side in (X, O))
    saved = [(own, seen) for own in by_side if len(seen := values[own & ~np.isnan(values)])]
    is_fixed = bool(saved) and all(len(seen) >= ENOUGH and not np.ptp(seen) for _, seen in saved)
    wins = found.layout.wins or ("fixed" if is_fixed else "learned")
    for own, seen in saved if wins == "fixed" else ():
        values[own & np.isnan(values)] = np.median(seen)
    return replace(found.read_as(wins=wins), values=values)


def _signs_of_positions(found: Spelled) -> dict[int, int]:
    """Going by the finished boards or, without any, by those that the opponent can finish."""
    signs = []
    for side in (X, O):
        rows = _just_moved(found) == side
        marks, values = found.marks[rows], found.values[rows, 0]
        won = BOARD.has_line(marks == side)
        lost = BOARD.winning_moves(marks, other(side)).any(axis=1) & ~won
        if (found.known[rows] & won).any():
            signs.append(higher(values[won], values[~won]))
        else:
            signs.append(higher(values[~lost & ~won], values[lost]))
    if not any(signs):
        readings = [replace(found.layout, view=view) for view in ("mover", "x")]
        raise undecided("for whom a high value is good cannot be told", readings)
    return {X: signs[0], O: signs[1]}


def _signs_of_moves(found: Spelled) -> dict[int, int]:
    """For each side: 1 if its wins have high values, -1 if low ones, and 0 if neither."""
    wins, sides = _winning_moves(found.marks), sides_to_move(found.marks)[:, None]
    own = {side: (sides == side) & found.legal for side in (X, O)}
    return {
        s: higher(found.values[own[s] & wins], np.append(found.values[own[s] & ~wins], 0))
        for s in (X, O)
    }


def _with_view(found: Spelled, signs: dict[int, int], of_positions: bool) -> Spelled:
    """With the likelier view, and the other kept to be offered where the file cannot settle it."""
    taken, others = [], []
    for side in (X, O):
        # Where a side's wins do not show, values of positions are taken to be like the other's.
        is_low = signs[side] < 0 or (of_positions and not signs[side] and signs[other(side)] < 0)
        is_zero_sum = signs[other(side)] > 0
        lowest, is_sure = (
            _takes_lowest(found, side, of_positions, is_zero_sum) if is_low else (False, True)
        )
        taken.append(-1 if lowest else 1)
        others.append(taken[-1] if is_sure else -taken[-1])
    view, another = (next(v for v in SIGNS if list(SIGNS[v]) == pair) for pair in (taken, others))
    return replace(found.read_as(view=view), other_view=None if another == view else another)


def _takes_lowest(
    found: Spelled, side: int, of_positions: bool, is_zero_sum: bool
) -> tuple[bool, bool]:
    """For a side whose wins are low: whether it takes its lowest value, and whether that is sure.

    If it does not, its rewards are swapped, which is a bug to show and not a view to adopt. Its
    earlier values tell which, as they follow the value that it takes.
    """
    playable = found.keeping(BOARD.in_play(found.marks))
    marks, values = playable.marks, np.where(playable.legal, playable.values, np.nan)
    gap = _follows(marks, values, side, np.fmin) - _follows(marks, values, side, np.fmax)
    if of_positions and is_zero_sum:  # one side's values throughout, perhaps against random play
        return True, gap > -SURE
    if abs(gap) > SURE:
        return gap > 0, True
    return of_positions or (is_zero_sum and gap > 0), False


def _follows(marks: Ints, values: Floats, side: int, pick: np.ufunc) -> float:
    """In standard errors: how earlier values go with those picked from the rows of `side`."""
    picked = pick.reduce(values, axis=1)
    # The opponent's moves lead to such rows at once, and the side's own by way of every reply.
    between = EVERY[BOARD.in_play(EVERY) & (sides_to_move(EVERY) != side)]
    replies = np.ma.masked_invalid(_after_each_move(between, marks, picked))
    next_turn = _after_each_move(marks, between, replies.mean(axis=1).filled(np.nan))
    own = (sides_to_move(marks) == side)[:, None]
    later = np.where(own, next_turn, _after_each_move(marks, marks, picked))
    pairs = learned(values) & ~_winning_moves(marks) & np.isfinite(later)
    fits = [
        correlation(values[at], later[at]) * np.sqrt(at.sum()) for at in (pairs & own, pairs & ~own)
    ]
    return float(fits[0] + abs(fits[1]))  # the opponent's values may have either sign
