"""Find a side's forks, and say of each whether its wins should have reached it by now.

After cell 7 in `xo--x---o`, X threatens cells 3 and 4, and wins whatever O replies. Once both
those wins are well learned, that fork is ready.
"""

from dataclasses import dataclass

import numpy as np

from qttt.agents.diagnose.rewards import Learning, share_of_the_last_step
from qttt.agents.move_kinds import values_on
from qttt.arrays import Bools, Floats, Ints
from qttt.game.graph import Layer
from qttt.table.values import Rows

WELL_LEARNED = 0.25  # of the way to a win's worth: less would be lost in a step's cost, or in noise
DISCOUNT = 0.8  # the strongest that is usual, for one ply


@dataclass(frozen=True)
class Forks:
    """Each fork, by the best-valued move that makes it. Every array is (forks,)."""

    keys: Ints  # of the position that the move is made in
    cells: Ints
    values: Floats
    is_ready: Bools


def forks_of(
    layers: list[Layer], side: int, saved: Rows, own: Learning, opponent: Learning
) -> Forks:
    parts = []
    for layer, replies, following in zip(layers, layers[1:], layers[2:], strict=False):
        if layer.side == side:
            is_lost = _after_every_reply(replies, np.asarray(following.wins.any(axis=1)))
            wins = np.where(following.wins, values_on(saved, following), np.nan)
            is_learned = np.fmax.reduce(wins, axis=1) >= _well_learned_win(own)
            is_ready = _after_every_reply(replies, is_learned)
            if may_be_negamax(opponent):
                is_ready &= values_on(saved, replies).max(axis=1) < _value_of_defeat(own, opponent)
            values = np.nan_to_num(values_on(saved, layer), nan=own.start)
            parts.append(_best_moves_to(layer, values, is_lost, is_ready))
    empty = (np.zeros(0, dtype=kind) for kind in (int, int, float, bool))
    return Forks(*map(np.concatenate, zip(empty, *parts, strict=True)))


def may_be_negamax(opponent: Learning) -> bool:
    """Whether a fork's value may come through the opponent's rows, and so wait for all of them.

    It does not if the opponent's losses are never learned, or are paid a fixed reward.
    """
    has_even_steps = share_of_the_last_step(opponent.steps(opponent.moves.loses)) is not None
    is_paid = has_even_steps and opponent.start == 0  # another start acts as a fixed reward too
    return bool((opponent.steps(opponent.moves.risks) < 0).any()) and not is_paid


def _after_every_reply(replies: Layer, holds: Bools) -> Bools:
    """(positions,): whether the game goes on after every reply, to a position where `holds`."""
    return np.asarray(replies.follow(holds).all(axis=1))


def _well_learned_win(own: Learning) -> float:
    """Return the least value of a win that should show in the move before it."""
    if own.worth.win is None or own.worth.win < own.start - own.noise:
        return np.inf
    return own.start + WELL_LEARNED * (own.worth.win - own.start)


def _value_of_defeat(own: Learning, opponent: Learning) -> float:
    """Return what the opponent's best reply must be below, for negamax to lift a fork."""
    is_negated = (opponent.moves.values < 0).any()  # and not taken from 1, as chances are
    return (-abs(own.start) / DISCOUNT if is_negated else opponent.start) - opponent.noise


def _best_moves_to(
    layer: Layer, values: Floats, is_lost: Bools, is_ready: Bools
) -> tuple[Ints, Ints, Floats, Bools]:
    """Pick one move for each fork. Several make the same one, and one may be all that it plays."""
    # Where it could win at once, a move may have its value from that win.
    rows, moves = np.nonzero(layer.follow(is_lost) & ~layer.wins.any(axis=1, keepdims=True))
    best_first = np.argsort(-values[rows, moves], kind="stable")
    forks, first = np.unique(layer.child[rows, moves][best_first], return_index=True)
    rows, moves = rows[best_first[first]], moves[best_first[first]]
    return layer.keys[rows], layer.cells[rows, moves], values[rows, moves], is_ready[forks]
