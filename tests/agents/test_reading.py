"""Reading other people's files and objects."""

import json
import pickle
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qttt
from tests.agents.layouts import (
    EVERY,
    LAYOUTS,
    MOVES,
    Q,
    as_csv,
    frame,
    matrix,
    movers,
    number,
    only,
    text,
    write,
)
from tests.agents.learners import counts, counts_in, learned, values_after
from tests.helpers import DATA, same, sampled, slow
from tests.reference import GAME, STATES, SWAP, legal, turn


@pytest.mark.parametrize("name", sampled(LAYOUTS, every=4))
def test_a_saved_agent_gets_its_true_counts_and_its_layout_reads_the_same(cli, name):
    made = LAYOUTS[name]()
    content, *truth = made if isinstance(made, tuple) else (made, Q)
    report = qttt.verify(write("table", content))
    assert counts_in(report) == counts(*truth)
    again = qttt.verify("table", layout=report.layout)  # which leaves fewer readings to offer
    if any("side=x" in note or "side=o" in note for note in report.notes):
        # The layout says that both sides are there, so it may add findings about the second.
        assert set(report.findings) <= set(again.findings)
        again = replace(again, findings=report.findings, next_step=report.next_step)
    assert set(again.notes) <= set(report.notes) and replace(again, notes=report.notes) == report


def test_one_image_of_each_position_stands_for_all(table):
    frame, images = table.to_frame(), GAME.symmetries()
    least = {min(text("".join(s[at] for at in image), "120") for image in images) for s in STATES}
    rows = {key: row for s, row in frame.iterrows() if (key := text(s, "120")) in least}
    assert same(qttt.load({key: row.tolist() for key, row in rows.items()}), table)


def test_won_boards_of_one_value_are_scored_by_rule_even_if_never_seen():
    few = values_after(learned(600))
    fixed = {s: (-1 if turn(s) == "x" else 1) if GAME.won(s) else v for s, v in few.items()}
    by_rule, literal = (qttt.verify(fixed, layout=layout) for layout in (None, "wins=learned"))
    assert "wins=fixed" in by_rule.layout and by_rule.missing == literal.missing
    missed = [r.x.reached["missed_win"] + r.x.unreached["missed_win"] for r in (by_rule, literal)]
    assert missed[0] == 0 < missed[1]


@pytest.mark.parametrize("text, absent", [("0.5", 0.5), ("none", None)])
def test_the_value_of_an_absent_move_can_be_told(text, absent):
    assert (
        counts_in(qttt.verify(Q, layout=f"absent={text}")) == counts(Q, absent=absent) != counts(Q)
    )


def test_the_reading_is_said_in_words_as_an_option_and_as_a_board(cli):
    write("q.pkl", LAYOUTS["arrays in protocol 5"]())
    out = cli("verify", "q.pkl").out
    assert "2 is always the mover" in out and "[2]" in out and "[1]" in out
    again = cli("verify", "q.pkl", *shlex.split(re.search(r"--layout \S+", out)[0]))
    assert again.out == out and not again.err
    assert "always the mover" in cli("move", "x---o----", "--from", "q.pkl").err
    assert cli("verify", "q.pkl", "--json", "--layout", "side=o").out.count('"x": null') == 1
    assert json.loads(cli("verify", DATA, "--json").out)["layout"] is None


@slow
def test_every_command_takes_a_foreign_table_and_it_converts_to_ours(cli):
    write(
        "q.json",
        json.dumps({text(s): {c: round(v, 4) for c, v in r.items()} for s, r in Q.items()}),
    )
    assert "at random where the table has no row" in cli("match", "q.json", "random").err
    assert "The computer plays" in cli("play", "--from", "q.json", stdin="1\n").out
    for kind, out in (("csv", "ours"), ("xlsx", "t.xlsx"), ("json", "t.json"), ("sqlite", "t.db")):
        assert cli("export", kind, "--from", "q.json", "--out", out).status == 0
        assert same(qttt.load(out), qttt.load("q.json")) and not qttt.verify(out).layout
    assert cli("export", "html", "--from", "q.json", "--out", "t.html").status == 0


def test_converting_keeps_the_best_moves_of_tiny_values(tmp_path):
    tiny = {state: {c: v * 1e-7 for c, v in r.items()} for state, r in Q.items()}
    qttt.save(tiny, tmp_path)
    assert qttt.verify(tmp_path).wrong == qttt.verify(tiny).wrong


def test_our_exports_read_back_on_any_board(tmp_path):
    oblong = qttt.generate(300, board="2x4", win=3)
    for kind in ("json", "sqlite"):
        (path,) = qttt.export(oblong, kind, tmp_path / kind)
        assert same(qttt.load(path), oblong) and qttt.load(path).board == oblong.board
        path.write_bytes(path.read_bytes()[:9_000])
        with pytest.raises(qttt.InputError, match="damaged"):
            qttt.load(path)


def test_two_equally_good_readings_are_both_shown(cli):
    write(
        "q.json",
        json.dumps({text(s, "120"): {legal(s)[0] - 1: 1.0} for s in STATES if s.count("-") > 6}),
    )
    result = cli("verify", "q.json")
    assert result.refused("cannot be told")
    options = re.findall(r"--layout (\S+)", result.err)
    assert len(options) == 2 and all(
        cli("verify", "q.json", "--layout", o).status == 1 for o in options
    )


@pytest.mark.parametrize(
    "damage, cause",
    [
        (
            lambda rows: as_csv([("X?O      ", 4, 0.5), *rows]),
            "no state of the kind that the others have; line 1 is X?O      ,4,0.5",
        ),
        (lambda rows: as_csv([*rows, ("X        ", 4, "(0.5)")]), "'(0.5)' stands where"),
        (lambda rows: as_csv([*rows, (*rows[0][:2], 0.123)]), "two different values"),
        (
            lambda rows: json.dumps(rows)[:-9],
            "neither valid JSON nor a Python literal, and it ends in",
        ),
    ],
)
def test_a_damaged_foreign_table_is_refused_and_not_misread(cli, damage, cause):
    write("q", damage([(text(s), c, v) for s, c, v in MOVES[:900]]))
    assert cli("verify", "q").refused(cause)


def test_two_tables_in_one_file_are_both_offered(cli):
    write("q.pkl", pickle.dumps({"first": Q, "second": learned(seed=1)}))
    assert cli("verify", "q.pkl").refused("table=first", "table=second")
    assert counts_in(qttt.verify("q.pkl", layout="table=second")) == counts(learned(seed=1))


def test_several_files_are_one_table(cli):
    for side in "xo":
        write(side, pickle.dumps({text(s): row for s, row in only(side).items()}))
    assert same(qttt.load("x", "o"), qttt.load(Q))


@pytest.mark.parametrize("mover", "xo")
def test_our_spelling_with_one_mark_always_the_mover_is_read_as_such(cli, table, mover):
    frame = table.to_frame()
    frame.rename(lambda s: movers(s) if mover == "x" else movers(s).translate(SWAP)).to_csv("t.csv")
    result = cli("verify", "t.csv")
    assert result.status == 0 and f"{mover.upper()} is always the mover" in result.out
    assert same(qttt.load("t.csv"), table)


def test_a_damaged_table_of_ours_is_not_tried_as_foreign(cli):
    rows = (DATA / "q-table-x.csv").read_text().splitlines()
    for kept, filler in ((rows, "-"), (rows[1:], "-"), (rows[1:], "0")):
        lines = [re.sub(r"(?<=,)-(?=,|$)", filler, row) for row in kept]
        write("t.csv", "\n".join([*lines[:500], lines[500] + ",1", *lines[501:]]))
        assert cli("verify", "t.csv").refused("line 501", "more values")


@pytest.mark.parametrize(
    "layout, cause",
    [
        ("seats=mover", "named board, table, column, marks"),
        ("seat=first", "alternate or mover"),
        ("marks=X/O", "FIRST/OTHER/EMPTY"),
        ("marks=1/2/0", "spelled with"),
        ("moves=from-1", "from 0 to 8"),
        ("cells=123", "1 to 9 once each"),
        ("column=nothing", "no values in a column named 'nothing'"),
        ("absent=lots", "a number or none"),
        ("table=nothing", "no part named"),
    ],
)
def test_a_bad_layout_is_refused(cli, layout, cause):
    assert cli("verify", write("q.pkl", pickle.dumps(Q)), "--layout", layout).refused(cause)


def test_objects_in_python_are_sources(table, tmp_path):
    for source in (Q, frame(), pd.Series({(s, c): v for s, c, v in MOVES})):
        assert counts_in(qttt.verify(source)) == counts(Q)
    assert counts_in(qttt.verify(matrix(number))) == counts(EVERY)
    assert same(qttt.load(table.to_frame()), table)
    whole = learned()  # with a row for every position that these games reach
    assert qttt.move(whole, "xx-oo----").move == 3
    assert qttt.match(whole, whole, games=10).games == 10
    assert qttt.verify({text(s): GAME.best(s)[0] - 1 for s in STATES}).perfect


@pytest.mark.parametrize(
    "agent",
    [
        lambda state: GAME.best(state)[-1],
        lambda state: np.int64(GAME.best(state)[0]),
        lambda state: GAME.values(state),
        lambda state: list(GAME.values(state).values()),
        lambda state: np.reshape([GAME.values(state).get(c, 99) for c in range(1, 10)], (3, 3)),
        lambda state: GAME.best(state)[0] if turn(state) == "x" else None,
    ],
)
def test_a_function_is_an_agent(agent, tmp_path):
    assert qttt.verify(agent).perfect and qttt.move(agent, "xx-oo----").move == 3
    assert qttt.verify(qttt.save(agent, tmp_path)[0]).perfect


@pytest.mark.parametrize(
    "agent, words",
    [
        (lambda state: 1, "in x[_xo]{8} the function gave 1"),
        (lambda state: state.index("-"), "in _________ the function gave 0"),
        (lambda state: "5", "gave '5'"),
        (lambda state: [1, 2], r"gave \[1, 2]"),
        (lambda state: {0: 1.0}, "gave {0: 1.0}"),
        (
            lambda state: {"-" * 9: 5}[state],
            "in ____x___o the function raised KeyError: '----x---o'",
        ),
    ],
)
def test_a_functions_fault_names_the_state(agent, words):
    with pytest.raises(qttt.InputError, match=words):
        qttt.verify(agent)


def test_a_dataframes_csv_reads_with_its_moves_out_of_order_and_a_best_column(cli):
    frame = pd.DataFrame.from_dict(rows := learned(), orient="index")
    assert list(frame.columns) != sorted(frame.columns)
    frame.assign(best=frame.idxmax(axis=1), notes="").to_csv("q.csv")
    report = qttt.verify("q.csv")
    assert counts_in(report) == counts(rows)
    assert all(name in " ".join(report.left_out) for name in ("best", "notes"))
    frame = frame.assign(best=frame.idxmax(axis=1))
    frame[6] = [f"({abs(value)})" if abs(value) > 0 else value for value in frame[6]]
    frame.to_csv("q.csv")
    with pytest.raises(qttt.InputError, match=r"column 6 is a move's.*; line .*\(0\."):
        qttt.verify("q.csv")


def test_infinity_on_a_legal_move_is_refused():
    rows = learned() | {"x---o----": {1: float("inf"), 2: 0.5}}
    with pytest.raises(qttt.InputError, match="infinit"):
        qttt.verify(rows)


@pytest.mark.parametrize(
    "text",
    [
        "         :0,0,0,0,1,0,0,0,0\nXO       :0,0,0.1,0.8,0.2,0,0,0,0\n",
        """let q = '{"---------":[0,0,0,0,1,0,0,0,0],"xx-oo----":[0,0,1,0,0,0,0,0,0]}';""",
    ],
)
def test_a_layout_that_is_not_known_is_refused_with_a_line_and_no_cause(cli, text):
    Path("q.txt").write_text(text)
    result = cli("verify", "q.txt")
    assert result.refused("layout was not recognised; line ") and "--function NAME" in result.err
