from collections import Counter
from itertools import product

import numpy as np
import pytest

from qttt import InputError
from qttt.game.board import EMPTY, Board, O, X
from qttt.game.graph import OVER, build_graph, count_positions
from qttt.game.keys import decode, encode
from qttt.game.rollout import pick_any, play_games
from qttt.game.state import to_marks, to_states
from tests.reference import GAME, STATES, Reference, legal, play, turn

SHAPES = [(3, 3, 3), (3, 3, 2), (2, 4, 3), (4, 2, 2), (1, 6, 3), (2, 2, 2), (1, 2, 2)]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_rules_agree_with_the_reference_on_every_arrangement_of_marks(shape):
    board, reference = Board(*shape), Reference(*shape)
    states = ["".join(marks) for marks in product("-ox", repeat=board.cells)]
    marks = to_marks(states, board)
    won = board.has_line(marks == X) | board.has_line(marks == O)
    assert won.tolist() == list(map(reference.won, states))
    assert to_states(marks[board.in_play(marks)]) == reference.states()
    assert encode(marks).tolist() == list(range(len(states)))
    assert (decode(encode(marks), board.cells) == marks).all()
    assert count_positions(board) == {
        side: sum(turn(state) == name for state in reference.states())
        for name, side in (("x", X), ("o", O))
    }


def test_winning_moves_are_those_that_complete_a_line():
    marks = to_marks(STATES, Board())
    wins = {name: Board().winning_moves(marks, side) for name, side in (("x", X), ("o", O))}
    for row, state in enumerate(STATES):
        expected = [cell for cell in legal(state) if GAME.won(play(state, cell))]
        assert (np.flatnonzero(wins[turn(state)][row]) + 1).tolist() == expected


@pytest.mark.parametrize(
    "shape, rows, up_to_symmetry, moves",
    [((3, 3, 3), 4_520, 627, 16_167), ((3, 4, 3), 79_563, 20_088, 391_062)],
)
def test_the_graph_has_the_known_size(shape, rows, up_to_symmetry, moves):
    whole, reduced = (build_graph(Board(*shape), symmetry=s).layers for s in (False, True))
    assert sum(len(layer.keys) for layer in whole) == rows
    assert sum(layer.cells.size for layer in whole) == moves
    assert sum(len(layer.keys) for layer in reduced) == up_to_symmetry
    assert sum(int(layer.copies.sum()) for layer in reduced) == rows


def test_4x4_boards_have_the_known_number_of_rows():
    assert count_positions(Board(4, 4, 3)) == {X: 1_815_621, O: 3_463_541 - 1_815_621}
    assert count_positions(Board(4, 4, 4)) == {X: 4_656_643, O: 9_062_619 - 4_656_643}


def test_the_graph_holds_all_255168_games():
    games, paths = Counter(), np.ones(1)
    for layer in build_graph(Board()).layers:
        through = np.broadcast_to(paths[:, None], layer.child.shape)
        games[layer.side] += through[layer.wins].sum()
        games[EMPTY] += through[(layer.child == OVER) & ~layer.wins].sum()
        paths = np.bincount(layer.child[layer.child != OVER], through[layer.child != OVER])
    assert games == {X: 131_184, O: 77_904, EMPTY: 46_080}


def test_square_boards_have_eight_symmetries_and_oblong_ones_four():
    for shape, count in (((3, 3, 3), 8), ((3, 4, 3), 4)):
        found = Board(*shape).symmetries.tolist()
        assert len(found) == count and sorted(found) == sorted(Reference(*shape).symmetries())


def test_the_win_length_defaults_to_the_shorter_side():
    assert Board.parse("3x5") == Board(3, 5, 3)
    assert Board.parse("4X2") == Board(4, 2, 2)


@pytest.mark.parametrize(
    "size, win, cause",
    [
        ("3", None, "ROWSxCOLUMNS"),
        ("0x3", None, "too small"),
        ("1x1", None, "too small"),
        ("3x3", 4, "from 2 to 3"),
        ("3x3", 1, "from 2 to 3"),
    ],
)
def test_an_impossible_board_is_refused(size, win, cause):
    with pytest.raises(InputError, match=cause):
        Board.parse(size, win)


def test_batched_games_are_legal_and_end_when_the_reference_says():
    rng = np.random.default_rng(0)

    def anywhere(marks):
        return pick_any(marks == EMPTY, rng)

    games = play_games(Board(), anywhere, anywhere, rng.integers(4, size=200), rng)
    seen = []
    for moves, winner in zip(games.moves, games.winner, strict=True):
        state = "-" * 9
        for cell in moves[moves >= 0]:
            assert not GAME.over(state)
            mover, state = turn(state), play(state, cell + 1)
            seen.append(state)
        assert GAME.over(state)
        assert "-ox"[winner] == (mover if GAME.won(state) else "-")
    assert to_states(games.positions()[0]) == seen
