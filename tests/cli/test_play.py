import re
from fractions import Fraction

import numpy as np
import pytest

import qttt
from qttt.cli.play import Computer
from tests.reference import STATES, SWAP, chances, turn

EVERY_CELL = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    make = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=0: make(seed))


def test_with_no_tables_it_learns_some_says_so_and_writes_nothing(cli, tmp_path):
    result = cli("play", stdin="1\n")
    assert "in memory" in result.err and "The computer plays 5." in result.out
    assert result.status == 0 and not list(tmp_path.iterdir())


def test_a_bad_key_asks_again_and_end_of_input_leaves_cleanly(cli, tables):
    result = cli("play", stdin=b"what\n0\n\xff\n\n1\n1\n")
    assert result.out.count("Your move") == 7 and "Cell 1 is taken." in result.out
    assert (result.status, result.err) == (0, "") and result.out.endswith("Thanks for playing.\n")


def test_undo_takes_back_both_moves_and_a_hint_gives_the_move(cli, tables):
    out = cli("play", stdin="u\n1\nu\n1\n2\nh\nq\n").out
    assert "nothing to undo" in out and "taken" not in out
    assert out.count(" 1 | 2 | 3") == 2 and "Hint: play cell 7" in out


def test_as_o_the_computer_opens_and_its_opening_cannot_be_undone(cli, tables):
    out = cli("play", "--as", "o", stdin="u\n").out
    assert out.index("The computer plays") < out.index("Your move (O)") < out.index("nothing to")


def test_only_the_lower_levels_can_be_beaten(cli, tables):
    def wins(level):
        out = cli("play", "--level", level, stdin=(EVERY_CELL + "y\n") * 60).out
        assert out.count("So far") >= 60
        return out.count("You win!")

    assert wins("easy") > wins("medium") > wins("best") == 0


def test_no_means_no_more_games(cli, tables):
    out = cli("play", stdin=EVERY_CELL + "n\n" + EVERY_CELL).out
    assert out.count("So far: 0 won, 0 drawn, 1 lost.") == out.count("So far") == 1


def test_o_may_open_and_the_computer_still_never_loses(cli, tables):
    out = cli("play", "--as", "o", "--first", "o", stdin="1\n2\nh\n").out
    assert out.index("Your move (O)") < out.index("The computer plays 5")
    assert " O | O | X\n" in out and "Hint: play cell 7" in out
    out = cli("play", "--first", "o", stdin=EVERY_CELL).out
    assert re.search(r"The computer plays [1379]\.\n\n[^X]* O[^X]*Your move", out)
    assert "So far: 0 won" in out


def test_one_side_alone_plays_its_own_seat_and_explains_the_other(cli, tables):
    assert cli("play", "--from", "q-table-x.csv").refused("moves second", "--first")
    out = cli("play", "--from", "q-table-x.csv", "--first", "o", stdin="h\n" + EVERY_CELL).out
    assert "no row" in out and "The computer wins" in out


def test_perfect_play_varies_and_is_as_strong_as_before(table):
    computer = Computer(table, "best", None, opens=True)
    assert {computer.move("-" * 9, "o") + 1 for _ in range(40)} == {1, 3, 7, 9}

    def choices(state):
        return {computer.move(state, turn(state)) + 1 for _ in range(3)}

    assert chances(choices, "x") == (Fraction(191, 192), 0)
    assert chances(choices, "o") == (Fraction(866, 945), 0)


def test_a_poor_table_plays_just_what_move_plays_whoever_opened(poor):
    computer = Computer(poor, "best", None, opens=True)
    states = STATES[::20]
    played = [computer.move(s.translate(SWAP), turn(s).translate(SWAP)) + 1 for s in states]
    assert played == qttt.moves(poor, states)
