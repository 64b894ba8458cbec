"""Which of two networks is the stronger, judged by games alone."""

import numpy as np

from qttt.arrays import Ints
from qttt.game.board import O, X
from qttt.game.rollout import Mover, pick_any, play_games
from qttt.neural.learner import Learner


def margin(first: Learner, second: Learner, pairs: int) -> int:
    """The first's wins less its losses, over pairs of games that share a random opening.

    On a drawn board a much weaker network draws too. So there the two are also compared by how
    often they beat an opponent that moves at random wherever the rules force nothing.
    """
    openings = first.openings(pairs)
    ahead, draws = _play(first, _greedy(second), openings)
    if draws > pairs:  # over half of the games
        from_empty = np.zeros(pairs, dtype=np.int64)
        ahead += _play(first, _careless(first), from_empty)[0]
        ahead -= _play(second, _careless(second), from_empty)[0]
    return ahead


def _play(learner: Learner, opponent: Mover, openings: Ints) -> tuple[int, int]:
    """The learner's wins less its losses, and its draws, playing each opening from both sides."""
    own, odds = _greedy(learner), learner.opening_odds()
    as_x, as_o = (
        play_games(learner.board, x, o, openings, np.random.default_rng(0), odds).winner
        for x, o in ((own, opponent), (opponent, own))
    )
    wins, losses = (as_x == X).sum() + (as_o == O).sum(), (as_x == O).sum() + (as_o == X).sum()
    return int(wins - losses), int(2 * len(openings) - wins - losses)


def _greedy(learner: Learner) -> Mover:
    return lambda marks: np.nanargmax(learner.score(marks), axis=1)


def _careless(learner: Learner) -> Mover:
    rng = np.random.default_rng(0)
    return lambda marks: pick_any(learner.board.urgent_moves(marks), rng)
