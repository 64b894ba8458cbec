import csv
import json
import pickle
import random
import re
from dataclasses import astuple, replace
from pathlib import Path

import pytest

import qttt
from qttt.judge.results import NO_BUGS
from tests.agents.claims import check, kinds_of
from tests.agents.learners import learned
from tests.agents.students import (
    BUGS,
    REWARDS,
    STYLES,
    Learner,
    one_mark,
    sound_table,
    student,
    textbook,
)
from tests.helpers import DATA, rewrite_row, sampled, slow
from tests.reference import GAME, STATES, legal, turn


def codes(source):
    return {finding.code for finding in qttt.verify(source).findings}


def quick(seed, style, bug, **changes):
    return Learner(replace(student(seed, style, bug), **{"episodes": 3_000} | changes)).train()


def rows_in(table):
    """A student's dict of rows, by our states and with cells from 1."""
    rows = {"".join("-xo"[mark] for mark in state): row for state, row in table.items()}
    return {s: {c + 1: v for c, v in dict(enumerate(r)).items()} for s, r in rows.items()}


@pytest.mark.parametrize(
    "style, bug",
    [
        ("two agents", "turns the board and not the move"),
        ("against random", "no check after the opponent's move"),
        ("monte carlo", "misses a diagonal"),
        ("sarsa", "updates only the last move"),
        ("two agents", "any win pays"),
        ("two agents", "the loser is not updated"),
        ("monte carlo", "checks for a full board first"),
    ],
)
def test_a_planted_bug_shows_as_a_fact_that_is_true_of_the_table(style, bug):
    settings = {"rewards": (1, 0, -1), "start": 0.0, "saves": "nine", "sides": "xo", "epsilon": 0.5}
    table = quick(0, style, bug, alpha=0.5, episodes=8_000, **settings)
    report = qttt.verify(table)
    assert report.likeliest_bug == BUGS[bug][0]
    assert not re.search("probabl|likeliest|too young|more episodes", str(report))
    for finding in report.findings:
        check(finding, rows_in(table))


def ruled(value):
    """A table for X in which each legal move has `value(kinds of that move)`."""
    states = [state for state in STATES if turn(state) == "x"]
    return {s: {cell: value(kinds_of(s, cell), s) for cell in legal(s)} for s in states}


@pytest.mark.parametrize(
    "code, value",
    [
        ("untrained", lambda kinds, state: 0.5),
        ("no_propagation", lambda kinds, state: 0.9 * ("win" in kinds)),
        ("unexplored", lambda kinds, state: 0.9 * ("fork" in kinds) - 0.5 * ("risk" in kinds)),
        ("diverged", lambda kinds, state: 20 * ("fork" in kinds) + ("win" in kinds)),
        (
            "win_punished",
            lambda kinds, state: ("win" in kinds) - 450 * (state.count("-") == 1),
        ),
        (
            "weak_opponent",
            lambda kinds, state: ("fork" in kinds) - ("draw" in kinds) - 2 * ("loss" in kinds),
        ),
    ],
)
def test_each_fact_is_told_in_true_words(code, value):
    rows = ruled(value)
    report = qttt.verify(rows, layout="marks=x/o/-,moves=from-1,view=mover,side=x")
    assert code in [finding.code for finding in report.findings]
    assert "full board" not in " ".join(finding.text for finding in report.findings)
    for finding in report.findings:
        check(finding, rows)


def test_wins_that_grow_by_equal_steps_are_told_and_a_rate_that_decays_is_not():
    rng = random.Random(0)
    adds = ruled(lambda kinds, state: 0.1 * ("win" in kinds) * int(1 / rng.random()))
    (finding, *_) = qttt.verify(adds, layout="moves=from-1").findings
    assert finding.code == "diverged"
    check(finding, adds)
    assert "diverged" not in codes(ruled(lambda kinds, state: ("win" in kinds) * rng.random() ** 9))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", sampled(range(4), every=4))
def test_a_sound_learner_is_not_accused(style, seed):
    assert codes(quick(seed, style, None, rewards=REWARDS[seed])) <= set(NO_BUGS)


@pytest.mark.parametrize("seed", sampled(range(5_000, 5_160), every=13))
def test_a_sound_learner_of_any_kind_start_rewards_and_age_has_no_likeliest_bug(seed):
    settings, table = sound_table(seed)
    try:
        assert qttt.verify(table).likeliest_bug is None, settings
    except qttt.InputError as refusal:  # a few games may not show how to read a table
        assert re.search("cannot be told|one game", str(refusal)), settings


def by_the_book(episodes, learns_replies=False):
    settings = {"rewards": (1, 0, 0), "start": 0.5, "alpha": 0.2, "epsilon": 0.1}
    learner = replace(student(0, "textbook", None), episodes=episodes, **settings)
    return textbook(learner, learns_replies)


def test_the_textbooks_table_reads_alike_however_its_marks_are_spelled():
    values = by_the_book(600)
    letters = qttt.verify(values)
    assert letters.o is None and not letters.findings
    for marks in [(1, -1, 0), (2, 1, 0), (0, 1, 2)]:
        number_of = dict(zip("xo-", marks, strict=True))
        report = qttt.verify({tuple(map(number_of.get, b)): v for b, v in values.items()})
        assert (report.x, report.o) == (letters.x, None)


def test_nothing_is_found_about_a_side_that_may_not_be_there():
    report = qttt.verify(by_the_book(3_000, learns_replies=True))
    assert any("side=x" in note for note in report.notes) and not report.findings


@pytest.mark.parametrize("start, is_full", [(0.0, False), (None, False), (None, True)])
def test_an_agent_that_is_always_the_second_mark_is_read_so(start, is_full):
    settings = {"rewards": (0.1, 0, -0.1), "start": start, "episodes": 4_000}
    saved = one_mark(replace(student(0, "against random", None), **settings), (2, 1, 0), is_full)
    assert qttt.verify(saved).layout.startswith("marks=2/1/0,seat=mover,side=both")


@pytest.mark.parametrize("start", [0.0, 0.5])
def test_worth_has_only_what_is_certain(start):
    settings = {"rewards": (10, 1, -10), "start": start, "sides": "o"}
    worths = [
        astuple(qttt.verify(quick(0, "against random", None, saves=saves, **settings)).o.worth)
        for saves in ("nine", "updated")
    ]
    assert worths == [(None, None, None, start), (None, None, None, None)]


def test_the_default_tables_worth_is_its_rule(table):
    report = qttt.verify(table)
    assert astuple(report.x.worth)[:3] == (9, -1, -9.1) and report.x.slow == report.o.slow == 0


@pytest.mark.parametrize("bug", [None, "updates only the last move"])
def test_a_table_in_xs_view_is_not_accused_of_punishing_wins(bug):
    signs = {"x": 1, "o": -1}
    for_x = {s: {c: signs[turn(s)] * v for c, v in r.items()} for s, r in learned(bug=bug).items()}
    report, right = qttt.verify(for_x), qttt.verify(for_x, layout="view=x")
    assert "win_punished" not in {finding.code for finding in report.findings}
    both = f"{right.wrong:,} wrong positions in place of {report.wrong:,}"
    assert report.wrong == right.wrong or any(both in n and "view=x" in n for n in report.notes)


def test_swapped_rewards_get_both_readings_until_the_layout_settles_it():
    table = quick(0, "sarsa", "swaps the rewards", rewards=(1, 0, -1), sides="x", start=0.0)
    report = qttt.verify(table)
    assert report.likeliest_bug is None and any("view=o" in note for note in report.notes)
    assert qttt.verify(table, layout="view=mover").likeliest_bug == "win_punished"


def test_a_policy_that_plays_occupied_cells_is_told_how_often():
    policy = {state: GAME.best(state)[0] for state in STATES if turn(state) == "x"}
    taken = list(policy)[5::20]
    (finding,) = qttt.verify(policy | {state: state.index("x") + 1 for state in taken}).findings
    assert (finding.code, finding.count) == ("occupied_cells", len(taken))


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_highest_value_on_an_occupied_cell_is_noted(is_saved):
    table = {s: [GAME.values(s).get(cell, 0) for cell in range(1, 10)] for s in STATES}
    count = sum(max(GAME.values(s).values()) < 0 for s in STATES[1:])
    (note,) = qttt.verify(table if is_saved else table.get).notes
    assert f"In {count:,} positions" in note and "argmax" in note


def test_an_unbeatable_side_gets_no_advice_and_any_other_is_sent_to_replay():
    rows = {s: dict(GAME.values(s)) for s in STATES}
    rows["xox------"] = dict.fromkeys(rows["xox------"], 0)
    report = qttt.verify(rows)
    assert report.unbeatable and report.wrong and not report.findings and not report.next_step
    step = qttt.verify(learned(300)).next_step
    assert (
        step.startswith("A table cannot tell too little exploration from a bug")
        and "qttt replay" in step
    )


@slow
def test_an_agent_that_still_explores_is_told_so():
    rng = random.Random(0)
    best = {state: GAME.best(state)[0] for state in STATES}
    report = qttt.verify(lambda s: rng.choice(legal(s)) if rng.random() < 0.1 else best[s])
    assert [finding.code for finding in report.findings] == ["explores", "explores"]


@slow
def test_random_play_between_wins_is_not_exploration():
    rng = random.Random(0)
    wins = {s: [cell for cell in legal(s) if "win" in kinds_of(s, cell)] for s in STATES}
    assert qttt.verify(lambda s: rng.choice(wins[s] or legal(s))).likeliest_bug == "never_blocks"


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
    dense = {s: [r.get(c, 0) for c in range(9)] for s, r in learned().items()}
    assert "absent" not in " ".join(qttt.verify(dense).notes)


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


@pytest.mark.parametrize("episodes", [5, 30, 100, 300, 1_000, 3_000])
@pytest.mark.parametrize("seed", sampled(range(2), every=2))
def test_a_sound_but_short_run_is_only_unexplored(episodes, seed):
    sources = [learned(10 + episodes, seed=seed, backwards=order) for order in (True, False)]
    for method in ("tuned", "classic"):  # as frames, which do not say how they were made
        sources.append(qttt.generate(episodes, seed=seed, method=method).to_frame())
    for report in map(qttt.verify, sources):
        found = {finding.code for finding in report.findings} - {"weak_opponent"}
        assert found == {"unexplored"} or (episodes == 3_000 and not found)


def test_a_perfect_table_has_no_findings(table):
    assert codes(table) == codes(DATA) == codes(GAME.values) == set()


def test_an_agent_with_no_values_is_judged_by_its_play_alone():
    findings = qttt.verify(lambda state: legal(state)[0]).findings
    assert [finding.code for finding in findings] == ["never_blocks"] * 2
    for finding in findings:
        check(finding, {state: {legal(state)[0]: 1} for state in STATES})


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


def test_the_first_top_move_gives_the_known_rates(table):
    report = qttt.verify(table)
    assert (round(report.x.first_top.win, 5), round(report.o.first_top.win, 5)) == (
        0.99479,
        0.80635,
    )
