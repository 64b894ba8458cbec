import json

import numpy as np
import pytest

import qttt
from qttt.game.board import Board
from qttt.game.state import to_marks
from qttt.judge.match import play_match, tactical
from qttt.judge.tally import wilson_interval


def test_tactical_wins_else_blocks_else_plays_anywhere():
    move = tactical(Board(), np.random.default_rng(0))

    def cells(state):
        return set((move(to_marks([state] * 200, Board())) + 1).tolist())

    assert cells("xx-oo----") == {3}
    assert cells("x--oo---x") == {6}
    assert cells("xx--o----") == {3}
    assert cells("x---o----") == {2, 3, 4, 6, 7, 8, 9}


def test_intervals_match_worked_values():
    assert wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


def test_a_match_against_random_brackets_the_exact_rates(cli, tables):
    report = json.loads(cli("match", ".", "random", "--games", "20001", "--json").out)
    assert (report["x"]["games"], report["o"]["games"]) == (10_001, 10_000)
    for side, exact in (("x", 191 / 192), ("o", 866 / 945)):
        low, high = report[side]["intervals"]["wins"]
        assert low < exact < high and report[side]["losses"] == 0


def test_results_are_from_the_first_players_side(cli):
    report = json.loads(cli("match", "random", "perfect", "--json").out)
    assert report["total"]["wins"] == 0 and report["o"]["losses"] > report["x"]["losses"] > 300


def test_two_perfect_players_draw_many_different_games(table):
    for rival in (table, "perfect"):
        match = play_match(Board(), table, rival, 400, seed=0)
        assert match.total.draws == 400 and match.total.distinct > 100 and not match.opening_moves


def test_players_with_no_ties_get_random_openings():
    rigid = qttt.generate(method="classic", symmetry=False)
    match = play_match(Board(), rigid, rigid, 400, seed=0)
    assert match.opening_moves == 1 and match.total.distinct >= 9


def test_the_seed_decides_a_match(cli):
    args = ("match", "random", "tactical", "--board", "6x6", "--win", "5", "--games", "100")
    assert "100 distinct" in cli(*args).out
    assert cli(*args).out == cli(*args).out != cli(*args, "--seed", "1").out


def test_bad_matches_are_refused(cli, tables):
    cli("generate", "--board", "2x3", "--out", "small")
    assert cli("match", ".", "small").refused("3x3", "2x3")
    assert cli("match", "random", "perfect", "--board", "5x5").refused("16")
    assert cli("match", "random", "random", "--board", "900x900").refused("20x20")
    assert cli("match", "random", "random", "--games", "1e9").refused("1,000,000")
    assert cli("match", "randon", "random").refused("randon", "tactical")


def test_counter_beats_tactical_and_a_folder_of_its_name_still_wins(cli, tmp_path, table):
    assert qttt.match("counter", "tactical", games=100, board="9x9", win=5).total.wins > 95
    assert qttt.match("counter", "counter", games=40, board="9x9", win=5).distinct > 30
    qttt.save(qttt.generate(board="2x3"), tmp_path / "counter")
    assert "on 2x3" in cli("match", "counter", "random").out
