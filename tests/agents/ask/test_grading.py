"""The pass rule, the time limit, and a whole class in one command."""

import csv
import json
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

import qttt
from tests.helpers import COMMAND, ROOT, posix, rewrite_row, slow
from tests.reference import GAME, STATES, turn

BEST = {state: GAME.best(state)[0] for state in STATES}
MINIMAX = """
import time
from functools import cache
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
@cache
def value(cells, cell, mark):
    cells = (*cells[:cell], mark, *cells[cell + 1:])
    if any(cells[a] == cells[b] == cells[c] == mark for a, b, c in LINES):
        return 1
    replies = [value(cells, c, "XO"[mark == "X"]) for c in range(9) if cells[c] is None]
    return -max(replies, default=0)
def choose(board, mark):
    cells = tuple(cell for row in board for cell in row)
    free = [cell for cell in range(9) if cells[cell] is None]
    {}
    return divmod(max(free, key=lambda cell: value(cells, cell, mark)), 3)
"""
CLASS = {
    "sound": ("pass", "yes"),
    "chatty": ("print(board)", "yes"),
    "scribbles": ("board.clear()", "yes"),
    "slow": ("time.sleep(0.001)", "yes"),
    "first free": ("return divmod(free[0], 3)", "no"),
    "swapped": ("mark = 'XO'[mark == 'X']", "no"),
    "from 1": ("return free[0] // 3 + 1, free[0] % 3 + 1", "no"),
    "crashes as o": ("1 / (mark == 'X')", "no"),
    "crashes once": ("assert len(free) != 5", "no"),
    "hangs": ("while len(free) == 6: pass", "no"),
    "asks": ("input()", "no"),
    "typo": ("if", "no"),
}


def crashes_as_o(state):
    return BEST[state] // (turn(state) == "x")


@slow
def test_the_command_in_the_docs_grades_a_class_with_no_glue(cli):
    for name, (line, _) in CLASS.items():
        Path("class", name, "src").mkdir(parents=True)
        Path("class", name, "src", "mine.py").write_text(MINIMAX.format(line))
        Path("class", name, "play.py").write_text("input()")
    page = (ROOT / "docs" / "grading.md").read_text().replace("\\\n", " ")
    words = shlex.split(re.search(r"qttt (verify --each .*) >", page)[1])
    words[2:3] = [f"class/{name}" for name in CLASS]
    words[words.index("--time-limit") + 1] = 4
    result = cli(*words)
    rows = dict(zip(CLASS, csv.DictReader(result.out.splitlines()), strict=True))
    assert [row["passed"] for row in rows.values()] == [passed for _, passed in CLASS.values()]
    assert (
        "ZeroDivisionError: division by zero (mine.py, line 15)" in rows["crashes as o"]["failure"]
    )
    assert "(row, column), counted from 1" in rows["from 1"]["error"]
    assert "opponent's winning cell" in cli(*words[:1], "class/swapped", *words[14:-1]).out
    assert int(rows["slow"]["unasked"]) > 0 and int(rows["hangs"]["unasked"]) > 0
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names := {})
    names["test_it_cannot_be_beaten"](Path("class/sound"))
    with pytest.raises(AssertionError, match="Not passed"):
        names["test_it_cannot_be_beaten"](Path("class/swapped"))


def test_a_crash_on_one_side_is_in_the_headline_and_does_not_pass():
    report = qttt.verify(crashes_as_o)
    assert report.perfect and report.passed is None
    assert re.match(r"Fails as O: .*ZeroDivision.*\(test_grading.py, line \d+\)", str(report))
    assert "\nPerfect as X only: " in str(report)
    sides = ("x", "o", "both")
    passed = [qttt.verify(crashes_as_o, require="perfect", side=side).passed for side in sides]
    assert passed == [True, False, False]


def test_a_side_that_is_not_required_may_fail_anywhere():
    def agent(state):
        return 0 if state == "xox------" else BEST[state]

    assert qttt.verify(agent, require="perfect", side="x").passed
    with pytest.raises(qttt.InputError, match="in xox------"):
        qttt.verify(agent, require="perfect")


def test_the_rule_decides_the_exit_code_and_adds_its_key(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "xox------", "-,-,-,5,0,0,0,0,0")
    rules = ([], ["--require", "unbeatable"], ["--require", "perfect"])
    results = [cli("verify", "--json", *rule) for rule in (*rules, [*rules[2], "--side", "x"])]
    assert [result.status for result in results] == [1, 0, 1, 0]
    assert [json.loads(r.out).get("passed", "-") for r in results] == ["-", True, False, True]
    assert cli("verify", "q-table-x.csv", *rules[1]).status == 1
    assert cli("verify", "--side", "x").refused("--side goes with --require")


@pytest.fixture
def ticking(monkeypatch):
    """An agent that takes one second of a pretended clock for each answer."""
    asked = []
    for module in ("agent", "asking"):
        monkeypatch.setattr(f"qttt.agents.ask.{module}.monotonic", lambda: len(asked))
    return lambda state: asked.append(state) or BEST[state]


def test_unbeatable_is_settled_long_before_all_is_asked(ticking):
    report = qttt.verify(ticking, require="unbeatable", time_limit=700)
    assert report.passed and not report.perfect and report.x.win > 0.9
    assert (report.unasked, report.missing, report.missing_examples) == (4_520 - 700, 0, [])
    assert "Not known to be perfect" in str(report) and "3,820 not asked" in str(report)


@pytest.mark.parametrize(
    "seconds, require", [(30, "unbeatable"), (200, "unbeatable"), (4_519, "perfect")]
)
def test_what_was_not_asked_neither_passes_nor_loses(ticking, seconds, require):
    report = qttt.verify(ticking, require=require, time_limit=seconds)
    assert not report.passed and "can be beaten" not in str(report) and not report.findings
    assert report.unbeatable == (require == "perfect")


def test_a_single_source_that_fails_prints_its_error_as_json(cli):
    result = cli("verify", "gone", "--json")
    assert result.status == 2 and set(json.loads(result.out)) == {"source", "error"}


def test_a_folder_must_have_one_file_with_the_function(cli):
    for name in ("two/a.py", "two/b.py", "none/a.py", "book/a.ipynb"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("def choose(state): pass" if "two" in name else "")
    sheet = qttt.verify_each("two", "none", "book", function="choose", require="perfect")
    causes = ("each define choose", "no Python file in none", "nbconvert")
    assert all(map(str.__contains__, sheet.error, causes)) and not sheet.passed.any()


@posix
@slow
@pytest.mark.parametrize("form", ["--json", "--csv", "--all"])
def test_ctrl_c_keeps_the_rows_that_are_done(cli, form):
    Path("a.py").write_text("def f(state): return state.index('-') + 1")
    Path("b.py").write_text("import time; open('began', 'w'); time.sleep(99)")
    command = [*COMMAND, "verify", "--each", "a.py", "b.py", "--function", "f", form]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not Path("began").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        out = process.stdout.read()
    assert process.returncode == 130 and "never_blocks" in out and "b.py" not in out
    assert form != "--json" or len(json.loads(out)) == 1
