"""`diff`, against a plain count over the reference game."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qttt
from tests.helpers import DATA, rewrite_row
from tests.reference import GAME, STATES, legal, turn

COUNTS = ("changed_values", "changed_moves", "now_wrong", "now_right", "only_old", "only_new")


def rows_of(frame):
    rows = zip(frame.index, frame.to_numpy().tolist(), strict=True)
    return {state: {cell: row[cell - 1] for cell in legal(state)} for state, row in rows}


def top(row):
    return {cell for cell in row if row[cell] == max(row.values())}


def is_wrong(state, row):
    results = {cell: GAME.outcome(state, cell)[0] for cell in row}
    return min(results[cell] for cell in top(row)) < max(results.values())


def counted_by_hand(old, new):
    both = old.keys() & new.keys()
    was_wrong = {state for state in both if is_wrong(state, old[state])}
    now_wrong = {state for state in both if is_wrong(state, new[state])}
    return [
        sum(old[state] != new[state] for state in both),
        sum(top(old[state]) != top(new[state]) for state in both),
        len(now_wrong - was_wrong),
        len(was_wrong - now_wrong),
        len(old) - len(both),
        len(new) - len(both),
    ]


def counts(found):
    return [getattr(found, name) for name in COUNTS]


def test_the_counts_and_the_list_are_those_of_a_plain_comparison(tmp_path, poor):
    old, new = poor.to_frame().iloc[50:], qttt.generate(700, seed=3).to_frame().iloc[:-80]
    found = qttt.diff(old, new, out=tmp_path / "changes.csv")
    old, new = rows_of(old), rows_of(new)
    assert counts(found) == counted_by_hand(old, new) and all(counts(found))
    assert found.old.wrong == sum(is_wrong(*row) for row in old.items())

    expected = {
        (state.replace("-", "_"), turn(state), cell, *values)
        for state in STATES
        for cell in legal(state)
        if len(set(values := [rows.get(state, {}).get(cell) for rows in (old, new)])) > 1
    }
    listed = pd.read_csv(tmp_path / "changes.csv").replace({np.nan: None})
    assert set(listed.itertuples(index=False, name=None)) == expected and len(listed) == len(
        expected
    )


@pytest.fixture
def edited(tables):
    """A blunder, a broken tie, and a value that is not the best before or after."""
    rewrite_row(tables / "q-table-o.csv", "x--------", "-99,5,-7,-7,-0.3,-7,-7,-7,-7")
    rewrite_row(tables / "q-table-x.csv", "-" * 9, ",".join(["-0.730221"] * 8 + ["-0.5"]))
    rewrite_row(tables / "q-table-x.csv", "xx-oo----", "-99,-99,9,-99,-99,0,0,0,0")
    return tables


def test_three_edits_are_three_positions_and_the_blunder_comes_first(cli, edited):
    result = cli("diff", DATA, ".", "--json")
    found = json.loads(result.out)
    assert result.status == 1 and [found[name] for name in COUNTS] == [3, 2, 1, 0, 0, 0]
    states = [example["state"] for example in found["examples"]]
    assert states == ["x--------", "---------", "xx-oo----"]

    lines = cli("diff", DATA, ".").out.splitlines()
    assert lines[0] == "Play got worse." and max(map(len, lines)) <= 100
    assert any(
        line.split() == ["Old:", "5,", "a", "draw", "New:", "2,", "a", "loss"] for line in lines
    )
    assert any(
        line.split() == ["old", "as", "O", "0", "0", "91.64%", "8.36%", "0.00%"] for line in lines
    )
    assert cli("diff", ".", DATA).out.startswith("Play got better.")


def test_it_says_how_many_moves_changed_because_the_tie_break_ended(edited):
    found = qttt.diff(DATA, edited)
    moves = zip(STATES, qttt.moves(DATA, STATES), qttt.moves(edited, STATES), strict=True)
    changed = [state for state, before, after in moves if before != after]
    in_silence = [state for state in changed if turn(state) == "o" and state != "x--------"]
    (note,) = found.notes
    assert found.changed_choices == len(changed) and len(in_silence) > 100
    assert "O now has a wrong position" in note and f"in {len(in_silence)} positions" in note
    assert "starts its trap-setting" in qttt.diff(edited, DATA).notes[0]


@pytest.mark.parametrize("kind", ["csv", "json", "sqlite", "xlsx"])
def test_an_export_is_the_same_table_though_it_has_fewer_decimals_and_no_gaps(tmp_path, kind):
    frame = qttt.generate(board="2x3", win=3).to_frame()
    frame += np.random.default_rng(0).random(frame.shape)
    frame.iloc[0, 2] = np.nan
    with pytest.warns(qttt.QtttWarning, match="no value"):
        source = qttt.load(frame, board="2x3", win=3)
        qttt.export(source, kind, tmp_path / "t")
        assert qttt.diff(source, tmp_path / "t").same


def test_spelling_order_and_a_spreadsheets_decimals_do_not_count_but_its_edits_do(cli, table):
    frame = table.to_frame().round(3)
    frame = frame.loc[random.Random(0).sample(STATES, len(STATES))]
    frame.to_csv("saved.csv", sep=";", decimal=",")
    result = cli("diff", DATA, "saved.csv")
    assert result.status == 0 and "only 3 decimals" in result.out
    frame.loc["x--------", "A2"] += 0.002
    assert counts(qttt.diff(table, frame)) == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("decimals, change, moves", [(0, 0.2, 0), (2, 0.001, 0), (6, 1e-9, 1)])
def test_a_small_edit_is_not_taken_for_rounding(table, decimals, change, moves):
    old = table.to_frame().round(decimals)
    new = old.copy()
    new.loc["----x----", "A1" if moves else "A2"] += change
    assert counts(qttt.diff(old, new)) == [1, moves, 0, 0, 0, 0]


def test_tables_of_different_sides_differ_and_their_play_is_not_compared(cli, tables):
    result = cli("diff", "q-table-x.csv", "q-table-o.csv")
    assert result.status == 1 and result.out.startswith("Play cannot be compared")
    assert counts(qttt.diff("q-table-x.csv", "q-table-o.csv")) == [0, 0, 0, 0, 2_423, 2_097]


def test_bad_input_is_refused_and_no_source_is_replaced(cli, tables):
    cli("generate", "--board", "2x3", "--out", "small")
    assert cli("diff", ".", "small").refused("3x3", "2x3")
    assert cli("diff", "five", "five").refused("stop at 16")
    assert cli("diff", ".", "nothing").refused("does not exist")
    assert cli("diff", DATA, ".", "--out", "q-table-o.csv", "--force").refused("a source")
    assert cli("diff", DATA, ".", "--out", "-").out == "State,Turn,Cell,Old,New\n"


def test_compare_and_verify_point_to_it(cli, edited, table, poor):
    assert cli("compare", DATA, ".").refused("qttt diff")
    assert cli("verify", DATA, ".").refused("qttt diff")
    for name, source in (("a.json", table), ("b.json", poor)):
        Path(name).write_text(json.dumps(rows_of(source.to_frame())))
    assert cli("verify", "a.json", "b.json").refused("qttt diff")
    assert counts(qttt.diff("a.json", "b.json")) == counts(qttt.diff(table, poor))
