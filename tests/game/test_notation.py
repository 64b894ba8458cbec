"""`move --moves`, on boards small enough for a table."""

import json

import pytest

from qttt.errors import InputError
from qttt.game.board import Board
from qttt.game.notation import state_after


@pytest.mark.parametrize("moves", ["h8 i9 h10", "H8,I9, h10", "h8i9H10", " 113\t129,h10 "])
def test_moves_are_read_as_players_write_them(moves):
    state = state_after(moves, Board(15, 15, 5))
    marks = {cell: mark for cell, mark in enumerate(state, 1) if mark != "-"}
    assert marks == {113: "x", 129: "o", 143: "x"}


def test_the_letter_is_the_column_on_an_oblong_board():
    assert state_after("d1 a3", Board(3, 4, 3)) == "---x----o---"


@pytest.mark.parametrize(
    "moves, options, state",
    [
        ("", [], "---------"),
        ("a1 b2", [], "x---o----"),
        ("a1 b2", ["--turn", "x"], "x---o----"),
        ("a1 b2", ["--turn", "o"], "o---x----"),
        ("5", ["--turn", "x"], "----o----"),
    ],
)
def test_moves_get_the_answer_of_their_state(cli, tables, moves, options, state):
    answer = cli("move", "--moves", moves, "--json", *options).out
    assert json.loads(answer)["state"] == state
    assert answer == cli("move", state, "--json", *options).out


@pytest.mark.parametrize(
    "moves, cause",
    [
        ("a1 b2 A1", "move 3, 'a1', repeats move 1"),
        ("b2 5", "move 2, '5', repeats move 1"),
        ("a1 d1", "'d1', is off the 3x3 board"),
        ("a0", "'a0', is off the"),
        ("10", "'10', is off the"),
        ("9" * 5_000, "is off the"),
        ("a1 centre", "'centre', is no move"),
        ("a1 a2 b1 b2 c1 c3", "move 6, 'c3', comes after the end: move 5, 'c1', won"),
        ("a1 a2 b1 b2 c1", "the game is over: move 5, 'c1', won"),
        ("1 2 3 5 4 6 8 7 9", "filled the board"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_move_is_refused_by_name(cli, tables, moves, cause):
    assert cli("move", "--moves", moves).refused(cause)


@pytest.mark.parametrize("args", [[], ["x--------", "--moves", "a1"], ["--moves", "a1", "b2"]])
def test_it_takes_a_state_or_moves(cli, tables, args):
    assert cli("move", *args).refused("either a STATE or --moves")


def test_a_game_may_be_numbered():
    board = Board(15, 15, 5)
    for moves in ("1. h8 i9 2. h9", "1.h8 i9\n2.h9", "1) h8 2) i9 3) h9", "1. 113, 129 2. 128"):
        assert state_after(moves, board) == state_after("h8 i9 h9", board)
    for moves in ("113 129 1.", "113. 129. 128", "1. h8 i9 3. h9"):
        with pytest.raises(InputError, match="is no move"):
            state_after(moves, board)
