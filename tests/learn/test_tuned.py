import numpy as np
import pytest

import qttt
from qttt.game.board import Board
from qttt.game.graph import build_graph
from qttt.game.keys import decode
from qttt.game.rewards import Rewards
from qttt.game.state import to_states
from qttt.learn import episodes, tuned
from qttt.learn.episodes import Memory, Visits
from tests.helpers import same, slow
from tests.reference import GAME, STATES, Reference, legal, play


def as_dict(memory):
    """(state, cell from 1) -> value."""
    return {
        (state, int(cell) + 1): value
        for layer, q in zip(memory.graph.layers, memory.q, strict=True)
        for state, cells, values in zip(
            to_states(decode(layer.keys, 9)), layer.cells, q, strict=True
        )
        for cell, value in zip(cells, values, strict=True)
    }


def plain_loop(games, symmetries):
    """The rule as it is written, one move at a time, from each game's last move to its first."""
    q = {}
    for i, game in enumerate(games):
        alpha = gamma = min(i / len(games), 0.9)
        for state, cell in reversed(game):
            after = play(state, cell)
            reward = 9 if GAME.won(after) else -1
            tried = [q[after, reply] for reply in legal(after) if (after, reply) in q]
            old = q.get((state, cell), 0)
            new = (1 - alpha) * old + alpha * (reward + gamma * -max(tried, default=0))
            for source in symmetries:
                q["".join(state[at] for at in source), source.index(cell - 1) + 1] = new
    return q


@pytest.mark.parametrize("symmetry", [False, True])
@pytest.mark.parametrize("epsilon", [1, 0.5])
@slow
def test_batches_of_one_agree_with_a_plain_loop(monkeypatch, symmetry, epsilon):
    memory, games = Memory.blank(build_graph(Board(), symmetry=symmetry)), []

    def recorded(*args):
        batch = episodes.self_play(*args)
        games.append(
            [
                (
                    to_states(decode(layer.keys[v.rows], 9))[0],
                    int(layer.cells[v.rows[0], v.counts.argmax()]) + 1,
                )
                for layer, v in zip(memory.graph.layers, batch, strict=False)
            ]
        )
        return batch

    monkeypatch.setattr(tuned, "self_play", recorded)
    monkeypatch.setattr(tuned, "batches", lambda n: [range(i, i + 1) for i in range(n)])
    assert (
        list(tuned.train(memory, {"episodes": 1_000, "epsilon": epsilon, "seed": 1}))[-1] == 1_000
    )
    expected = plain_loop(games, GAME.symmetries()[: 8 if symmetry else 1])
    assert max(abs(value - expected.get(key, 0)) for key, value in as_dict(memory).items()) < 1e-12
    assert memory.untried() == 16_167 - len(expected)


def test_repeated_visits_in_a_batch_count_as_often_as_they_happen():
    memory = Memory.blank(build_graph(Board()))
    counts = np.array([[3, 1, 0, 0, 0, 0, 0, 0, 0]])
    tuned.learn(memory, [Visits(np.array([0]), counts)], 0.5, 0.9, Rewards.of(Board(), {}))
    assert memory.q[0][0, :3].tolist() == [-0.875, -0.5, 0]


def test_mirrored_moves_pool_their_visits():
    memory = Memory.blank(build_graph(Board(), symmetry=True))
    counts = np.array([[1, 0, 1, 0, 1, 0, 0, 0, 0]])
    tuned.learn(memory, [Visits(np.array([0]), counts)], 0.5, 0.9, Rewards.of(Board(), {}))
    assert memory.q[0][0].tolist() == [-0.75, 0, -0.75, 0, -0.5, 0, -0.75, 0, -0.75]


def test_counts_have_the_distribution_of_random_games():
    memory, count = Memory.blank(build_graph(Board(), symmetry=True)), 10**9
    batch = episodes.self_play(memory, count, 1, np.random.default_rng(0))
    wins = [
        v.counts[layer.wins[v.rows]].sum()
        for layer, v in zip(memory.graph.layers, batch, strict=True)
    ]
    assert sum(wins[0::2]) / count == pytest.approx(737 / 1260, abs=1e-4)
    assert sum(wins[1::2]) / count == pytest.approx(121 / 420, abs=1e-4)


def test_epsilon_is_the_share_of_random_moves():
    q = np.array([[1.0, 5.0, 5.0, -2.0]])
    counts = episodes.draw_moves(np.array([10**9]), q, 0.2, np.random.default_rng(0))
    assert counts[0] / 10**9 == pytest.approx([0.05, 0.45, 0.45, 0.05], abs=1e-4)


@pytest.mark.parametrize("count", [1, 2, 9, 50, 12_345, 10**15])
def test_batches_cover_exactly_the_episodes_asked_for(count):
    plan = episodes.batches(count)
    assert [b.start for b in plan] == [0] + [b.stop for b in plan[:-1]]
    assert plan[-1].stop == count and all(plan)


@pytest.mark.parametrize(
    "shape",
    [(3, 3, 3), pytest.param((3, 4, 3), marks=slow), (2, 5, 3), (1, 7, 3), (3, 3, 2), (1, 2, 2)],
)
def test_the_default_run_and_the_exact_method_equal_the_fixed_point(shape):
    reference, board = Reference(*shape), {"board": "{}x{}".format(*shape), "win": shape[2]}
    learned = qttt.generate(**board)
    frame = learned.to_frame()
    assert list(frame.index) == reference.states()
    for state, row in zip(frame.index, frame.to_numpy().tolist(), strict=True):
        found = {cell: value for cell, value in enumerate(row, 1) if value == value}
        assert found == {cell: round(v, 6) for cell, v in reference.values(state).items()}
    assert same(learned, qttt.generate(method="exact", **board))


@pytest.mark.parametrize("seed", range(20))
def test_20000_episodes_give_a_perfect_table(seed):
    assert qttt.verify(qttt.generate(20_000, seed=seed)).perfect


def test_few_episodes_give_a_poor_table_that_still_has_every_row():
    poor = qttt.generate(50)
    assert qttt.verify(poor).wrong > 1_000
    assert list(poor.to_frame().index) == STATES


def test_symmetry_speeds_learning_and_is_not_needed():
    wrong = [qttt.verify(qttt.generate(3_000, symmetry=s)).wrong for s in (True, False)]
    assert 3 * wrong[0] < wrong[1]
    assert qttt.verify(qttt.generate(symmetry=False)).perfect


def test_the_seed_decides_the_run():
    assert same(qttt.generate(500, seed=1), qttt.generate(500, seed=1))
    assert not same(qttt.generate(500, seed=1), qttt.generate(500, seed=2))


def test_a_trillion_episodes_finish(table):
    assert same(qttt.generate(10**12), table)
