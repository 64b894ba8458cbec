"""The network that comes with qttt, as players meet it."""

import itertools
import json
import re
import shutil
import sys
from collections import Counter

import numpy as np
import pytest

import qttt
from qttt.cli.play import Computer
from qttt.game.board import Board
from qttt.game.levels import odds_of_moves
from qttt.game.notation import cells_by_name, state_after
from qttt.judge.answers import Answer, advice
from qttt.sources.kinds import SHIPPED_FILES
from tests.helpers import DATA, output_of

BOARD = Board(15, 15, 5)


def cells(*squares):
    return {cells_by_name(BOARD)[square] + 1 for square in squares}


def test_it_is_small_and_beats_the_line_counter_with_no_search(cli):
    total = json.loads(cli("match", "five", "counter", "--games", 20, "--json").out)["total"]
    assert total["wins"] >= 15 and SHIPPED_FILES["five"].stat().st_size < 120_000


def test_a_file_or_folder_of_its_name_wins(cli):
    assert cli("move", "x--------", "--from", "five").refused("15x15")
    shutil.copytree(DATA, "five")
    assert "play cell 5" in cli("move", "x--------", "--from", "five").out


def test_messages_call_it_by_its_name(cli):
    result = cli("move", "--moves", "h8", "--from", "five", "--win", 4)
    assert result.refused("five") and "five.npz" not in result.err


def test_it_plays_and_writes_its_page_without_torch_or_numba(tmp_path):
    code = (
        "import sys; sys.modules['torch'] = sys.modules['numba'] = None\n"
        "from qttt.cli.app import run\n"
        "for line in ('move --moves h8 --search 9 --from five', 'match five random --games 2',\n"
        "    'play --from five', 'engine', 'export html --from five --out five.html'):\n"
        "    assert not run(line.split())"
    )
    assert "Wrote five.html" in output_of([sys.executable, "-c", code], tmp_path, text="")


@pytest.mark.parametrize("search", [0, 30])
@pytest.mark.parametrize("size, centre", [("15x15", "113 (h8)"), ("8x11", "39 (f4)")])
def test_it_opens_at_the_centre(cli, size, centre, search):
    out = cli("move", "--moves", "", "--from", "five", "--board", size, "--search", search).out
    assert f"play cell {centre}" in out


def test_equal_moves_tie_exactly_so_that_every_machine_plays_the_first():
    answer = qttt.move("five", state_after("h8", BOARD))
    assert len(answer.best) in (4, 8) and answer.move == min(answer.best)


def test_many_tied_cells_are_counted_and_not_listed():
    tied = list(range(1, 50))
    answer = Answer("-" * 49, "x", 1, tied, dict.fromkeys(tied, 0.0), {})
    assert advice(answer) == "play cell 1 (48 other cells have the same value)."


@pytest.mark.parametrize("search", [0, 600])
def test_in_front_of_an_open_four_it_blocks_an_end(search):
    state = state_after("f8 g9 g8 h9 h8 f10 i8", BOARD)
    assert qttt.move("five", state, search=search).move in cells("e8", "j8")


def moves_played(moves, turn, search, level="best"):
    computer = Computer(qttt.open_source("five"), level, search, opens=True)
    computer._rng = np.random.default_rng(0)
    return {computer.move(state_after(moves, BOARD), turn) + 1 for _ in range(12)}


def test_play_opens_at_the_centre_and_later_keeps_to_moves_that_are_nearly_the_best():
    assert moves_played("", "x", 0) == cells("h8")
    values = qttt.move("five", state_after("h8 g8 h6 h7 i6", BOARD), search=20).values
    replies = moves_played("h8 g8 h6 h7 i6", "o", 20)
    assert min(map(values.get, replies)) >= max(values.values()) - 0.02


def test_every_opening_has_three_replies_that_are_no_mirror_images():
    five = qttt.open_source("five", board="9x9")
    openings, board = 2 * np.eye(81, dtype=np.int8), five.board
    for marks, values in zip(openings, five.score(openings), strict=True):
        odds, shares = odds_of_moves(board, marks, values, "best"), Counter()
        for cell in np.flatnonzero(odds):
            after = marks + (np.arange(81) == cell)
            shares[min(map(bytes, after[board.symmetries]))] += odds[cell]
        assert list(shares.values()) == pytest.approx([1 / 3] * 3)


def test_at_its_best_it_stops_after_a_second(monkeypatch):
    tenths = itertools.count(step=0.1)
    monkeypatch.setattr("qttt.five.search.monotonic", tenths.__next__)
    qttt.move(qttt.open_source("five").at_its_best(), state_after("a1", BOARD))
    assert 1 < next(tenths) < 1.3


def test_the_terminal_names_squares_alone_and_goes_on_from_the_game_that_it_printed(cli):
    play = ("play", "--from", "five", "--search", 0)
    out = cli(*play, "--as", "o", stdin="h8\nh\na1\nq\n").out
    assert "The computer plays h8." in out and "Square h8 is taken." in out
    assert re.search(r"Hint: (\w+, )+\w+ or \w+\n", out) and "cell" not in out.lower()
    (moves,) = re.findall('--moves "(h8 a1 \\w+)"', out)
    again = cli(*play, "--as", "o", "--moves", moves).out
    assert f'--moves "{moves}"' in again and "The computer plays" not in again
    assert cli(*play, "--moves", "h8 h8").refused("repeats move 1")


def test_the_terminal_marks_the_winning_five(cli):
    game = "a1 o1 b1 o3 c1 o5 e1 o7"
    out = cli("play", "--from", "five", "--moves", game, stdin="d1\nn\n").out
    assert " 1 [X][X][X][X][X] . " in out and out.count("[") == 5 and f'"{game} d1"' in out
    assert "You win!" in cli("play", "--from", "five", "--moves", f"{game} d1").out


def test_a_game_that_o_opened_goes_on_too(cli):
    out = cli("play", "--as", "o", "--first", "o", "--moves", "5 1", stdin="9\n").out
    assert " X | 2 | 3" in out and re.search('--moves "5 1 9 [37]"', out)


@pytest.mark.parametrize("level, count", [("easy", 8), ("medium", 6)])
def test_an_easier_level_keeps_to_the_best_few_moves(level, count):
    values = qttt.move("five", state_after("h8 g8 h6", BOARD)).values
    played = moves_played("h8 g8 h6", "o", None, level)
    assert len(played) > 2 and played <= set(sorted(values, key=values.get)[-count:])


@pytest.mark.parametrize("level", ["easy", "medium", "best"])
@pytest.mark.parametrize("search", [0, 20])
def test_every_level_takes_a_win_and_blocks_a_four(search, level):
    assert moves_played("f8 e8 g8 h9 h8 f10 i8 a1", "x", search, level) == cells("j8")
    assert moves_played("f8 e8 g8 h9 h8 f10 i8", "o", search, level) == cells("j8")


def test_only_the_search_of_the_pattern_table_needs_numba(cli, monkeypatch):
    monkeypatch.setattr("qttt.errors.find_spec", lambda name: None)
    for command in ("move --moves h8 --search 9", "play", "engine"):
        assert cli(*command.split(), "--from", "five-patterns").refused('".[jit]"')
    for command in ("move --moves h8", "play --level easy", "export html --out a.html"):
        assert cli(*command.split(), "--from", "five-patterns").status == 0


def test_the_pattern_table_plays_with_no_extra_and_no_warning(cli):
    result = cli("move", "--moves", "h8 a1 h9 a3 h10 a5 h11 h7", "--from", "five-patterns")
    assert "(h12)" in result.out.splitlines()[-1] and not result.err
