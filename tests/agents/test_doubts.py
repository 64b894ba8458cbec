"""Where a file cannot settle its reading, and where it only looks like a table."""

import json
import pickle
import random
import re
import shelve
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import fields
from dbm import dumb
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest

import qttt
from qttt.agents.layout import Layout
from qttt.agents.orient import choices
from tests.agents.layouts import AFTER, MOVES, Q, V, as_csv, cells, nine, number, only, text, write
from tests.agents.learners import START, counts, counts_in, learned
from tests.agents.test_findings import quick
from tests.helpers import slow
from tests.reference import GAME, STATES, legal, play, turn


def offered(report, part):
    """The wrong positions and the layout of the note that offers this part."""
    (note,) = (note for note in report.notes if f"layout='{part}" in note)
    wrong, layout = re.search(r"has ([\d,]+) wrong.*layout='(.*)'", note).groups()
    return int(wrong.replace(",", "")), layout


def test_a_buggy_agents_values_do_not_overturn_custom_and_the_other_reading_is_given():
    rng = random.Random(0)

    def value(state, cell):  # it makes more of its blocks, if only on the whole, than of its wins
        blocks = GAME.won(state[:cell] + "o" + state[cell + 1 :])
        return rng.uniform(-0.5, 1) + (0.4 if blocks else 0)

    table = {s: {c: value(s, c) for c in row} for s, row in only("x").items()}
    report = qttt.verify({text(s): row for s, row in table.items()})
    assert counts_in(report) == counts(table, "x")
    wrong, layout = offered(report, "marks=O/X")
    assert qttt.verify({text(s): r for s, r in table.items()}, layout=layout).wrong == wrong


def test_every_part_of_a_layout_is_said_to_be_settled_or_a_choice():
    parts = [each.name for each in fields(Layout) if each.compare]
    assert all(re.search(rf"^(    (\w+, )?|`){part}\b", choices.__doc__, re.M) for part in parts)


def test_a_side_that_is_read_as_taking_the_lowest_gets_the_other_count_too():
    subtracted = {s: {c: -v for c, v in row.items()} for s, row in Q.items()}
    report = qttt.verify(subtracted)
    assert "view=next" in report.layout and "Explore" not in str(report)
    if_highest = sum(wrong for _, wrong in counts(subtracted).values())
    assert offered(report, "view=mover")[0] == if_highest > report.wrong
    assert "view=" not in " ".join(qttt.verify(subtracted, layout="view=next").notes)


def test_a_few_stray_rows_of_the_opponent_get_both_readings():
    strays = {s: dict.fromkeys(range(9), -0.3) for s in list(only("o"))[::30]}
    report = qttt.verify(only("x") | strays)
    assert offered(report, "side=x")[0] == counts(Q, "x")["x"][1]
    assert "side=" not in " ".join(qttt.verify(Q).notes)


def textbook_array(games=4_000):
    """Sound values for X of every arrangement, preset by rule. The first cell is the low digit."""
    boards = ["".join(marks)[::-1] for marks in product("-xo", repeat=9)]
    values = dict.fromkeys(boards, 0.5)
    for board in boards:
        x_has_won, o_has_won = (GAME.won(board.replace(mark, "-")) for mark in "ox")
        if x_has_won or o_has_won or "-" not in board:
            values[board] = float(x_has_won)
    rng = random.Random(0)
    for _ in range(games):
        states = [START]
        while not GAME.over(states[-1]):
            states.append(play(states[-1], rng.choice(legal(states[-1]))))
        for earlier, later in reversed(list(pairwise(states))):
            values[earlier] += 0.3 * (values[later] - values[earlier])
    return np.array(list(values.values()))


def test_preset_values_are_no_evidence_and_the_order_of_digits_is_said_to_be_unknown():
    report = qttt.verify(textbook_array())
    assert report.likeliest_bug is None and "seat=alternate" in report.layout
    (note,) = (note for note in report.notes if "digits=low" in note)
    assert "the losing game shown here may not be its own" in note


@pytest.mark.parametrize("start", [0.0, None])
def test_a_table_keyed_by_the_board_after_the_move_is_refused_with_what_was_seen(start):
    bug = "stores the board after the move"
    table = quick(0, "against random", bug, sides="x", start=start, saves="nine")
    with pytest.raises(qttt.InputError, match=r"occupied cells, as in .* the board after the move"):
        qttt.verify(table)


@pytest.mark.parametrize("stray", [None, "", "epsilon"])
@pytest.mark.parametrize("spell", [text, cells, number, lambda state: cells(state, ("X", "O", ""))])
def test_a_stray_key_is_left_out(stray, spell):
    wide = {spell(state): nine(row) for state, row in Q.items()}
    long = {(spell(state), cell): value for state, cell, value in MOVES}
    for table in (wide | {stray: ""}, long | {(stray, 4): 0.0}):
        report = qttt.verify(table)
        assert counts_in(report) == counts(Q) and f"the entry of {stray!r}" in report.left_out


def test_so_is_a_stray_line(cli):
    rows = [(text(state), cell, value) for state, cell, value in MOVES]
    report = qttt.verify(write("q", as_csv([*rows[:50], ("", 4, 0), *rows[50:], ("Total", "", 7)])))
    assert counts_in(report) == counts(Q)
    assert report.left_out == ["line 51", f"line {len(rows) + 2:,}"]


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_valid_pickle_is_read_whatever_else_the_agent_holds(cli, protocol):
    history = pd.DataFrame({"day": pd.date_range("2020", periods=30), "won": ["x", "o"] * 15})
    others = [history, history.won.astype("category"), np.random.default_rng(0), np.array([])]
    others += [np.array([""]), np.datetime64("2020"), np.zeros(3, "i1,f4"), random.Random(0)]
    if hasattr(np, "dtypes") and hasattr(np.dtypes, "StringDType"):  # from numpy 2
        others.append(np.array(["a", ""], dtype="T"))
    marks = np.array(["X", "O", ""])
    table = {tuple(marks[list(cells(s, (0, 1, 2)))]): nine(row) for s, row in Q.items()}
    agent = {"table": table} | {f"other_{n}": each for n, each in enumerate(others)}
    report = qttt.verify(write("q", pickle.dumps(agent, protocol)))
    assert counts_in(report) == counts(Q) and "other_0" in report.left_out
    agent["q_table"] = history
    assert cli("verify", write("q", pickle.dumps(agent, protocol))).refused("pickled DataFrame")


def test_a_sound_agent_whose_o_opens_is_read_so_and_called_the_first_player(cli):
    write("q.pkl", pickle.dumps({text(s, "OX "): row for s, row in only("x").items()}))
    assert counts_in(qttt.verify("q.pkl")) == counts(Q, "x")
    out = cli("verify", "q.pkl").out
    assert "The second player is absent" in out and "with the first player (O) to move" in out
    assert not re.search(r"\b[XO] (is absent|can be)", out)


def chances(start, games):
    """X's chance of winning after each of its moves, learned from random games."""
    rng, values = random.Random(0), {}
    for _ in range(games):
        state, own = START, []
        while not GAME.over(state):
            state = play(state, rng.choice(legal(state)))
            own += [state] * (turn(state) == "o")
        target = (turn(state) == "o") if GAME.won(state) else 0.5
        for state in reversed(own):
            old = 1 if GAME.won(state) else values.get(state, start)
            target = values[state] = old + 0.2 * (target - old)
    return values


@pytest.mark.parametrize("start", [0, 0.5])
def test_unsaved_positions_take_the_tables_own_start(start):
    assert qttt.verify(chances(start, 600)).layout.endswith(f"absent={start}")


def test_unsaved_moves_take_the_start_that_the_wins_show():
    table = learned(start=0.5)
    assert counts_in(qttt.verify(table)) == counts(table, absent=0.5)


def test_a_start_that_does_not_show_is_offered():
    rng = random.Random(0)
    table = {
        s: 1 if v == 1 else v + rng.uniform(-0.05, 0.05) for s, v in chances(0.5, 3_000).items()
    }
    report = qttt.verify({s: min(1, max(0, v)) for s, v in table.items()})
    assert report.layout.endswith("absent=0") and offered(report, "absent=0.5")[0] != report.wrong


def test_the_second_players_positions_in_an_array_alternate():
    array = np.zeros(3**9)
    for state, value in only("x", V).items():
        array[number(state)] = -value
    report = qttt.verify(array)
    assert "seat=alternate,side=o" in report.layout
    assert report.o.wrong == counts({s: AFTER[s] or {0: 0} for s in STATES}, "o")["o"][1]


def test_masked_rows_are_read_right(cli):
    rows = {text(s): np.ma.array(nine(r), mask=[m != "-" for m in s]) for s, r in Q.items()}
    assert counts_in(qttt.verify(write("q", pickle.dumps(rows)))) == counts(Q)


def visits(greedy):
    rng, seen = random.Random(0), Counter()
    for _ in range(3_000):
        state = START
        while not GAME.over(state):
            cell = rng.choice(GAME.best(state) if rng.random() < greedy else legal(state))
            seen[state, cell] += 1
            state = play(state, cell)
    return seen


def one_game():
    states = [START]
    for cell in (5, 1, 9, 3, 2, 8):
        states.append(play(states[-1], cell))
    return as_csv(zip(map(text, states), (4, 0, 8, 2, 1, 7, 3), strict=True))


NO_AGENTS = [
    ("counts of visits", lambda: pickle.dumps(visits(greedy=0))),
    ("counts of visits", lambda: pickle.dumps(visits(greedy=0.7))),
    ("counts of visits", lambda: json.dumps({s: hash((n, 1)) % 60 for n, s in enumerate(V)})),
    ("an index, and no value", lambda: json.dumps({s: n for n, s in enumerate(STATES)})),
    ("lists the legal moves", lambda: json.dumps({s: legal(s) for s in STATES})),
    ("the moves of one game", one_game),
    (
        "places in the list of legal moves",
        lambda: pickle.dumps({(s, legal(s).index(c + 1)): v for s, c, v in MOVES}),
    ),
    ("no usual coding", lambda: "".join(f"{text(s, '120')}{c} {v}\n" for s, c, v in MOVES)),
]


@pytest.mark.parametrize("cause, content", NO_AGENTS)
def test_what_only_looks_like_a_table_is_refused(cli, cause, content):
    assert cli("verify", write("q", content())).refused(cause, "--function NAME")


def test_an_agent_that_plays_by_counters_is_still_judged():
    beads = {s: {c: round(20 + 15 * v) for c, v in row.items()} for s, row in Q.items()}
    assert counts_in(qttt.verify(beads, layout="absent=0")) == counts(beads)


def test_a_shelf_and_someone_elses_database_are_not_called_damaged(cli):
    with shelve.Shelf(dumb.open("shelf")) as shelf:
        shelf.update({text(s): nine(row) for s, row in list(Q.items())[:300]})
    assert all(cli("verify", f"shelf.{end}").refused("shelve") for end in ("dir", "dat"))
    with closing(sqlite3.connect("q.db")) as database:
        database.executescript("CREATE TABLE q (board, action, q); CREATE TABLE info (name)")
    assert cli("verify", "q.db").refused("did not write", "--function NAME")


@slow
def test_every_move_of_every_arrangement_is_read_with_numpy_numbers_in_its_keys(cli):
    rows = {cells(state): row for state, row in Q.items()}
    table = {
        (tuple(np.array(board)), np.int64(cell)): np.float64(rows.get(board, {}).get(cell, 0))
        for board in product((1, -1, 0), repeat=9)
        for cell in range(9)
    }
    assert (
        qttt.verify(write("q", pickle.dumps(table))).wrong
        == qttt.verify({s: nine(Q.get(s, {})) for s in STATES}).wrong
    )
