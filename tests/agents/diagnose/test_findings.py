import contextlib
import csv
import json
import pickle
import re
from collections import Counter
from dataclasses import astuple, replace
from itertools import product
from pathlib import Path

import pytest

import qttt
from benchmarks.students import BUGS, REWARDS, STYLES, Learner, student
from qttt.judge.results import NO_BUGS
from tests.agents.learners import learned
from tests.helpers import DATA, ROOT, rewrite_row, sampled, slow
from tests.reference import GAME, STATES, legal, turn


def codes(source):
    return {finding.code for finding in qttt.verify(source).findings}


def quick(seed, style, bug, **changes):
    return Learner(replace(student(seed, style, bug), episodes=3_000, **changes)).train()


@slow
def test_the_first_finding_names_nine_in_ten_planted_bugs():
    named, starts = Counter(), (0.0, 0.5, None)
    for (seed, bug), start in product(enumerate(BUGS), starts):
        code, impossible = BUGS[bug]
        styles = [style for style in STYLES if style not in impossible]
        table = quick(seed, styles[seed % len(styles)], bug, start=start, rewards=(1, 0, -1))
        with contextlib.suppress(qttt.InputError):  # a bug can hide who is to move
            first = qttt.verify(table, layout="side=both" * (code == "untrained_side")).findings[0]
            assert turn(first.example) == first.side and first.count > 0
            named[bug] += first.code == code
    assert named.total() >= 0.9 * len(BUGS) * len(starts) and min(map(named.get, BUGS)) >= 2, named


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", sampled(range(4), every=4))
def test_a_sound_learner_is_not_accused(style, seed):
    assert codes(quick(seed, style, None, rewards=REWARDS[seed])) <= set(NO_BUGS)


@pytest.mark.parametrize(
    "rewards, start", [((100, 10, -50), 0.0), ((1, 0.5, 0), 0.5), ((10, 1, -10), 0.5)]
)
@pytest.mark.parametrize("saves", ["nine", "updated"])
def test_worth_is_the_owners_rewards_and_start(rewards, start, saves):
    table = quick(
        0, "against random", None, rewards=rewards, start=start, saves=saves, sides="o", alpha=0.5
    )
    assert astuple(qttt.verify(table).o.worth) == pytest.approx(
        (*rewards, start), abs=0.02 * rewards[0]
    )


def test_the_default_tables_worth_is_its_rule(table):
    report = qttt.verify(table)
    assert astuple(report.x.worth)[:3] == (9, -1, -9.1) and report.x.slow == report.o.slow == 0


def test_swapped_rewards_do_not_pass_as_another_view():
    report = qttt.verify(quick(0, "afterstates", "swaps the rewards", rewards=(1, 0, -1)))
    assert "view=mover" in report.layout and report.likeliest_bug == "win_punished"


def test_where_the_file_cannot_settle_the_view_both_are_said():
    last_moves = learned(bug="updates only the last move")
    for_x = {
        s: {c: v * (-1) ** (turn(s) == "o") for c, v in r.items()} for s, r in last_moves.items()
    }
    assert any("swapped" in note and "view=x" in note for note in qttt.verify(for_x).notes)


def test_a_perfect_side_and_a_file_of_best_moves_get_no_finding(table):
    best = {state: GAME.best(state)[0] - 1 for state in STATES}
    assert codes(best) == codes({s: [int(c == best[s]) for c in range(9)] for s in best}) == set()
    mixed = {s: {c - 1: v for c, v in GAME.values(s).items()} for s in STATES if turn(s) == "x"}
    mixed |= {s: row for s, row in learned(bug="trains only X").items() if turn(s) == "o"}
    assert {finding.side for finding in qttt.verify(mixed, layout="side=both").findings} == {"o"}


def test_a_slow_win_is_counted_and_is_no_fault(cli):
    def rank(state, cell):
        result, moves = GAME.outcome(state, cell)
        return result, moves

    slowest = {s: max(legal(s), key=lambda cell, s=s: rank(s, cell)) for s in STATES}
    slow = sum(
        rank(s, c)[0] > 0 and rank(s, c) != rank(s, GAME.best(s)[0]) for s, c in slowest.items()
    )
    Path("q.json").write_text(json.dumps(slowest))
    result, report = cli("verify", "q.json"), qttt.verify("q.json")
    assert report.x.slow + report.o.slow == slow > 0 and report.perfect and result.status == 0
    assert f"later than it could in {slow:,} positions" in result.out


def test_absent_moves_are_mentioned_where_they_change_the_verdict():
    wrong = qttt.verify(learned(), layout="absent=none").wrong
    (note,) = qttt.verify(learned()).notes
    assert f"{wrong:,} wrong positions" in note and "absent=none" in note
    assert not qttt.verify({s: [r.get(c, 0) for c in range(9)] for s, r in learned().items()}).notes


def test_the_report_is_one_screen_and_all_gives_the_rest(cli):
    Path("q.pkl").write_bytes(pickle.dumps(quick(0, "two agents", "any win pays")))
    brief, full = cli("verify", "q.pkl").out, cli("verify", "q.pkl", "--all").out
    assert brief.count("\n") <= 35 < full.count("\n") and "missed block" in full
    assert brief.count("loss_rewarded, as both players") == brief.count("A losing game") == 1
    printed = str(qttt.verify("q.pkl"))
    assert printed.splitlines()[-10:] == brief.splitlines()[-10:]


def test_examples_are_positions_that_its_own_play_meets(tmp_path):
    report = qttt.verify(quick(0, "two agents", "any win pays"), faults=tmp_path / "f.csv")
    rows = csv.DictReader((tmp_path / "f.csv").read_text().splitlines())
    met = {row["State"].replace("_", "-") for row in rows if row["Reached"] == "yes"}
    assert {report.findings[0].example, *(fault.state for fault in report.wrong_examples)} <= met


@slow
def test_the_worked_example_in_the_docs_is_true(cli):
    page = (ROOT / "docs" / "agents.md").read_text()
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    before, after = re.findall(r"```text\n(.*?)```", page, re.DOTALL)[:2]
    for program, shown in ((code, before), (re.sub(r".*: break\n", "", code), after)):
        exec(program, {})
        assert cli("verify", "q_table.pkl").out.startswith(shown)


def test_a_missed_line_is_named(cli):
    Path("q.pkl").write_bytes(pickle.dumps(learned(8_000, "misses a diagonal")))
    assert "only after 3-5-7" in " ".join(cli("verify", "q.pkl").out.split())


@pytest.mark.parametrize("episodes", [5, 30, 100, 300, 1_000, 3_000])
@pytest.mark.parametrize("seed", sampled(range(2), every=2))
def test_a_sound_but_short_run_is_only_unexplored(episodes, seed):
    sources = [learned(10 + episodes, seed=seed, backwards=order) for order in (True, False)]
    sources += [qttt.generate(episodes, seed=seed, method=name) for name in ("tuned", "classic")]
    assert [codes(source) - {"weak_opponent"} for source in sources] == [{"unexplored"}] * 4


def test_a_perfect_table_has_no_findings(table):
    assert codes(table) == codes(DATA) == codes(GAME.values) == set()


def test_an_agent_with_no_values_is_judged_by_its_play_alone():
    assert codes(lambda state: legal(state)[0]) == {"never_blocks"}


def test_an_unbeatable_table_hears_that_first(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "xox------", "-,-,-,5,0,0,0,0,0")
    out = cli("verify", "--all").out
    assert (
        out.startswith("Unbeatable as X and O") and "1 wrong position that it never reaches" in out
    )


def test_the_faults_file_has_every_wrong_position_and_no_formula(cli, tmp_path, poor):
    qttt.save(poor, tmp_path)
    report = json.loads(cli("verify", "--faults", "f.csv", "--json").out)
    rows = list(csv.DictReader(Path("f.csv").read_text().splitlines()))
    assert len({row["State"] for row in rows}) == len(rows) == report["wrong"]
    assert sum(row["Reached"] == "yes" for row in rows) == sum(
        sum(report[s]["reached"].values()) for s in "xo"
    )
    for row in rows:
        state = row["State"].replace("_", "-")
        played, best = (GAME.outcome(state, int(row[key][0]))[0] for key in ("Move", "Optimal"))
        assert played < best and not any(field[0] in "=+-@" for field in row.values())
    assert cli("verify", "--faults", "q-table-x.csv").refused("source")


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


def test_the_first_top_move_gives_the_known_rates(table):
    report = qttt.verify(table)
    assert (round(report.x.first_top.win, 5), round(report.o.first_top.win, 5)) == (
        0.99479,
        0.80635,
    )
