"""Each tuning can be changed, and all that depends on the scale of values stays true."""

import json
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import qttt
from tests.helpers import same
from tests.reference import GAME, STATES, Reference, legal, play


@pytest.mark.parametrize(
    "flags, reward, penalty, gamma, sign",
    [
        ("--reward 100", 100, -1, 0.9, -1),
        ("--penalty -0.5 --gamma 0.5", 4.5, -0.5, 0.5, -1),
        ("--penalty 0 --reward 1 --alpha 1", 1, 0, 0.9, -1),
        ("--no-negate", 9, -1, 0.9, 1),
    ],
)
def test_a_run_reaches_its_own_fixed_point_and_records_it(cli, flags, reward, penalty, gamma, sign):
    @cache
    def value(state, cell):
        after = play(state, cell)
        later = 0 if GAME.over(after) else max(value(after, reply) for reply in legal(after))
        return reward if GAME.won(after) else penalty + gamma * sign * later

    assert not cli("generate", *flags.split(), "--curve", "c.csv").err
    expected = [value(state, cell) for state in STATES for cell in legal(state)]
    assert qttt.load().to_frame().stack().dropna().tolist() == pytest.approx(expected, abs=1e-6)
    assert pd.read_csv("c.csv").max_error.iloc[-1] == 0
    info = json.loads(Path("q-table-info.json").read_text())
    assert all(flag.removeprefix("--").removeprefix("no-") in info for flag in flags.split()[::2])


def test_stating_the_defaults_changes_no_value(table):
    assert same(qttt.generate(reward=9, penalty=-1, negate=True), table)


@pytest.mark.parametrize(
    "flags, advice",
    [
        ("--no-negate", "converges to 1,267 wrong"),
        ("--gamma 0", "No number of episodes"),
        ("--penalty 0", "No number of episodes"),
        ("--episodes 500 --alpha 0.01", "Raise --episodes to 1,000,000 and --alpha to 0.9."),
    ],
)
def test_the_advice_fits_the_settings(cli, flags, advice):
    assert advice in cli("generate", *flags.split()).out


def test_large_rewards_are_no_lost_decimal_point_but_a_lost_one_still_is(cli):
    cli("generate", "--reward", "10000", "--penalty", "-100", "--gamma", "1")
    cli("export", "xlsx", "--out", "t.xlsx")
    assert not cli("verify").err and not cli("verify", "t.xlsx").err
    path = Path("q-table-x.csv")
    path.write_text(path.read_text().replace(".", ""))
    assert cli("verify").refused("thousands separator")


@pytest.mark.parametrize(
    "settings, tells",
    [
        ({"reward": 50, "penalty": -2, "gamma": 0.8}, True),
        ({"reward": 0}, False),
        ({"reward": 1, "penalty": 0}, False),
        ({"gamma": 1}, False),
        ({"negate": False}, False),
        ({"alpha": 1}, False),
    ],
)
def test_on_a_big_board_values_tell_only_true_outcomes(tmp_path, settings, tells):
    game = Reference(2, 7, 2)
    qttt.save(table := qttt.generate(board="2x7", win=2, **settings), tmp_path)
    source = qttt.open_source(tmp_path)
    for state in table.to_frame().index[200::1_500]:
        outcomes = qttt.move(source, state).outcomes
        assert list(outcomes) == (legal(state) if tells else [])
        for cell, outcome in outcomes.items():
            result, moves = game.outcome(state, cell)
            assert outcome == (("draw", "win", "loss")[result], (moves + 1) // 2)


def test_the_page_explains_the_scale_that_was_used(tmp_path):
    def page(**settings):
        return qttt.export(qttt.generate(**settings), "html", tmp_path / "p")[0].read_text()

    assert "-2 to 0 a draw (negative, as each move costs 2)" in page(reward=20, penalty=-2)
    assert "negative" not in page(penalty=0, reward=1) + page(method="classic")
