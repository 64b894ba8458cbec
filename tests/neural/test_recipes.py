import numpy as np
import pytest
import torch

import qttt
from qttt.game.board import Board, X, sides_to_move
from qttt.game.state import to_marks
from qttt.judge.match import play_match
from qttt.neural import conv
from qttt.neural.network import RECIPES, Network
from qttt.neural.training import choose_device, new_run, self_play, train


def fresh(name, board=None, seed=0):
    return RECIPES[name](board or Board(), torch.device("cpu"), seed)


def trained(name, games, board=None):
    recipe = fresh(name, board)
    assert sum(len(played.winner) for played in train(recipe, new_run(recipe, games))) == games
    return Network(recipe)


@pytest.mark.parametrize("name, games", [("q", 10_000), ("mlp", 60_000), ("conv", 800)])
def test_each_recipe_really_learns_3x3(name, games):
    before, after = qttt.verify(Network(fresh(name))), qttt.verify(trained(name, games))
    assert after.wrong < before.wrong / 2
    assert after.x.win > 0.95 and after.o.win > before.o.win


def test_q_learns_on_a_board_too_big_for_a_table():
    board = Board(5, 5, 4)
    untrained, network = Network(fresh("q", board)), trained("q", 2_500, board)
    marks, _ = self_play(fresh("q", board, seed=1), 100).positions()
    marks = marks[board.in_play(marks) & (sides_to_move(marks) == X)]
    wins = board.winning_moves(marks, X)
    marks, wins = marks[wins.any(axis=1)], wins[wins.any(axis=1)]

    def takes_the_win(player):
        return wins[np.arange(len(marks)), np.nanargmax(player.score(marks), axis=1)].mean()

    assert takes_the_win(untrained) < 0.6 and takes_the_win(network) > 0.9
    assert play_match(board, network, "random", 200, 0).total.wins >= 180


def test_the_q_target_is_the_negamax_rule():
    recipe = fresh("q")
    marks = to_marks(["xx-oo----", "xoxxooox-", "xx-oox---"], Board())
    targets, reply = recipe.targets(marks), recipe.predict(marks[2:])
    assert (targets[0, 2], targets[1, 8]) == (1, 0)
    assert targets[0, 5] == pytest.approx(-0.9 * np.nanmax(reply), abs=1e-6)
    assert (np.isnan(targets) == (marks != 0)).all()


@pytest.mark.parametrize("side, best_weight", [(4, 1), (5, 0.75)])
def test_q_counts_on_slips_only_where_no_table_fits(side, best_weight):
    recipe = fresh("q", Board(side, side, 4))
    marks = np.zeros((1, side * side), dtype=np.int8)
    targets = recipe.targets(marks)[0]
    cells = np.flatnonzero(~np.isnan(targets))
    replies = recipe.predict(2 * np.eye(side * side, dtype=np.int8)[cells])
    blend = best_weight * np.nanmax(replies, 1) + (1 - best_weight) * np.nanmean(replies, 1)
    assert len(cells) == 6
    np.testing.assert_allclose(targets[cells], -0.9 * blend, atol=1e-6)


def test_conv_has_1068289_parameters_on_6x6():
    assert sum(p.numel() for p in fresh("conv", Board(6, 6, 5)).model.parameters()) == 1_068_289


def test_conv_explores_more_the_worse_it_expects_to_do():
    assert fresh("conv").random_share(np.array([0.9, 0, -0.9])).tolist() == [0.05, 0.25, 0.5]


def test_conv_counts_results_for_who_just_moved_and_forgets_the_oldest(monkeypatch):
    recipe = fresh("conv")
    games = self_play(recipe, 60)
    recipe.learn(games, 0)
    views, counts = (recipe.replay.columns[name] for name in ("views", "counts"))
    openings = np.count_nonzero(views, axis=1) == 1
    assert openings.sum() <= 3  # corner, edge and centre
    assert counts[openings].sum(axis=0).tolist() == [(games.winner == w).sum() for w in (2, 0, 1)]
    monkeypatch.setattr(conv, "CAPACITY", 50)
    small = fresh("conv")
    small.learn(games, 0)
    assert small.replay.added > len(small.replay) == len(small._row_of) == 50


@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize("shape", [(1, 5, 3), (3, 5, 3), (7, 5, 4), (15, 15, 5)])
def test_each_recipe_scores_just_the_legal_moves_on_any_board(name, shape):
    board = Board(*shape)
    answer = qttt.move(Network(fresh(name, board)), "x" + "-" * (board.cells - 1))
    assert list(answer.values) == list(range(2, board.cells + 1))
    assert all(-1 <= value <= 1 for value in answer.values.values())


@pytest.mark.parametrize("name, shape", [("q", (3, 3, 3)), ("q", (4, 4, 3)), ("conv", (3, 4, 3))])
def test_a_symmetric_recipe_scores_mirror_images_alike(name, shape):
    board = Board(*shape)
    marks = to_marks(["xo-x".ljust(board.cells, "-")], board)[0]
    values = fresh(name, board).score(marks[board.symmetries])
    np.testing.assert_allclose(values, values[0][board.symmetries], atol=1e-5)


def test_the_default_device_is_a_gpu_when_torch_sees_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda *a, **k: torch.zeros(1))
    assert choose_device(None).type == "cuda"
