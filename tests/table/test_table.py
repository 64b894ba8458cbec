"""What anyone who has written a tic-tac-toe learner has got wrong at least once."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import qttt
from tests.helpers import DATA
from tests.reference import GAME, STATES, legal, play, turn


@pytest.fixture(scope="module")
def answers():
    saved = qttt.load(DATA)
    return {state: qttt.move(saved, state) for state in STATES}


def winning_cells(state):
    return [cell for cell in legal(state) if GAME.won(play(state, cell))]


def test_an_immediate_win_is_the_top_value_in_both_files(answers):
    with_wins = [state for state in STATES if winning_cells(state)]
    assert {turn(state) for state in with_wins} == {"x", "o"}
    for state in with_wins:
        assert answers[state].best == winning_cells(state)
        assert answers[state].values[answers[state].move] == 9


def test_a_win_on_the_ninth_move_is_a_win(answers):
    assert (answers["xoxoxoox-"].values, answers["xoxoxoox-"].outcome) == ({9: 9}, "win")
    assert (answers["xoxxooox-"].values, answers["xoxxooox-"].outcome) == ({9: -1}, "draw")


def test_all_eight_lines_count_for_both_sides(answers):
    completed = {
        (turn(state), tuple(line))
        for state, answer in answers.items()
        for line in GAME.lines
        if answer.values[answer.move] == 9
        and all(play(state, answer.move)[cell] == turn(state) for cell in line)
    }
    assert len(completed) == 16


def test_a_move_that_allows_a_loss_scores_below_a_safe_one(answers):
    for state, answer in answers.items():
        losing = [v for cell, v in answer.values.items() if GAME.outcome(state, cell)[0] < 0]
        safe = [v for cell, v in answer.values.items() if GAME.outcome(state, cell)[0] >= 0]
        assert max(losing, default=-99) < min(safe, default=99)


@pytest.mark.parametrize("episodes", [300, None])
def test_values_agree_under_all_eight_symmetries(episodes):
    frame = qttt.generate(episodes).to_frame()
    for source in GAME.symmetries():
        images = ["".join(state[cell] for cell in source) for state in frame.index]
        np.testing.assert_array_equal(frame.loc[images].to_numpy(), frame.to_numpy()[:, source])


def test_a_look_up_never_returns_an_occupied_cell_even_when_every_value_is_negative(answers):
    assert sum(max(answer.values.values()) < 0 for answer in answers.values()) > 1_000
    for state, answer in answers.items():
        assert list(answer.values) == legal(state)
        assert answer.move in answer.best and answer.best == GAME.best(state)


def test_a_lost_position_still_gets_a_move_the_slowest_loss(answers):
    answer = answers["xo--x----"]
    assert (answer.move, answer.outcome, answer.moves_left) == (9, "loss", 2)


def test_every_outcome_is_the_references(answers):
    for state, answer in answers.items():
        for cell in legal(state):
            result, moves = GAME.outcome(state, cell)
            assert answer.outcomes[cell] == (("draw", "win", "loss")[result], (moves + 1) // 2)


def test_the_choice_among_equal_moves_wins_as_often_as_perfect_play_can(answers):
    @cache
    def chance(state, side):
        if GAME.over(state):
            return Fraction(GAME.won(state) and turn(state) != side)
        cells = [answers[state].move] if turn(state) == side else legal(state)
        return sum(chance(play(state, cell), side) for cell in cells) / len(cells)

    assert chance("-" * 9, "x") == Fraction(191, 192)
    assert chance("-" * 9, "o") == Fraction(866, 945)


def test_the_frame_has_nan_at_occupied_cells_only(table):
    frame = table.to_frame()
    assert (frame.index.name, list(frame)) == ("State", [f"A{n}" for n in range(1, 10)])
    assert frame.isna().to_numpy().tolist() == [[mark != "-" for mark in s] for s in STATES]
    assert (len(table.to_frame("x")), len(table.to_frame("o"))) == (2_423, 2_097)


def test_changing_the_frame_leaves_the_table_alone(table):
    frame = table.to_frame()
    frame.iloc[0, 0] = 99
    assert table.to_frame().iloc[0, 0] == -0.730221
