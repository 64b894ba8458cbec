from functools import cache

import numpy as np
import pytest

import qttt
from qttt.game.board import Board
from qttt.game.graph import build_graph
from qttt.game.rewards import AgainstRandom
from qttt.judge.solver import fixed_point
from qttt.learn import classic
from qttt.learn.episodes import Memory
from qttt.table.qtable import table_from_graph
from tests.reference import GAME, STATES, legal, play


@cache
def expected_value(state, cell):
    """What the textbook rule estimates: the best play against random replies, at gamma 0.9."""
    after = play(state, cell)
    if GAME.over(after):
        return 100 * GAME.won(after)
    outcomes = [
        -100 * GAME.won(s) if GAME.over(s) else 0.9 * max(expected_value(s, c) for c in legal(s))
        for s in (play(after, reply) for reply in legal(after))
    ]
    return sum(outcomes) / len(outcomes)


def largest_error(table):
    rows = dict(zip(STATES, table.to_frame().to_numpy(), strict=True))
    return max(
        abs(rows[s][cell - 1] - expected_value(s, cell)) for s in STATES for cell in legal(s)
    )


def test_one_visit_is_the_textbook_update():
    q, one, reward, next_best = np.array([[10.0], [1], [0], [50]])
    assert classic.update(q, one, reward, next_best, 0.1, 0.9) == pytest.approx(
        10 + 0.1 * (45 - 10)
    )


@pytest.mark.parametrize("symmetry", [True, False])
def test_visits_with_different_targets_are_averaged(symmetry):
    # If any one visit of a batch won, a move would end at one reply's value, tens from the mean.
    # Sampling noise in the rarest moves is about 1, whichever random stream numpy has.
    assert largest_error(qttt.generate(10**15, method="classic", symmetry=symmetry)) < 3


def test_the_curves_target_is_what_the_rule_estimates():
    graph = build_graph(Board())
    assert (
        largest_error(
            table_from_graph(graph, fixed_point(graph, AgainstRandom(100, -100, 0.9)), {})
        )
        < 1e-6
    )


@pytest.mark.parametrize("first", [0, 1])
def test_each_side_plays_all_the_episodes(first):
    turns = classic.play(
        Memory.blank(build_graph(Board())), first, 777, 0.5, np.random.default_rng(0)
    )
    assert (turns[0].depth, turns[0].visits.counts.sum()) == (first, 777)


@pytest.mark.parametrize("seed", range(3))
def test_it_beats_random_play_and_gambles_as_o(seed):
    report = qttt.verify(qttt.generate(method="classic", seed=seed))
    assert report.x.win >= 0.985 and report.o.win >= 0.91
    assert not report.o.unbeatable and report.o.loss > 0


def test_alpha_and_gamma_are_obeyed():
    def opening(**settings):
        return qttt.generate(300, method="classic", **settings).to_frame().iloc[0].max()

    assert opening(gamma=0) == 0
    assert 0 < opening(alpha=0.01) < opening(alpha=0.5)
