"""`explain`: the arithmetic behind a number of the table."""

import json
import re
from functools import reduce
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest

import qttt
from tests.helpers import rewrite_row
from tests.reference import GAME, STATES, SWAP, legal, play


def test_the_rules_page_has_what_the_command_prints(cli, tables):
    out = cli("explain", "xo_______", 4).out
    assert "-1 + 0.9 * -9 = -9.1" in out and out.endswith("= 5.7239\n")
    assert out in (Path(__file__).parents[2] / "docs/rule.md").read_text()
    assert cli("explain", "xo-", "---", "---").out == out == f"{qttt.explain('.', 'xo-------')}\n"


def rows_of(table):
    """Each state's values by cell."""
    frame = table.to_frame()
    rows = zip(frame.index, frame.to_numpy().tolist(), strict=True)
    return {state: {cell: row[cell - 1] for cell in legal(state)} for state, row in rows}


def tried_in(trace):
    """Each state and cell that a trace updates, with their rotations and reflections."""
    tried = set()
    for row in pd.read_csv(trace).itertuples():
        state = row.state.replace("_", "-")
        for image in GAME.symmetries():
            tried.add(("".join(state[cell] for cell in image), image.index(row.move - 1) + 1))
    return tried


def negamax_target(rows, tried, state, cell, gamma=0.9, reward=9, penalty=-1, negate=True):
    after = play(state, cell)
    if GAME.over(after):
        return reward if GAME.won(after) else penalty
    next_max = max((rows[after][each] for each in legal(after) if tried(after, each)), default=0)
    return penalty + gamma * (-next_max if negate else next_max)


def classic_target(rows, state, cell):
    after = play(state, cell)
    if GAME.over(after):
        return 100 * GAME.won(after)
    ends = [play(after, reply) for reply in legal(after)]
    worths = [-100 * GAME.won(e) if GAME.over(e) else 0.9 * max(rows[e].values()) for e in ends]
    return sum(worths) / len(worths)


def checked_steps(table, rows, every=40):
    """The steps of some explanations, once their lines and their printed sums are seen to hold."""
    steps = []
    for start in STATES[::every]:
        found = qttt.explain(table, start, legal(start)[-1])
        assert GAME.over(reduce(play, found.line, start)) and found.steps[-1].state == start
        printed = re.findall(r"[XO]\d +(.*? [*/] .*?) = (-?[\d.]*\d)", str(found))
        for arithmetic, result in printed:
            assert eval(arithmetic) == pytest.approx(float(result), abs=5.01e-7)
        steps += found.steps
    for step in steps:
        assert step.value == rows[step.state][step.cell]
        assert eval(step.arithmetic) == pytest.approx(step.implied, abs=5.01e-7)
    return steps


@pytest.mark.parametrize("rule", [{}, {"penalty": 0, "reward": 1}, {"gamma": 1}, {"negate": False}])
def test_the_sums_and_the_line_of_a_short_run_are_those_of_its_trace(tmp_path, rule):
    table = qttt.generate(300, method="stepwise", trace=tmp_path / "trace.csv", **rule)
    rows, tried = rows_of(table), tried_in(tmp_path / "trace.csv")
    steps = checked_steps(table, rows)
    for step in steps:
        target = negamax_target(rows, lambda *move: move in tried, step.state, step.cell, **rule)
        assert step.implied == pytest.approx(target, abs=1e-6)
        assert step.tried == ((step.state, step.cell) in tried)
    for later, earlier in pairwise(steps):
        if later.state == play(earlier.state, earlier.cell):
            known = [v for cell, v in rows[later.state].items() if (later.state, cell) in tried]
            assert later.value == max(known, default=0) and later.tried == bool(known)
    assert {step.tried for step in steps} == {True, False}


def test_the_first_episode_counts_as_tried_though_its_alpha_is_0(tmp_path):
    table = qttt.generate(1, method="stepwise", trace=tmp_path / "trace.csv")
    opening = pd.read_csv(tmp_path / "trace.csv").move.iloc[-1]
    found = qttt.explain(table, "-" * 9, opening)
    assert found.value == 0 and all(step.tried for step in found.steps)
    assert "this move was never tried" not in str(found)


@pytest.mark.parametrize(
    "run, rule, has_settled",
    [
        ({"episodes": 700, "alpha": 0.37}, {}, False),
        ({}, {}, True),
        ({"method": "exact"}, {}, True),
        ({}, {"gamma": 0.33333333, "reward": 3.00000049, "penalty": -0.25}, True),
        ({}, {"negate": False}, True),
    ],
)
def test_the_tuned_rules_max_passes_over_the_moves_that_are_still_0(run, rule, has_settled):
    table = qttt.generate(**run, **rule)
    rows = rows_of(table)
    steps = checked_steps(table, rows)
    for step in steps:
        target = negamax_target(rows, lambda s, c: rows[s][c] != 0, step.state, step.cell, **rule)
        assert step.implied == pytest.approx(target, abs=1e-6)
        assert step.settled == (abs(step.value - target) < 1.01e-6)
    assert all(step.settled for step in steps) == has_settled


def test_the_classic_rules_max_takes_every_move():
    table = qttt.generate(700, method="classic")
    rows = rows_of(table)
    for step in checked_steps(table, rows):
        assert step.implied == pytest.approx(classic_target(rows, step.state, step.cell), abs=1e-6)


def test_the_episode_that_the_manual_works_by_hand_is_followed():
    table = qttt.generate(100, method="stepwise")
    found = qttt.explain(table, "__xx_x_oo", 5)
    assert found.line == [5, 7, 2] and found.steps[-1].arithmetic == "-1 + 0.9 * 1.625"
    untried = str(qttt.explain(table, "__xx_x_oo", 7))
    assert "the table has 0, as this move was never tried" in untried


def test_where_the_run_cannot_be_repeated_no_move_is_called_untried(poor, monkeypatch):
    monkeypatch.setattr("qttt.api.explain.tried_moves", lambda *_: None)
    state, row = next((s, row) for s, row in rows_of(poor).items() if 0 in row.values())
    found = qttt.explain(poor, state, list(row)[list(row.values()).index(0)])
    assert found.steps[-1].tried is None and "cannot tell" in str(found)
    assert "this move was never tried" not in str(found)


def test_the_classic_formula_is_the_one_that_the_agent_converges_to():
    table = qttt.generate(10**12, method="classic", epsilon=1, alpha=1)
    for state in STATES[::60]:
        for step in qttt.explain(table, state, legal(state)[0]).steps:
            assert step.implied == pytest.approx(step.value, abs=0.5)


def test_a_value_that_has_not_settled_is_shown_beside_what_the_next_row_implies(poor):
    found = qttt.explain(poor, "-" * 9)
    step = next(step for step in found.steps if not step.settled)
    value = rows_of(poor)[step.state][step.cell]
    assert f"but the table has {value}: it has not settled" in " ".join(str(found).split())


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
