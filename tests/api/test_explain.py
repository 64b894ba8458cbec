"""`explain`: the arithmetic behind a number of the table."""

import json
from pathlib import Path

import pytest

import qttt
from tests.helpers import rewrite_row
from tests.reference import GAME, STATES, SWAP, legal, play


def test_the_rules_page_has_what_the_command_prints(cli, tables):
    out = cli("explain", "xo_______", 4).out
    assert "-1 + 0.9 * -9 = -9.1" in out and out.endswith("= 5.7239\n")
    assert out in (Path(__file__).parents[2] / "docs/rule.md").read_text()
    assert cli("explain", "xo-", "---", "---").out == out == f"{qttt.explain('.', 'xo-------')}\n"


@pytest.mark.parametrize(
    "settings, has_settled",
    [
        ({}, True),
        ({"method": "exact"}, True),
        ({"gamma": 0.5, "reward": 3, "penalty": -0.25}, True),
        ({"negate": False}, True),
        ({"method": "stepwise", "episodes": 300}, False),
        ({"method": "classic", "episodes": 3_000}, False),
    ],
)
def test_every_step_is_true_arithmetic_about_the_tables_own_values(settings, has_settled):
    table = qttt.generate(**settings)
    frame = table.to_frame()
    explained = [qttt.explain(table, state, legal(state)[-1]) for state in STATES[::40]]
    for found in explained:
        state = found.state
        for cell in found.line:
            assert state == found.state or frame.loc[state].idxmax() == f"A{cell}"
            state = play(state, cell)
        assert GAME.over(state) and found.steps[-1].state == found.state
        for step in found.steps:
            assert step.value == frame.loc[step.state, f"A{step.cell}"]
            assert eval(step.arithmetic) == pytest.approx(step.implied, abs=1e-6)
            assert step.settled == (abs(step.value - step.implied) < 1.5e-6)
    assert all(found.settled for found in explained) == has_settled


def test_the_classic_formula_is_the_one_that_the_agent_converges_to():
    table = qttt.generate(10**12, method="classic", epsilon=1, alpha=1)
    for state in STATES[::60]:
        for step in qttt.explain(table, state, legal(state)[0]).steps:
            assert step.implied == pytest.approx(step.value, abs=0.5)


def test_a_value_that_has_not_settled_is_shown_beside_what_the_next_row_implies(poor):
    found = qttt.explain(poor, "-" * 9)
    step = next(step for step in found.steps if not step.settled)
    assert f"but the table has {step.value:g}"[:21] in str(found)
    assert "has not settled" in str(found)


def test_a_game_that_o_opened_keeps_its_own_marks(table):
    ours = qttt.explain(table, "xo-------")
    theirs = qttt.explain(table, "ox-------", turn="o")
    assert [step.state.translate(SWAP) for step in theirs.steps] == [s.state for s in ours.steps]
    assert (theirs.value, theirs.winner) == (ours.value, "o") and "O4 X7" in str(theirs)


def test_it_never_asks_the_solver(cli, tables, monkeypatch):
    for name in ("solver.solve", "solver._small_oracle", "solver.fixed_point", "audit.solve"):
        monkeypatch.setattr(f"qttt.judge.{name}", None)
    found = json.loads(cli("explain", "x________", "--json").out)
    assert (found["cell"], found["winner"], found["settled"]) == (5, None, True)


@pytest.mark.parametrize(
    "args, cause",
    [
        ("x________ 1", "cell 1 is occupied"),
        ("x________ 10", "from 1 to 9"),
        ("xxxoo____", "won"),
        ("x________ --from five", "knows no formula"),
        ("x________ --from run:false", "knows no formula"),
        ("x________ --from q-table-o.csv", "both tables"),
    ],
)
def test_what_it_cannot_explain_is_refused_in_one_line(cli, tables, args, cause):
    assert cli("explain", *args.split()).refused(cause)


def test_an_edited_table_and_someone_elses_have_no_formula(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", "-,5,0,0,0,0,0,0,0")
    assert cli("explain", "x________").refused("knows no formula")
    Path("q.json").write_text(json.dumps({"XX OO    ": {2: 1.0, 8: -0.5}}))
    assert cli("explain", "xx_oo____", "--from", "q.json").refused("knows no formula")
