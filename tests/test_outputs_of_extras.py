"""Charts and networks obey the rule of `tests/files/test_outputs.py`, which needs no extra."""

from pathlib import Path

import pytest
from matplotlib.figure import Figure

from tests.files.test_outputs import COMPARE, TINY, assert_only_its_own_is_replaced
from tests.helpers import needs_torch, slow

CHARTS = [
    f"{command} f.{kind}"
    for command in (f"generate {TINY} --curve", COMPARE)
    for kind in ("png", "svg")
]


@slow
@pytest.mark.parametrize("command", CHARTS)
def test_a_command_replaces_its_own_chart_and_nothing_else(cli, command):
    assert_only_its_own_is_replaced(cli, command)


@slow
@pytest.mark.parametrize("name", ["f.png", "f.svg"])
def test_a_chart_of_ones_own_is_kept(cli, name):
    Figure(figsize=(8, 6)).savefig(name)
    assert cli(*COMPARE.split(), name).refused("--force")


@needs_torch
def test_so_does_an_onnx_export(cli):
    assert_only_its_own_is_replaced(cli, "export onnx --from five --board 6x6 --out f")


@needs_torch
def test_force_replaces_the_curve_of_a_training_and_never_its_network(cli):
    Path("c.csv").write_text("mine")
    train = ("train", "--games", "20", "--curve", "c.csv", "--out")
    assert cli(*train, "a.pt").refused("c.csv", "--force")
    assert cli(*train, "a.pt", "--force").status == cli(*train, "new/b.pt").status == 0
    assert cli(*train, "a.pt", "--force").refused("--resume")
