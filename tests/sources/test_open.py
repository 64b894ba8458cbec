"""Which board a source is for, and look-ups on boards too big to enumerate."""

import json
import shutil

import pytest

import qttt
from qttt.files.dialects import DIALECTS
from qttt.table.qtable import rows_of
from tests.helpers import DATA, same, slow

BIG = {"board": "2x7", "win": 2}  # over 12 cells like 4x4, and yet a small table


@pytest.fixture(scope="module")
def big():
    return qttt.generate(method="exact", **BIG)


def forbid(monkeypatch, *targets):
    for target in targets:
        monkeypatch.setattr(target, lambda *a, t=target, **k: pytest.fail(f"{t} was called"))


@slow
def test_every_command_works_on_3x4(cli, tmp_path, table_3x4):
    qttt.save(table_3x4, tmp_path)
    assert "79,563 positions" in cli("verify").out
    answer = json.loads(cli("move", "----/----/----", "--json").out)
    assert (max(answer["values"].values()), answer["outcome"], answer["moves_left"]) == (
        6.130682,
        "win",
        4,
    )
    assert " 12" in cli("play", stdin="1\n").out
    assert json.loads(cli("match", ".", "perfect", "--json").out)["x"]["wins"] == 500
    assert cli("move", "x--------").refused("9 cells", "3x4")


def test_without_an_info_file_the_board_is_3x3_or_as_told(cli, tmp_path):
    cli("generate", "--board", "2x4", "--win", "3")
    (tmp_path / "q-table-info.json").unlink()
    assert cli("verify").refused("8 cells", "--board")
    assert cli("verify", "--board", "2x4", "--win", "3").status == 0


def test_a_renamed_file_takes_the_board_beside_it_only_if_it_fits(cli, tmp_path):
    cli("generate", "--board", "2x4", "--win", "3")
    shutil.copy(tmp_path / "q-table-x.csv", tmp_path / "renamed.csv")
    shutil.copy(DATA / "q-table-x.csv", tmp_path / "stranger.csv")
    assert [qttt.load(name).board.size for name in ("renamed.csv", "stranger.csv")] == [
        "2x4",
        "3x3",
    ]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_big_table_is_sought_and_neither_read_nor_enumerated(tmp_path, monkeypatch, big, dialect):
    qttt.save(big, tmp_path, dialect=dialect)
    frame = big.to_frame()
    forbid(
        monkeypatch,
        "qttt.files.tables.TableFiles.read_rows",
        "qttt.judge.solver.build_graph",
    )
    source = qttt.open_source(tmp_path)
    ends = [big.to_frame(side).index[end] for side in "xo" for end in (0, -1)]
    for state in [*frame.index[::97], *ends]:
        answer = qttt.move(source, state)
        assert list(answer.values.values()) == frame.loc[state].dropna().tolist()
        assert answer.move == min(answer.best)


@pytest.mark.parametrize("resave", [lambda rows: rows[::-1], lambda rows: [r + "\r" for r in rows]])
def test_a_resaved_big_table_falls_back_to_a_full_read(tmp_path, big, resave):
    for path in qttt.save(big, tmp_path)[:2]:
        header, *rows = path.read_text().splitlines()
        path.write_bytes("\n".join([header, *resave(rows), ""]).encode())
    source = qttt.open_source(tmp_path)
    for state in big.to_frame().index[::997]:
        assert qttt.move(source, state) == qttt.move(big, state)
    assert same(source.tabulate(), big)


def test_on_a_big_board_an_outcome_is_given_only_where_the_value_tells_it(big):
    assert qttt.move(big, "-" * 14).outcomes[1] == ("win", 2)
    assert qttt.move(qttt.generate(5, **BIG), "-" * 14).outcome is None


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize("row", [1, 500, -1])
def test_a_look_up_does_not_pass_over_an_appended_row(tmp_path, big, row, recorded):
    path, _, info = qttt.save(big, tmp_path)
    line = path.read_text().splitlines()[row]
    with path.open("a") as file:
        file.write(line.replace("0,", "1,") + "\n")
    if not recorded:  # as version 1.0.0 wrote it
        info.write_text(json.dumps(json.loads(info.read_text()) | {"sizes": None}))
    with pytest.raises(qttt.InputError, match="duplicate"):
        qttt.move(tmp_path, line[:14])


def test_a_row_put_in_the_middle_shows_in_the_size(tmp_path, big):
    path = qttt.save(big, tmp_path)[0]
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join([*lines[:900], lines[1].replace("0,", "1,"), *lines[900:]]))
    with pytest.raises(qttt.InputError, match="duplicate"):
        qttt.move(tmp_path, "-" * 14)


@pytest.mark.parametrize(
    "method, tells", [("tuned", True), (None, True), ("classic", False), ("new", False)]
)
def test_values_tell_outcomes_only_for_a_method_that_says_so(tmp_path, big, method, tells):
    rows = rows_of(big)
    qttt.save(qttt.QTable(big.board, rows.keys, rows.values, {"method": method}), tmp_path)
    assert qttt.move(tmp_path, "-" * 14).outcome == ("win" if tells else None)


@pytest.mark.parametrize(
    "made, claimed",
    [
        (("3x3", 3), ("3x3", 2)),
        (("3x3", 2), ("3x3", 3)),
        (("2x4", 3), ("2x4", 4)),
        (("2x4", 2), ("2x4", 4)),
        (("2x4", 3), ("4x2", 3)),
        (("2x4", 3), ("3x3", 3)),
        (("2x7", 2), ("2x7", 3)),
        (("1x13", 3), ("1x13", 2)),
    ],
    ids=str,
)
@pytest.mark.parametrize("has_digests", [True, False])
def test_an_info_file_of_another_game_is_refused(cli, tmp_path, made, claimed, has_digests):
    path = qttt.save(qttt.generate(method="exact", board=made[0], win=made[1]))[2]
    info = json.loads(path.read_text()) | {"board": claimed[0], "win": claimed[1]}
    path.write_text(json.dumps(info if has_digests else info | {"sha256": None}))
    rows, cols = map(int, claimed[0].split("x"))
    assert cli("move", "-" * rows * cols).refused("q-table-", "--win")


def test_a_partial_table_fits_its_info_file(tables):
    for path in tables.glob("*.csv"):
        header, *rows = path.read_text().splitlines(keepends=True)
        path.write_text("".join([header, *(row for row in rows if row.count("_") > 6)]))
    assert len(qttt.load(tables)) == 82


@pytest.mark.parametrize("options", [{}, BIG], ids=str)
def test_of_a_resaved_table_nothing_is_claimed_but_its_board(tmp_path, options):
    table = qttt.generate(500, **options)
    path = qttt.save(table, tmp_path)[1]
    assert qttt.load(tmp_path).info["episodes"] == 500
    path.write_bytes(path.read_bytes().replace(b"0.000000", b"00.00000", 1))
    assert same(loaded := qttt.load(tmp_path), table) and loaded.info == {}
    assert "Learned by" not in qttt.export(tmp_path, "html", tmp_path / "p")[0].read_text()


def test_a_foreign_table_under_our_name_is_read_as_foreign(tables, table):
    wins = table.to_frame("x").stack().dropna()
    rows = (f"{state},{int(name[1]) - 1},{value}\n" for (state, name), value in wins.items())
    (tables / "q-table-x.csv").write_text("".join(["state,move,q\n", *rows]))
    assert qttt.verify(tables / "q-table-x.csv").perfect
