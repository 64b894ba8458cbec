"""The line network on boards of other sizes."""

import signal

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="torch is not installed")

import qttt
from qttt.game.board import Board
from qttt.judge.answers import choose
from qttt.neural import training
from tests.neural.test_learners import fresh
from tests.neural.test_train import after_round, train

GROWS = ("--board", "11x11", "--win", "3", "--games", "40")


def test_a_run_starts_small_and_ends_on_the_full_board():
    run = training.Training.start(fresh("q", Board(15, 12, 5)), 10, None)
    sizes = [run.learner.board.size for _ in run.rounds()]
    assert list(dict.fromkeys(sizes)) == ["7x7", "9x9", "11x11", "15x12"]


@pytest.mark.parametrize("rounds", [1, 2, 5, 9])
def test_a_run_resumes_at_every_stage_as_if_unbroken(cli, monkeypatch, rounds):
    train(cli, *GROWS, out="unbroken.pt")
    after_round(monkeypatch, rounds, lambda: signal.raise_signal(signal.SIGINT))
    assert train(cli, *GROWS).status == 130
    assert len(qttt.move("n.pt", "-" * 121).values) == 121
    assert train(cli, "--resume").status == 0
    resumed, unbroken = map(torch.load, ("n.pt", "unbroken.pt"))
    for key in ("weights", "latest"):
        assert all(resumed[key][name].equal(unbroken[key][name]) for name in unbroken[key])


def test_the_best_weights_of_a_run_are_the_ones_that_play(cli, monkeypatch):
    train(cli, *GROWS)
    before = qttt.move("n.pt", "-" * 121)
    monkeypatch.setattr(training, "FEWEST_PAIRS", 0)
    for ahead, is_kept in ((-1, True), (0, False)):
        monkeypatch.setattr(training, "margin", lambda *_, ahead=ahead: ahead)
        train(cli, "--resume", "--games", "40")
        assert (qttt.move("n.pt", "-" * 121) == before) == is_kept


def test_a_run_whose_weights_blow_up_says_so_and_keeps_the_best():
    run = training.Training.start(fresh("q", Board(5, 5, 4)), 100, None)
    rounds = run.rounds()
    next(rounds)
    sound = run.best
    run.learner.model.head.bias.data.fill_(1e9)
    with pytest.warns(qttt.QtttWarning, match="diverged after 20 games"):
        next(rounds)
    assert run.best is sound is not None


def test_a_run_that_forgets_how_to_play_says_so(cli, monkeypatch):
    monkeypatch.setattr(training, "FEWEST_PAIRS", 1)
    monkeypatch.setattr(training, "margin", lambda _, __, pairs: -2 * pairs)
    result = train(cli, *GROWS)
    assert result.status == 0 and "diverged after 40 games" in result.err


class Drawing:
    """Never loses at 3x3. If `sets_traps`, it also makes the most of a careless opponent."""

    board = Board()

    def __init__(self, sets_traps):
        self.table, self.sets_traps = qttt.generate(), sets_traps

    def openings(self, games):
        return np.zeros(games, dtype=int)

    def opening_odds(self):
        return None

    def score(self, marks):
        values = self.table.score(marks)
        if self.sets_traps:
            return np.eye(9)[choose(self.table, marks)]
        return np.where(values > -1, -abs(values), values)  # a draw, even where it could win


def test_of_two_networks_that_draw_the_one_that_punishes_mistakes_wins_a_contest():
    keen, idle = Drawing(sets_traps=True), Drawing(sets_traps=False)
    assert training.margin(keen, idle, 50) > 20 > -20 > training.margin(idle, keen, 50)


def test_a_contest_is_won_by_the_stronger_network():
    run = training.Training.start(fresh("q", Board(5, 5, 4)), 300, None)
    list(run.rounds())
    weak = fresh("q", run.board)
    assert (
        training.margin(run.player(), weak, 50) > 20 > -20 > training.margin(weak, run.player(), 50)
    )


def test_a_q_network_plays_on_another_size_only_when_asked(cli):
    train(cli, "--board", "6x6", "--win", "5", "--games", "1")
    train(cli, "--board", "6x6", "--win", "5", "--games", "1", "--net", "mlp", out="mlp.pt")
    state = "x".ljust(225, "-")
    out = cli("move", state, "--from", "n.pt", "--board", "15x15").out
    assert "O to move" in out and max(map(len, out.splitlines()[:-1])) <= 80
    assert cli("move", state, "--from", "n.pt").refused("225 cells", "6x6")
    assert cli("move", state, "--from", "n.pt", "--board", "15x15", "--win", "4").refused(
        "contradicts"
    )
    assert cli("move", state, "--from", "mlp.pt", "--board", "15x15").refused("contradicts")
    assert cli("move", state, "--from", "n.pt", "--board", "21x21").refused("20x20")
    assert "on 9x9" in cli("match", "n.pt", "counter", "--board", "9x9", "--games", "2").out
    small = qttt.open_source("n.pt")
    assert qttt.open_source(small, board="9x9").board.rows == 9 == 3 + small.board.rows
    assert len(qttt.move(small, "-" * 36).values) == 36


def test_a_big_game_has_lettered_squares_and_marks_the_last_move(cli):
    train(cli, "--board", "15x15", "--win", "5", "--games", "1")
    out = cli("play", "--from", "n.pt", "--search", "0", stdin="H8\nh8\n113\np1\nh\n").out
    assert out.count("Square h8 is taken") == 2 and out.count("such as c3") == 2
    rows = [line for line in out.splitlines() if line[:2].strip().isdigit()][15:]
    assert rows[7][25] == "X" and "".join(rows).count("(O)") == 1 and max(map(len, rows)) <= 80
    assert " a  b  c " in out
