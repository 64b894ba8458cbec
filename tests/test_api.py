"""The library: everything that the commands do, in its own words."""

import json
import pickle
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

import qttt
from qttt.game.board import Board
from qttt.table.qtable import BasePlayer
from tests.helpers import DATA, ROOT, contents, same
from tests.reference import CASES, STATES


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda t: qttt.verify("folder"), "folder does not exist"),
        (lambda t: qttt.move(t, None), "state must be text"),
        (lambda t: qttt.move(t, "o--------"), "turn='x'"),
        (lambda t: qttt.move(t, "-" * 9, turn=["x"]), "turn must be x or o"),
        (lambda t: qttt.move(t, "-" * 9, search=5), "search applies to networks"),
        (lambda t: qttt.move(None, "-" * 9), "source must be"),
        (lambda t: qttt.moves(t, "x--------"), "states must be a list"),
        (lambda t: qttt.moves(t, ["x--------", 7]), "states[1] must be text"),
        (lambda t: qttt.moves(t, ["x--------", "xxxoo----"]), "states[1]: the game is over"),
        (lambda t: qttt.moves(t, ["x--------"], turn=["o", "x"]), "2 turns"),
        (lambda t: qttt.generate("many"), "episodes must be a whole number, not 'many'"),
        (lambda t: qttt.generate(0), "episodes must be from 1"),
        (lambda t: qttt.generate(True), "episodes must be a whole number"),
        (lambda t: qttt.generate(win=2.5), "win must be a whole number"),
        (lambda t: qttt.generate(symmetry="false"), "symmetry must be True or False"),
        (lambda t: qttt.generate(board=3), "board must be text such as '3x4'"),
        (lambda t: qttt.generate(method=["tuned"]), "method must be tuned"),
        (lambda t: qttt.generate(method="exact", symmetry=False), "symmetry=False does not apply"),
        (lambda t: qttt.generate(epsilon="1"), "epsilon must be from 0 to 1"),
        (lambda t: qttt.generate(curve="c.txt"), "curve needs a name"),
        (lambda t: qttt.load(3.5), "source must be"),
        (lambda t: qttt.load("a\0b"), "source must be a path"),
        (lambda t: qttt.load(DATA, win=2), "board or win contradicts"),
        (lambda t: qttt.load(t, board="3x4"), "board or win contradicts"),
        (lambda t: qttt.save(t, 5), "folder must be a path"),
        (lambda t: qttt.save(t, dialect=None), "dialect must be excel"),
        (lambda t: qttt.export(t, "pdf", "t"), "format must be csv"),
        (lambda t: qttt.export(t, "json", None), "path must be a path"),
        (lambda t: qttt.export(DATA, "json", DATA / "q-table-x.csv"), "write to another file"),
        (lambda t: qttt.export(t, "onnx", "t"), "holds a network"),
        (lambda t: qttt.match(t, "random", games="9"), "games must be a whole number"),
        (lambda t: qttt.match(t, "random", seed=-1), "seed must be from 0"),
        (lambda t: qttt.train("n.pt", minutes="1"), "minutes must be a number"),
        (lambda t: qttt.train("n.pt", net="big"), "net must be q, mlp or conv"),
        (lambda t: qttt.train("n.pt", resume="yes"), "resume must be True or False"),
        (lambda t: t.to_frame(["x"]), "side must be x or o"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_argument_is_named_as_python_names_it(table, tmp_path, monkeypatch, call, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(qttt.InputError) as raised:
        call(table)
    assert words in str(raised.value) and " --" not in str(raised.value)
    assert not contents(tmp_path)


def test_numpy_numbers_and_whole_floats_are_numbers(tmp_path):
    qttt.save(qttt.generate(1e6, win=np.int64(3), seed=np.uint8(0), symmetry=np.True_), tmp_path)
    assert contents(tmp_path) == contents(DATA)


def test_every_call_takes_a_path_and_does_what_its_command_does(cli, tables, table):
    assert qttt.move(tables, "x--------") == qttt.move(table, "x--------")
    assert qttt.moves(".", ["x--------"]) == [5]
    printed = json.loads(cli("verify", "q-table-x.csv", "--require", "perfect", "--json").out)
    report = qttt.verify("q-table-x.csv", require="perfect")
    assert asdict(report) | {"likeliest_bug": report.likeliest_bug} == printed
    assert same(qttt.load(*qttt.save(".", "copy")[:2]), table)
    cli("export", "html", "--out", "command.html")
    assert (
        qttt.export(".", "html", "call.html")[0].read_bytes()
        == (tables / "command.html").read_bytes()
    )
    match, printed = (
        qttt.match(".", "tactical", games=50, seed=3),
        cli("match", ".", "tactical", "--games", 50, "--seed", 3, "--json"),
    )
    assert (match.games, match.o.wins) == (50, json.loads(printed.out)["o"]["wins"])
    qttt.generate(50, curve="curve.csv")
    assert pd.read_csv("curve.csv").episodes.iloc[-1] == 50


def test_moves_gives_the_cells_of_move_for_any_kind_of_list(poor):
    states, turns, _ = zip(*CASES[::9], strict=True)
    one_by_one = [qttt.move(poor, state, turn=turn).move for state, turn, _ in CASES[::9]]
    for kind in (list, iter, np.array, pd.Series):
        assert qttt.moves(poor, kind(states), turn=kind(turns)) == one_by_one
    assert qttt.moves(poor, [state.upper() for state in states], turn=turns) == one_by_one
    assert qttt.moves(poor, []) == []


def test_a_table_shows_only_what_is_documented_and_nothing_can_change_it():
    table, page = qttt.generate(), (ROOT / "docs" / "library.md").read_text()
    own = set(dir(table)) - set(dir(BasePlayer))
    assert [name for name in own if name[0] != "_" and f"`{name}" not in page] == []
    table.score(np.zeros((1, 9), dtype=np.int8))[0, 8] = 99
    table.info["method"] = "classic"
    for change in (lambda: table.board.lines.fill(0), lambda: setattr(table, "board", None)):
        with pytest.raises((ValueError, AttributeError)):
            change()
    assert (qttt.move(table, "-" * 9).values[9], table.info["method"]) == (-0.730221, "tuned")
    assert same(pickle.loads(pickle.dumps(table)), table)


def test_a_player_needs_only_a_board_info_and_score():
    class Rightmost:
        board, info = Board(), {}

        def score(self, marks):
            return np.tile(np.arange(9.0), (len(marks), 1))

    assert qttt.moves(Rightmost(), STATES) == [state.rindex("-") + 1 for state in STATES]
    assert qttt.verify(Rightmost()).wrong > 1_000
    assert qttt.match(Rightmost(), "perfect", games=20).total.wins == 0


def test_a_table_and_an_answer_show_in_a_notebook(table):
    shown, board = table._repr_html_(), qttt.move(table, "xx-oo----")._repr_html_()
    assert "4,520 positions" in shown and "-0.730" in shown and shown.count("<tr>") < 10
    assert board.count("<tr>") == 3 and "9.000 \u2605" in board and "win in 1" in board
