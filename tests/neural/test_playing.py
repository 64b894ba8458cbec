"""The forward pass that plays, held to the one that trains."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch", reason="torch is not installed")

import qttt
from qttt.game.board import Board
from qttt.neural.network import learner_of, network_of
from tests.helpers import ROOT
from tests.neural.test_learners import fresh

FIVE = ROOT / "tests" / "released" / "added" / "five.pt"


@pytest.mark.parametrize(
    "shape", [(15, 15, 5), (20, 20, 5), (3, 4, 3), (9, 6, 4), (2, 9, 4), (9, 1, 3), (5, 2, 2)]
)
def test_numpy_gives_the_values_of_torch(shape):
    learner = fresh("q", Board(10, 10, shape[2]))
    learner.move_to(board := Board(*shape))
    marks = np.random.default_rng(0).choice(3, (11, board.cells), p=[0.6, 0.2, 0.2]).astype(np.int8)
    network, expected = network_of(learner), learner.score(marks)
    for values in (
        network.score(marks),
        network.quick_score(marks),
        learner_of(network).score(marks),
    ):
        np.testing.assert_allclose(values, expected, atol=1e-5)


def test_five_is_the_released_network_which_cannot_be_resumed(cli):
    ours, released = qttt.open_source("five"), qttt.open_source(FIVE)
    np.testing.assert_equal(ours.line_weights(), released.line_weights())
    assert (ours.board, ours.discount) == (released.board, released.discount)
    Path("copy.pt").write_bytes(FIVE.read_bytes())
    assert cli("train", "--resume", "--out", "copy.pt", "--games", 1).refused("weights alone")
