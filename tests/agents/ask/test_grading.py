"""The pass rule, the time limit, and a whole class in one command."""

import csv
import gc
import json
import random
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

import qttt
from qttt.agents.refusals import Unreadable
from tests.helpers import COMMAND, ROOT, posix, rewrite_row, slow
from tests.reference import GAME, STATES, legal, play, turn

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
CS50 = ["--function", "choose", "--layout", "board=rows,marks=X/O/None,moves=row-col"]
CLASS = {
    "sound": ("pass", "yes"),
    "chatty": ("print(board)", "yes"),
    "scribbles": ("board.clear()", "yes"),
    "slow": ("time.sleep(0.01)", "?"),
    "first free": ("return divmod(free[0], 3)", "no"),
    "swapped": ("mark = 'XO'[mark == 'X']", "no"),
    "from 1": ("return free[0] // 3 + 1, free[0] % 3 + 1", "no"),
    "crashes as o": ("1 / (mark == 'X')", "no"),
    "crashes once": ("assert len(free) != 5", "no"),
    "hangs": ("while len(free) == 6: pass", "?"),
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
    assert "time limit" in rows["slow"]["unsettled"] and int(rows["hangs"]["unasked"]) > 0
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names := {})
    names["test_it_cannot_be_beaten"](Path("class/sound"))
    with pytest.raises(AssertionError, match="Not passed"):
        names["test_it_cannot_be_beaten"](Path("class/swapped"))


def test_a_crash_on_one_side_is_in_the_headline_and_does_not_pass():
    report = qttt.verify(crashes_as_o)
    assert report.perfect is False and report.x.unbeatable and report.passed is None
    assert re.match(r"Fails as O: .*ZeroDivision.*\(test_grading.py, line \d+\)", str(report))
    assert "\nPerfect as X only: " in str(report)
    sides = ("x", "o", "both")
    passed = [qttt.verify(crashes_as_o, require="perfect", side=side).passed for side in sides]
    assert passed == [True, False, False]


def test_a_fault_that_its_own_play_never_meets_is_a_missing_position():
    def agent(state):
        return 0 if state == "xox------" else BEST[state]

    assert qttt.verify(agent, require="perfect", side="x").passed
    assert qttt.verify(agent, require="unbeatable").passed
    report = qttt.verify(agent, require="perfect")
    assert (report.passed, report.missing) == (False, 1) and "in xox______" in report.notes[0]
    with pytest.raises(qttt.InputError, match="in xox______"):
        qttt.load(agent)


def own_play(moves):
    """The states that these moves can meet, as either side."""
    met = set()

    def walk(state, side):
        if not GAME.over(state):
            if turn(state) == side:
                met.add(state)
            for cell in [moves[state]] if turn(state) == side else legal(state):
                walk(play(state, cell), side)

    walk("-" * 9, "x")
    walk("-" * 9, "o")
    return {state: moves[state] for state in met}


def test_a_key_error_passes_wherever_none_does():
    q = own_play(BEST)
    raising, quiet = (qttt.verify(f, require="unbeatable") for f in (q.__getitem__, q.get))
    assert raising.passed and quiet.passed and raising.missing == quiet.missing == 4_520 - len(q)
    assert (raising.x.win, raising.o.win) == (quiet.x.win, quiet.o.win)


@slow
def test_so_does_a_random_move_or_a_crash_of_its_process(cli):
    q, rng = own_play(BEST), random.Random(0)
    assert qttt.verify(lambda s: q.get(s) or rng.choice(legal(s)), require="unbeatable").passed
    Path("a.py").write_text(f"import os\nQ = {q}\ndef f(state): return Q.get(state) or os._exit(4)")
    report = qttt.verify("a.py", function="f", require="unbeatable")
    assert report.passed and report.perfect is False and "exited with code 4" in report.unsettled


def test_a_crash_in_its_own_play_as_x_leaves_its_results_as_o():
    def agent(state):
        return BEST[state] // (state.count("-") != 5)

    report = qttt.verify(agent, require="unbeatable")
    assert report.passed is False and report.x is None and "ZeroDivision" in report.failures["x"]
    assert report.o.unbeatable and report.o.win > 0.8 and not report.o.missing


def test_the_rule_decides_the_exit_code_and_adds_its_key(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "xox------", "-,-,-,5,0,0,0,0,0")
    rules = ([], ["--require", "unbeatable"], ["--require", "perfect"])
    results = [cli("verify", "--json", *rule) for rule in (*rules, [*rules[2], "--side", "x"])]
    assert [result.status for result in results] == [1, 0, 1, 0]
    assert [json.loads(r.out).get("passed", "-") for r in results] == ["-", True, False, True]
    assert cli("verify", "q-table-x.csv", *rules[1]).status == 1
    assert [cli("verify", "--side", side).status for side in "xo"] == [0, 1]


@pytest.fixture
def ticking(monkeypatch):
    """An agent that takes one second of a pretended clock for each answer."""
    asked = []
    for module in ("agent", "asking"):
        monkeypatch.setattr(f"qttt.agents.ask.{module}.monotonic", lambda: len(asked))
    return lambda state: asked.append(state) or BEST[state]


@pytest.mark.parametrize("require", ["unbeatable", "perfect"])
@pytest.mark.parametrize("seconds", [30, 700])
def test_what_is_not_settled_in_time_neither_passes_nor_fails(ticking, seconds, require):
    report = qttt.verify(ticking, require=require, time_limit=seconds)
    assert report.passed is report.perfect is report.unbeatable is report.x.win is None
    assert report.unasked >= 4_520 - seconds and report.missing == 0
    assert "Not settled" in str(report) and "can be beaten" not in str(report)
    assert "time limit" in report.unsettled and not report.findings


@pytest.mark.parametrize("seconds", [1_753, 6_000])
def test_its_own_play_alone_settles_unbeatable(ticking, seconds):
    report = qttt.verify(ticking, require="unbeatable", time_limit=seconds)
    assert report.passed is report.unbeatable is True and report.x.win > 0.9
    assert report.perfect is None and report.missing == 0 and "time limit" in report.unsettled
    assert qttt.verify(ticking, require="perfect", time_limit=seconds).passed is None


def test_the_required_side_is_settled_before_the_other_is_asked(ticking):
    report = qttt.verify(ticking, require="unbeatable", side="x", time_limit=1_000)
    assert report.passed and report.x.win > 0.9 and report.o is report.unbeatable is None


def test_a_loss_that_was_seen_is_a_fact_though_time_ran_out(ticking):
    report = qttt.verify(lambda s: ticking(s) and s.index("-") + 1, side="x", time_limit=100)
    assert report.passed is report.x.unbeatable is False and report.x.loss is None


@pytest.mark.parametrize("seed", range(10))
def test_an_agent_with_rare_random_moves_does_not_pass_for_lack_of_time(ticking, seed):
    rng = random.Random(seed)

    def agent(state):
        best = ticking(state)
        return rng.choice(legal(state)) if rng.random() < 0.01 else best

    assert not qttt.verify(agent, require="unbeatable", side="x", time_limit=1_000).passed


@pytest.mark.slow
def test_the_gradebook_marks_what_is_not_settled_and_says_why(cli):
    Path("slow.py").write_text(MINIMAX.format("time.sleep(0.005)"))
    Path("hangs.py").write_text(MINIMAX.format("time.sleep(99)"))
    words = ["verify", "--each", "slow.py", "hangs.py", *CS50, "--require", "unbeatable"]
    result = cli(*words, "--time-limit", 1, "--csv")
    for row in csv.DictReader(result.out.splitlines()):
        assert row["passed"] == row["perfect"] == row["o_unbeatable"] == "?" and result.status
        assert row["x_win"] == row["o_first_top_loss"] == "" and "time" in row["unsettled"]
    reports = json.loads(cli(*words, "--time-limit", 1, "--json").out)
    assert [report["passed"] for report in reports] == [None, None]


def test_a_function_that_raises_as_one_side_exits_1_unless_that_side_is_excused(cli):
    Path("a.py").write_text(MINIMAX.format("1 / (mark == 'X')"))
    result = cli("verify", "a.py", *CS50)
    assert result.status == 1 and "--layout" not in result.out + result.err
    assert cli("verify", "a.py", *CS50, "--side", "x").status == 0


def test_code_that_lacks_the_function_is_an_error_whatever_tables_lie_beside_it(tables):
    (tables / "brain.py").write_text("def think(state): return state.index('-') + 1")
    (row,) = qttt.verify_each(tables, function="choose", require="perfect").itertuples()
    assert "choose" in row.error and not row.passed
    (tables / "main.py").write_text("from brain import think as choose")
    assert qttt.verify(tables, function="choose").wrong == 1_869


@pytest.mark.slow
def test_a_deeply_nested_answer_costs_only_its_own_row(cli):
    nests = "def f(state):\n    x = 1\n    for _ in range(2000): x = [x]\n    return x"
    Path("deep.py").write_text(nests)
    Path("plain.py").write_text("def f(state): return state.index('-') + 1")
    sheet = qttt.verify_each("deep.py", "plain.py", function="f")
    assert sheet.error.notna().tolist() == [True, False]
    exec(nests, names := {})
    with pytest.raises(qttt.InputError, match="which is not an empty cell"):
        qttt.verify(names["f"])


def test_the_first_mistake_is_a_call_that_gives_what_it_says(cli):
    Path("mine.py").write_text(code := MINIMAX.format("return divmod(free[0], 3)"))
    (row,) = csv.DictReader(cli("verify", "--each", "mine.py", *CS50, "--csv").out.splitlines())
    call, answer = re.match(r"(.*) returned (.*), which ", row["first_mistake"]).groups()
    exec(code, names := {})
    assert call.startswith("choose([[") and eval(call, names) == eval(answer)
    assert re.fullmatch(r"X \(0, 0\)(, [XO] \(\d, \d\))+", row["losing_game"])
    assert row["first_mistake"] in cli("verify", "mine.py", *CS50).out


def test_the_gradebook_starts_with_what_is_sent_back_and_the_manual_lists_every_column():
    def first_free(state):
        return state.index("-") + 1

    sheet = qttt.verify_each(first_free, crashes_as_o, BEST.get, "gone", require="unbeatable")
    assert list(sheet.columns[:3]) == ["source", "passed", "feedback"]
    beaten, crashed, sound, gone = sheet.feedback
    assert sheet.first_mistake[0] in beaten and sheet.losing_game[0] in beaten
    assert sheet.failure[1] in crashed and sound.startswith("Passed") and sheet.error[3] in gone
    page = (ROOT / "docs" / "grading.md").read_text()
    assert all(f"`{re.sub('^o_', 'x_', name)}`" in page for name in sheet.columns)


def test_an_agent_is_not_failed_on_ties_that_it_never_plays():
    table = {s: [GAME.values(s).get(c, -99) for c in range(1, 10)] for s in STATES}
    table["x--------"][8] = table["x--------"][4]  # a corner loses, and comes after the centre
    for agent in (table, table.get):
        report = qttt.verify(agent, require="unbeatable")
        assert not report.passed and "It depends on ties: as O" in str(report)
        assert "ties=first" in report.next_step
        assert qttt.verify(agent, require="perfect", layout="ties=first").passed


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


def test_nothing_of_a_source_is_left_for_the_next(cli):
    def leftovers():
        return sum(isinstance(each, Unreadable) for each in gc.get_objects())

    Path("q.json").write_text(json.dumps({"epsilon": [0.5] * 9, "log": {"a": 1}, "q": BEST}))
    Path("bad.json").write_text(json.dumps({"one": [1, 2, 3]}))
    gc.collect()
    gc.disable()
    try:
        before = leftovers()
        sheet = qttt.verify_each(*["bad.json"] * 3, "q.json")
        assert sheet.perfect[3] and leftovers() == before
    finally:
        gc.enable()
