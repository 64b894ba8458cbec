"""`export onnx`, through the recipe in the docs."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("onnxscript", reason="the onnx extra is not installed")
pytest.importorskip("onnxruntime", reason="onnxruntime is not installed")

import onnx

import qttt
from qttt.game.state import to_states
from tests.helpers import ROOT
from tests.neural.test_learners import fresh, self_play
from tests.reference import SWAP

RECIPE = (ROOT / "docs" / "networks.md").read_text().split("```python\n")[1].split("```")[0]


@pytest.mark.parametrize(
    "net, board, win",
    [("q", "3x3", 3), ("q", "6x7", 4), ("mlp", "3x4", 3), ("conv", "3x3", 3), ("conv", "5x7", 4)],
)
def test_the_recipe_gives_the_values_of_move(cli, net, board, win):
    network = qttt.train("n.pt", net=net, board=board, win=win, games=20)
    result = cli("export", "onnx", "--from", "n.pt", "--out", "five.onnx")
    assert (result.status, result.err) == (0, "")
    assert str(ROOT).encode() not in Path("five.onnx").read_bytes()
    onnx.checker.check_model(model := onnx.load("five.onnx"), full_check=True)
    assert (model.ir_version, [each.version for each in model.opset_import]) == (8, [18])
    exec(RECIPE, names := {})
    metadata = names["session"].get_modelmeta().custom_metadata_map
    assert (metadata["board"], metadata["win"]) == (board, str(win))
    assert "to move" in metadata["input"]
    marks, _ = self_play(fresh("q", network.board), 12).decisions()
    for state in to_states(marks):
        answer = qttt.move(network, state)
        for typed, turn in (
            (state, answer.turn),
            (state.translate(SWAP), answer.turn.translate(SWAP)),
        ):
            expected = [answer.values.get(cell + 1, -2) for cell in range(len(state))]
            np.testing.assert_allclose(names["values_of"](typed, turn), expected, atol=1e-5)
    assert names["session"].run(None, {"position": np.zeros((5, len(state)), "f")})[0].shape[0] == 5
