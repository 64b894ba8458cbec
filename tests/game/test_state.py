from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qttt import InputError
from qttt.game.board import EMPTY, Board, O, X
from qttt.game.state import as_x_opened, plain_marks, plain_state, to_marks, to_states, why_no_move

BOARD = Board()
states = st.text("-ox", min_size=9, max_size=9)


@given(states)
def test_a_state_survives_the_trip_through_marks(state):
    assert to_states(to_marks([state], BOARD)) == [state]


@given(states, st.sampled_from("-_. \xa0\u202f"), st.sampled_from(["", *" /|,\xa0"]), st.booleans())
def test_every_way_to_type_a_state_reads_the_same(state, empty, gap, upper):
    typed = gap.join(state[at : at + 3].replace("-", empty) for at in (0, 3, 6))
    assert plain_state(typed.upper() if upper else typed, BOARD) == state


@given(st.text(max_size=14) | st.text("xoXO-_. /|,", max_size=14))
def test_any_text_is_a_state_or_a_one_line_error(text):
    try:
        state = plain_state(text, BOARD)
    except InputError as error:
        assert "malformed" in str(error) and str(error).isprintable()
    else:
        assert len(state) == 9 and set(state) <= set("-ox")
        assert state.count("x") == text.lower().count("x")


@pytest.mark.parametrize("typed", ["x   o", "x\xa0\xa0\xa0o", "x,,,,o,,,,", "x-, o-,---"])
def test_a_state_whose_empty_cells_cannot_be_placed_is_refused(typed):
    with pytest.raises(InputError, match="malformed"):
        plain_state(typed, BOARD)


@given(
    st.lists(states | st.text("xo-\nX\0\ud800", min_size=8, max_size=10), min_size=1, max_size=4)
)
def test_states_are_read_in_bulk_only_if_all_are_plain(texts):
    marks = plain_marks(texts, BOARD)
    if all(len(text) == 9 and set(text) <= set("-ox") for text in texts):
        assert to_states(marks) == texts
    else:
        assert marks is None


@pytest.mark.parametrize(
    "turn, counts",
    [(EMPTY, (4_520, 626, 316, 16)), (X, (4_520, 626, 942, 32)), (O, (4_520, 942, 0, 16))],
)
def test_all_arrangements_split_into_in_play_finished_and_impossible(turn, counts):
    everything = ["".join(marks) for marks in product("-ox", repeat=9)]
    _, in_play = as_x_opened(to_marks(everything, BOARD), turn, BOARD)
    kinds = Counter()
    for state, has_move in zip(everything, in_play, strict=True):
        message = ": in play" if has_move else str(why_no_move(state, turn, BOARD))
        kinds["impossible" if "impossible" in message else message.split(": ")[1]] += 1
    names = ("in play", "X has won", "O has won", "it is a draw")
    assert tuple(kinds[name] for name in names) == counts


def test_two_lines_that_no_single_move_made_are_impossible():
    assert "impossible" in str(why_no_move("xxx-oo-oxxx-oo--", EMPTY, Board(4, 4, 3)))
