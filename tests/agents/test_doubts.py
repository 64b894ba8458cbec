"""Where a file cannot settle its reading, and where it only looks like a table."""

import json
import pickle
import random
import re
import shelve
import sqlite3
from collections import Counter
from contextlib import closing
from dbm import dumb
from itertools import product

import numpy as np
import pytest

import qttt
from tests.agents.layouts import AFTER, MOVES, Q, V, as_csv, cells, nine, number, only, text, write
from tests.agents.learners import START, counts, counts_in, learned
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
    assert cli("verify", write("q", content())).refused(cause, "agents.md")


def test_an_agent_that_plays_by_counters_is_still_judged():
    beads = {s: {c: round(20 + 15 * v) for c, v in row.items()} for s, row in Q.items()}
    assert counts_in(qttt.verify(beads, layout="absent=0")) == counts(beads)


def test_a_shelf_and_someone_elses_database_are_not_called_damaged(cli):
    with shelve.Shelf(dumb.open("shelf")) as shelf:
        shelf.update({text(s): nine(row) for s, row in list(Q.items())[:300]})
    assert all(cli("verify", f"shelf.{end}").refused("shelve") for end in ("dir", "dat"))
    with closing(sqlite3.connect("q.db")) as database:
        database.executescript("CREATE TABLE q (board, action, q); CREATE TABLE info (name)")
    assert cli("verify", "q.db").refused("did not write", "agents.md")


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
