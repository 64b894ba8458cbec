from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qttt import InputError
from qttt.game.board import Board
from qttt.game.state import plain_state, position_to_play, to_marks, to_states

BOARD = Board()
states = st.text("-ox", min_size=9, max_size=9)


@given(states)
def test_a_state_survives_the_trip_through_marks(state):
    assert to_states(to_marks([state], BOARD)) == [state]


@given(states, st.sampled_from("-_. "), st.sampled_from(["", " ", "/", "|"]), st.booleans())
def test_every_way_to_type_a_state_reads_the_same(state, empty, gap, upper):
    typed = gap.join(state[at : at + 3].replace("-", empty) for at in (0, 3, 6))
    assert plain_state(typed.upper() if upper else typed, BOARD) == state


@given(st.text(max_size=14) | st.text("xoXO-_. /|", max_size=14))
def test_any_text_is_a_state_or_a_one_line_error(text):
    try:
        state = plain_state(text, BOARD)
    except InputError as error:
        assert "malformed" in str(error) and str(error).isprintable()
    else:
        assert len(state) == 9 and set(state) <= set("-ox")
        assert state.count("x") == text.lower().count("x")


def test_spaces_for_empty_cells_are_refused_once_some_are_trimmed():
    with pytest.raises(InputError, match="malformed"):
        plain_state("x   o", BOARD)


def test_all_arrangements_split_into_in_play_finished_and_impossible():
    kinds = Counter()
    for marks in product("-ox", repeat=9):
        try:
            position_to_play("".join(marks), BOARD)
            kinds["in play"] += 1
        except InputError as error:
            message = str(error)
            kinds["impossible" if "impossible" in message else message.split(": ")[1]] += 1
    finished = {"X has won": 626, "O has won": 316, "it is a draw": 16}
    assert kinds == {"in play": 4_520, "impossible": 3**9 - 5_478, **finished}


def test_two_lines_that_no_single_move_made_are_impossible():
    with pytest.raises(InputError, match="impossible"):
        position_to_play("xxx-oo-oxxx-oo--", Board(4, 4, 3))
