import gc
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="torch is not installed")

import qttt
from qttt.api.train import NETS
from qttt.game.board import Board, X, sides_to_move
from qttt.game.rollout import Games
from qttt.game.state import to_marks
from qttt.neural import afterstate
from qttt.neural.hyperparameters import LINES, hyperparameters_for
from qttt.neural.layers import image_layout, maximum
from qttt.neural.line_net import LineNet
from qttt.neural.lookahead import Lookahead
from qttt.neural.network import LEARNERS, network_of
from qttt.neural.training import Training, choose_device


def fresh(name, board=None, seed=0):
    return LEARNERS[name](board or Board(), torch.device("cpu"), seed)


def self_play(learner, games):
    return learner.self_play(games, learner.score)


def lookahead_of(learner, **changes):
    return Lookahead(learner.board, learner.predict, replace(learner.hyper, **changes), learner.rng)


def trained(name, games, board=None):
    training = Training.start(fresh(name, board), games, None)
    assert sum(len(played.winner) for played in training.rounds()) == games
    return network_of(training.player(training.best))


def test_the_command_offers_every_kind_of_network():
    assert list(NETS) == list(LEARNERS)


@pytest.mark.parametrize("name, games", [("q", 10_000), ("mlp", 60_000), ("conv", 800)])
def test_each_network_really_learns_3x3(name, games):
    before, after = qttt.verify(network_of(fresh(name))), qttt.verify(trained(name, games))
    assert after.wrong < before.wrong / 2
    assert after.x.win > 0.95 and after.o.win > before.o.win


def test_q_learns_on_a_board_too_big_for_a_table():
    board = Board(5, 5, 4)
    untrained, network = network_of(fresh("q", board)), trained("q", 2_500, board)
    marks, _ = self_play(fresh("q", board, seed=1), 100).positions()
    marks = marks[board.in_play(marks) & (sides_to_move(marks) == X)]
    wins = board.winning_moves(marks, X)
    marks, wins = marks[wins.any(axis=1)], wins[wins.any(axis=1)]

    def takes_the_win(player):
        return wins[np.arange(len(marks)), np.nanargmax(player.score(marks), axis=1)].mean()

    assert takes_the_win(untrained) < 0.6 and takes_the_win(network) > 0.9
    assert qttt.match(network, "random", games=200).total.wins >= 190
    assert qttt.match(untrained, "tactical", games=200).total.wins < 100
    assert qttt.match(network, "tactical", games=200).total.wins > 130


def test_the_settings_of_big_boards_learn():
    board = Board(7, 7, 4)
    assert hyperparameters_for(board) == LINES == hyperparameters_for(Board(15, 15, 5))
    untrained, network = network_of(fresh("q", board)), trained("q", 700, board)
    assert qttt.match(untrained, "tactical", games=100).total.wins < 60
    assert qttt.match(network, "tactical", games=100).total.wins > 85


def test_the_q_target_is_the_negamax_rule_with_forced_replies_played_out():
    learner, board = fresh("q"), Board()
    played = Games(np.array([[0, 4, 8, 2, 6, 3, 7, -1, -1]]), np.array([X]))
    game, targets = (rows[2:] for rows in lookahead_of(learner).examples(played))
    assert (np.isnan(targets) == (game != 0)).all()
    assert (targets[4, 7], targets[3, 1], targets[2, 1]) == (1, -0.9, -0.9)  # a win; two losses
    assert targets[3, 3] == targets[3, 7] == pytest.approx(-0.81)  # blocking one of two threats
    assert targets[2, 6] == pytest.approx(0.81)  # a fork
    assert targets[1, 2] == pytest.approx(-0.729)  # the forced block is that fork
    assert targets[1, 1] == 0  # every later move is forced, and the board fills
    free = learner.predict(to_marks(["x---ox---"], board))
    assert targets[0, 5] == pytest.approx(-0.9 * np.nanmax(free), abs=1e-6)
    assert targets[0, 8] == pytest.approx(-0.9 * np.nanmax(targets[1]))  # the move played


@pytest.mark.parametrize("weight", [0, 0.25])
def test_on_a_big_board_five_moves_get_targets_that_blend_in_the_mean_reply(weight):
    learner = fresh("q", Board(7, 7, 4))
    targets = lookahead_of(learner, mean_weight=weight).targets(np.zeros((1, 49), np.int8))[0]
    cells = np.flatnonzero(~np.isnan(targets))
    replies = learner.predict(X * np.eye(49, dtype=np.int8)[cells])
    blend = (1 - weight) * np.nanmax(replies, 1) + weight * np.nanmean(replies, 1)
    assert len(cells) == 5
    np.testing.assert_allclose(targets[cells], -0.96 * blend, atol=1e-6)


def test_a_round_leaves_nothing_for_the_garbage_collector_which_the_command_seldom_runs():
    learner = fresh("q", Board(5, 5, 4))
    gc.collect()  # what earlier tests have left
    gc.disable()
    try:
        learner.train_round(2, 0)
        lookaheads = [kept for kept in gc.get_objects() if type(kept) is Lookahead]
        assert not [each for each in lookaheads if each.board == learner.board]
    finally:
        gc.enable()


def test_the_line_networks_quick_sums_have_the_values_and_slopes_of_the_matrix(monkeypatch):
    board = Board(6, 7, 4)
    net, views = LineNet(board), torch.tensor(np.random.default_rng(0).integers(-1, 2, (5, 42)))

    def slopes():
        outputs = net(views.float())
        return outputs, *torch.autograd.grad(outputs.square().sum(), list(net.parameters()))

    quick = slopes()
    monkeypatch.setattr(torch.compiler, "is_exporting", lambda: True)
    torch.testing.assert_close(quick, slopes(), atol=1e-3, rtol=1e-3)


def test_dead_units_are_revived_and_the_outputs_stay():
    net = fresh("q", Board(6, 6, 4)).model
    views = torch.tensor(np.random.default_rng(0).integers(-1, 2, (40, 36))).float()
    exchange = net.exchanges[1]
    with torch.no_grad():
        exchange.to_line.bias[:20] = exchange.from_self.bias[:20] = -1_000
        before = net(views)
    net.revive(views)
    (after := net(views)).square().sum().backward()
    torch.testing.assert_close(after, before, atol=1e-4, rtol=1e-4)
    assert all(
        part.weight.grad[:, :20].any(dim=0).all() for part in (exchange.from_lines, exchange.out)
    )


def test_a_revived_unit_comes_back_small_however_large_it_was():
    net = fresh("q", Board(6, 6, 4)).model
    views = torch.tensor(np.random.default_rng(0).integers(-1, 2, (40, 36))).float()
    unit = net.exchanges[1].to_line
    with torch.no_grad():
        unit.weight[0] = -1e6 * net._embedded(views).mean(dim=(0, 1))
        unit.bias[0] = -1e8
    net.revive(views)
    assert max(weights.abs().max() for weights in net.parameters()) < 10


def test_the_quick_maximum_has_the_slopes_of_torchs_own():
    features = torch.tensor(np.random.default_rng(0).integers(4, size=(6, 5, 3))).float()
    features.requires_grad_()
    quick, plain = (
        torch.autograd.grad(highest.square().sum(), features)
        for highest in (maximum(features), features.amax(dim=0))
    )
    torch.testing.assert_close(quick, plain)


def test_a_second_thread_changes_nothing_that_is_learned():
    def values(threads):
        before = torch.get_num_threads()
        torch.set_num_threads(threads)
        try:
            return qttt.move(trained("q", 20, Board(8, 8, 5)), "-" * 64).values
        finally:
            torch.set_num_threads(before)

    assert values(1) == values(2)


def test_conv_keeps_its_weights_channels_last_except_on_apple_gpus(monkeypatch):
    def is_plain(learner):
        return learner.model[3].weight.is_contiguous()

    learner = fresh("conv")
    assert not is_plain(learner)
    learner.device = torch.device("mps")
    learner.model = learner.build()
    assert is_plain(learner) and image_layout(torch.device("cuda")) == torch.channels_last


def test_conv_has_1068289_parameters_on_6x6():
    assert sum(p.numel() for p in fresh("conv", Board(6, 6, 5)).model.parameters()) == 1_068_289


def test_conv_explores_more_the_worse_it_expects_to_do():
    def greedy_openings(expected):
        values = np.array([expected, *[expected - 0.05] * 8])
        games = fresh("conv").self_play(500, lambda marks: np.where(marks, np.nan, values))
        return (games.moves[:, 0] == 0).sum()

    assert greedy_openings(0.9) > greedy_openings(0) > greedy_openings(-0.9)


def test_conv_counts_results_for_who_just_moved_and_forgets_the_oldest(monkeypatch):
    learner = fresh("conv")
    games = self_play(learner, 60)
    learner.learn(games, 0)
    views, counts = (learner.replay.columns[name] for name in ("views", "counts"))
    openings = np.count_nonzero(views, axis=1) == 1
    assert openings.sum() <= 3  # corner, edge and centre
    assert counts[openings].sum(axis=0).tolist() == [(games.winner == w).sum() for w in (2, 0, 1)]
    monkeypatch.setattr(afterstate, "CAPACITY", 50)
    small = fresh("conv")
    small.learn(games, 0)
    assert small.replay.added > len(small.replay) == len(small._row_of) == 50


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("shape", [(1, 5, 3), (3, 5, 3), (7, 5, 4), (15, 15, 5)])
def test_each_network_scores_just_the_legal_moves_on_any_board(name, shape):
    board = Board(*shape)
    answer = qttt.move(network_of(fresh(name, board)), "x" + "-" * (board.cells - 1))
    assert list(answer.values) == list(range(2, board.cells + 1))
    assert all(-1 <= value <= 1 for value in answer.values.values())


@pytest.mark.parametrize("name, shape", [("q", (3, 3, 3)), ("q", (4, 4, 3)), ("conv", (3, 4, 3))])
def test_a_symmetric_network_scores_mirror_images_alike(name, shape):
    board = Board(*shape)
    marks = to_marks(["xo-x".ljust(board.cells, "-")], board)[0]
    values = fresh(name, board).score(marks[board.symmetries])
    np.testing.assert_allclose(values, values[0][board.symmetries], atol=1e-5)


def test_the_default_device_is_a_gpu_when_torch_sees_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda *a, **k: torch.zeros(1))
    assert choose_device(None).type == "cuda"
