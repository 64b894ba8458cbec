"""`verify --each` on saved tables."""

import csv
import json
import pickle
import re
from pathlib import Path

import pytest

import qttt
from tests.agents.learners import learned
from tests.agents.test_findings import quick
from tests.helpers import DATA, slow


@slow
def test_each_source_gets_its_own_row_and_a_bad_one_its_reason(cli):
    Path("=1+1.pkl").write_bytes(pickle.dumps(learned()))
    Path("bad.pkl").write_bytes(b"\x80\4cut")
    args = ("verify", "--each", "=1+1.pkl", "bad.pkl", "gone", DATA)
    result = cli(*args, "--json")
    mine, bad, gone, ours = json.loads(result.out)
    assert result.status == 2 and set(bad) == set(gone) == {"source", "error"}
    assert (mine["source"], mine["wrong"], ours["perfect"]) == (
        "=1+1.pkl",
        qttt.verify(learned()).wrong,
        True,
    )
    rows = list(csv.DictReader(cli(*args, "--csv").out.splitlines()))
    assert [row["source"] for row in rows[:2]] == ["'=1+1.pkl", "bad.pkl"]
    assert int(rows[0]["x_wrong"]) == mine["x"]["wrong"] and "damaged" in rows[1]["error"]
    lines = cli(*args).out.splitlines()
    assert "unexplored" in lines[1] and "damaged" in lines[2] and len(lines) == 5
    assert "--layout marks=" in cli(*args, "--all").out
    assert [cli("verify", "--each", *names).status for names in ([DATA], [DATA, "=1+1.pkl"])] == [
        0,
        1,
    ]


def test_a_folder_is_one_student_and_the_library_gives_the_same_sheet(cli):
    table = quick(0, "two agents", "the loser is not updated", rewards=(1, 0, -1))
    for folder in ("007", "ann; lee"):
        Path(folder).mkdir()
        for side in (0, 1):
            half = {state: row for state, row in table.items() if sum(state) == side}
            Path(folder, f"player{side}.pkl").write_bytes(pickle.dumps(half))
    rows = list(
        csv.DictReader(cli("verify", "--each", "007", "ann; lee", "a;=1", "--csv").out.splitlines())
    )
    assert [row["source"] for row in rows] == ["007", "ann; lee", "a;'=1"]
    sheet, report = qttt.verify_each("007", "gone"), qttt.verify(table)
    assert list(sheet.columns) == list(rows[0]) and "does not exist" in sheet.error[1]
    assert sheet.likeliest_bug[0] == rows[0]["likeliest_bug"] == "loss_not_punished"
    assert (
        sheet.o_first_top_win[0]
        == report.o.first_top.win
        == pytest.approx(float(rows[0]["o_first_top_win"]), abs=1e-6)
    )


def test_feedback_has_the_students_own_moves_and_no_advice_about_layouts():
    def first_free(board):
        return next((r, c) for r in range(3) for c in range(3) if board[r][c] is None)

    def from_zero(state):
        return state.index("-")

    layout = "board=rows,marks=X/O/None,moves=row-col"
    (weak,) = qttt.verify_each(first_free, layout=layout).feedback
    assert re.search(r"One is the move \(\d, \d\) in first_free\(\[\[", weak)
    assert not re.search(r"cell \d|[xo_]{9}", weak)

    sheet = qttt.verify_each(from_zero, learned())
    assert (
        "layout=" in f"{sheet.error[0]}{sheet.failure[0]}"
        and "counted from 0." in sheet.feedback[0]
    )
    assert "layout=" in str(qttt.verify(learned())) and "cells count from 1" in sheet.feedback[1]
    assert "layout" not in " ".join(sheet.feedback)
