import csv
import json
import re
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import qttt
from qttt.judge import solver
from tests.helpers import DATA, contents, rewrite_row, same, slow
from tests.reference import GAME, STATES, legal, turn

FORCED = ("export", "sqlite", "--out", "t.db", "--force")
ONE_FILE = ["moves", "json", "sqlite", "c", "xlsx", "html"]


@pytest.fixture(scope="module")
def answers(table):
    return [qttt.move(table, state) for state in STATES]


FILLER = "-99.000000"
VALUES = f"7.190000,{FILLER},-0.181000,{FILLER},{FILLER},{FILLER},7.190000,{FILLER},-0.181000"


@pytest.mark.parametrize(
    "dialect, row",
    [
        ("plain", "-x-oox-x-,7.190000,-,-0.181000,-,-,-,7.190000,-,-0.181000"),
        ("spaced", "-x- oox -x-,7.190000,-,-0.181000,-,-,-,7.190000,-,-0.181000"),
        ("numeric", f"-x-oox-x-,{VALUES}"),
        ("excel", f"_x_oox_x_,{VALUES}"),
        ("excel-semicolon", f"_x_oox_x_,{VALUES}".replace(",", ";").replace(".", ",")),
    ],
)
def test_each_dialect_is_the_same_from_generate_and_export(cli, tmp_path, dialect, row):
    cli("generate", "--dialect", dialect, "--out", "generated")
    cli("export", "csv", "--dialect", dialect, "--from", DATA, "--out", "exported")
    assert contents(tmp_path / "generated") == contents(tmp_path / "exported")
    assert row in (tmp_path / "exported" / "q-table-o.csv").read_text().splitlines()


def test_csv_to_a_file_name_joins_both_sides(cli, tables, table):
    cli("export", "csv", "--out", "both.csv")
    assert same(qttt.load("both.csv"), table)


def test_csv_of_one_side_is_never_mixed_with_another_table(cli, tmp_path):
    cli("generate", "--episodes", "50", "--out", "old")
    args = ("export", "csv", "--from", DATA / "q-table-x.csv", "--out")
    assert cli(*args, "old").refused("q-table-o.csv")
    assert cli(*args, "new").status == 0
    assert set(contents(tmp_path / "new")) == {"q-table-x.csv", "q-table-info.json"}


@pytest.mark.parametrize("dialect", ["excel", "numeric"])
@pytest.mark.parametrize(
    "options, filler",
    [
        ("--episodes 50", -99),
        ("--method classic", -999),
        ("--penalty -100", -999),
        ("--reward 10000", -9999),
    ],
)
def test_one_filler_is_below_every_value_of_both_files(cli, tmp_path, dialect, options, filler):
    assert not cli("generate", "--dialect", dialect, *options.split()).err
    for side in "xo":
        _, *rows = csv.reader((tmp_path / f"q-table-{side}.csv").read_text().splitlines())
        cells = [(mark, float(text)) for s, *row in rows for mark, text in zip(s, row, strict=True)]
        assert {value for mark, value in cells if mark in "xo"} == {filler}
        assert min(value for mark, value in cells if mark not in "xo") > filler


def test_the_filler_has_as_many_decimals_as_the_values(tmp_path):
    close = {"X        ": {4: 0.5, 8: 0.50000001}, "XO X     ": {6: 1.0, 8: 0.0}}
    (path,) = qttt.export(close, "csv", tmp_path / "close.csv", layout="moves=from-0")
    _, *rows = csv.reader(path.read_text().splitlines())
    assert {len(field.partition(".")[2]) for _, *fields in rows for field in fields} == {8}


def test_no_field_of_any_csv_starts_as_a_formula_does(cli, tmp_path, poor):
    qttt.save(poor, "=saved")
    for command in (
        "generate --method stepwise --episodes 50 --trace trace.csv --curve curve.csv",
        "export csv --out both.csv",
        "export csv --out folder",
        "export moves --out moves.csv",
        "verify --faults faults.csv",
        "compare --episodes 10 --seeds 1 --out compare.csv",
    ):
        cli(*command.split())
    (tmp_path / "marks.csv").write_text(cli("verify", "--each", "=saved", "--csv").out)
    paths = [*tmp_path.rglob("*.csv"), *DATA.glob("*.csv")]
    assert len(paths) == 15
    for path in paths:
        fields = {field for row in csv.reader(path.read_text().splitlines()) for field in row}
        assert not [f for f in fields if re.match(r"\s*[-+=@](?![\d.]+$)", f)], path


def test_moves_has_one_answer_a_row(cli, tables, answers):
    cli("export", "moves", "--out", "moves.csv")
    header, *rows = csv.reader((tables / "moves.csv").read_text().splitlines())
    assert header == ["State", "Turn", "Move", "Best", "Outcome", "MovesLeft"]
    assert rows == [
        [
            a.state.replace("-", "_"),
            a.turn,
            str(a.move),
            " ".join(map(str, a.best)),
            a.outcome,
            str(a.moves_left),
        ]
        for a in answers
    ]


def test_json_is_keyed_by_state(cli, tables, answers):
    cli("export", "json", "--out", "t.json")
    positions = {
        a.state: {
            "move": a.move,
            "best": a.best,
            "outcome": a.outcome,
            "values": {str(c): v for c, v in a.values.items()},
        }
        for a in answers
    }
    assert json.loads((tables / "t.json").read_text()) == {
        "board": "3x3",
        "win": 3,
        "positions": positions,
    }


def test_sqlite_holds_answers_and_legal_moves_only(cli, tables, answers):
    for _ in range(2):  # the second export replaces the first
        assert cli("export", "sqlite", "--out", "t.db").status == 0
    with closing(sqlite3.connect("t.db")) as database:
        positions = database.execute("SELECT state, turn, move, outcome FROM positions").fetchall()
        q = database.execute("SELECT state, cell, value FROM q").fetchall()
    assert positions == [(a.state, turn(a.state), a.move, a.outcome) for a in answers]
    assert q == [(s, cell, round(GAME.values(s)[cell], 6)) for s in STATES for cell in legal(s)]


@pytest.mark.parametrize("kind", ["csv", *ONE_FILE])
def test_an_export_never_overwrites_its_source(cli, tables, kind):
    for out in ["."] if kind == "csv" else ["q-table-x.csv", "./q-table-info.json"]:
        assert cli("export", kind, "--out", out).refused("source")
    assert contents(tables) == contents(DATA)


@pytest.mark.parametrize("kind", ONE_FILE)
def test_every_export_takes_one_side_with_gaps_and_gives_the_same_bytes(cli, tables, kind):
    rewrite_row(tables / "q-table-o.csv", "x--------", "-,,,,1,,,,")
    for out in ("a", "b"):
        assert cli("export", kind, "--from", "q-table-o.csv", "--out", out).status == 0
    assert (tables / "a").read_bytes() == (tables / "b").read_bytes()


@pytest.mark.parametrize("kind", ["c", "xlsx", "html"])
def test_an_export_that_cannot_hold_a_board_refuses_before_reading_it(cli, tmp_path, kind):
    (tmp_path / "q-table-x.csv").write_text("State,A1,A2\n----------------,never read")
    args = ("export", kind, "--out", "t", "--board", "4x4", "--win", "3")
    assert cli(*args).refused("too large", "sqlite")


def test_a_dialect_is_refused_where_it_does_not_apply(cli, tables):
    assert cli("export", "json", "--out", "t", "--dialect", "excel").refused("--dialect")


def test_a_resaved_file_can_be_turned_back_into_the_tables_beside_it(cli, tables, table):
    cli("export", "csv", "--dialect", "excel", "--out", "mine.csv")
    assert cli("export", "csv", "--from", "mine.csv", "--out", ".").status == 0
    assert same(qttt.load(), table)


@pytest.mark.parametrize(
    "dialect, row",
    [("excel", "_x_oox_x_,o,1,1 7,win,2"), ("excel-semicolon", "_x_oox_x_;o;1;1 7;win;2")],
)
def test_moves_can_be_spelled_for_excel(cli, tables, dialect, row):
    header, *rows = cli("export", "moves", "--dialect", dialect, "--out", "-").out.splitlines()
    assert header.split(row[9])[:2] == ["State", "Turn"] and row in rows
    assert len(rows) == 4_520 and not any("-" in row for row in rows)
    assert cli("export", "moves", "--dialect", "numeric", "--out", "-").refused("excel")


def test_every_export_of_a_poor_table_plays_its_first_top_cell(tmp_path, poor):
    first = (1 + np.nanargmax(poor.to_frame().to_numpy(), axis=1)).tolist()
    moves, as_json, database = (qttt.export(poor, k, tmp_path / k)[0] for k in ONE_FILE[:3])
    assert [int(row["Move"]) for row in csv.DictReader(moves.read_text().splitlines())] == first
    assert [p["move"] for p in json.loads(as_json.read_text())["positions"].values()] == first
    with closing(sqlite3.connect(database)) as opened:
        assert [move for (move,) in opened.execute("SELECT move FROM positions")] == first
    assert qttt.moves(poor, STATES) == first


@pytest.mark.parametrize("log", ["t.db-wal", "t.db-journal"])
def test_a_database_with_a_log_beside_it_is_left_alone(cli, tables, log):
    for name in ("t.db", log):
        (tables / name).write_text("in use")
    before = contents(tables)
    assert cli(*FORCED).refused(log, status=1)
    assert contents(tables) == before


@pytest.mark.parametrize("mode", ["TRUNCATE", "PERSIST", "WAL"])
def test_a_spent_log_beside_a_closed_database_stops_nothing(cli, tables, mode):
    with closing(sqlite3.connect("t.db")) as database:
        database.executescript(f"PRAGMA journal_mode = {mode}; CREATE TABLE earlier (n)")
    (tables / "t.db-wal").touch()
    assert cli(*FORCED).status == cli("verify", "t.db").status == 0


def test_an_empty_log_beside_an_open_database_does(cli, tables):
    with closing(sqlite3.connect("t.db")) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE t (n); PRAGMA wal_checkpoint(TRUNCATE)"
        )
        assert (tables / "t.db-wal").stat().st_size == 0
        assert cli(*FORCED).refused("t.db-wal", status=1)


@pytest.mark.parametrize("kind", ["moves", "json", "sqlite", "xlsx", "html"])
@slow
def test_an_export_above_12_cells_solves_the_game_once(kind, tmp_path, monkeypatch):
    table, solved, real = qttt.generate(method="exact", board="2x7", win=2), [], solver.solve
    monkeypatch.setattr(solver, "solve", lambda graph: solved.append(graph) or real(graph))
    qttt.export(table, kind, tmp_path / "out")
    assert len(solved) == 1
