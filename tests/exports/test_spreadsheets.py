"""The workbook and the CSV dialects, in headless LibreOffice."""

import re
from zipfile import ZipFile

import openpyxl
import pytest

import qttt
from qttt.errors import listed
from tests import reference
from tests.helpers import rewrite_row, same, slow
from tests.reference import GAME, STATES, SWAP, Reference, legal, play

NO_BETTER = "No move is better."


def typed_in(source, path, marks, cols, opener="x"):
    """A copy with marks in the grid. Editing the XML leaves everything else just as we wrote it."""
    with ZipFile(source) as old, ZipFile(path, "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            for cell, mark in enumerate(marks if name.endswith("/sheet1.xml") else []):
                blank = f'(<c r="{"BCDEF"[cell % cols]}{5 + cell // cols}" s="\\d+")/>'
                typed = rf'\1 t="inlineStr"><is><t xml:space="preserve">{mark}</t></is></c>'
                text = text if mark == "-" else re.sub(blank, typed, text)
            if name.endswith("/sheet1.xml"):
                typed = rf'\1 t="inlineStr"><is><t>{opener}</t></is></c>'
                text = re.sub(r'(<c r="B3" s="\d+").*?</c>', typed, text)
            new.writestr(name, text)
    return path


def shown(path, rows=3, cols=3):
    """The look-up sheet's grid of values, its lines from position to better move, and replies."""
    book = openpyxl.load_workbook(path, data_only=True, read_only=True)
    sheet = list(book["Look up"].iter_rows(min_row=5, max_row=rows + 11, values_only=True))
    book.close()
    grid, replies = (
        [v for row in sheet[:rows] for v in row[n * (cols + 1) + 1 :][:cols]] for n in (1, 2)
    )
    return grid, [row[1] or "" for row in sheet[rows + 1 :]], replies


def expected(table, state, turn=None, game=GAME):
    answer = qttt.move(table, state, turn=turn)
    row, col = divmod(answer.move - 1, table.board.cols)
    grid = [answer.values.get(cell, mark.upper()) for cell, mark in enumerate(state, 1)]
    place, outcome = f"row {row + 1}, column {col + 1}", str(answer.outcomes[answer.move])
    ties = [cell for cell in answer.best if cell != answer.move]
    usual = (
        state
        if answer.turn == reference.turn(state) and state.count("o") <= state.count("x")
        else state.translate(SWAP)
    )
    results = {cell: game.outcome(usual, cell)[0] for cell in legal(state)}
    better = [
        cell for cell in results if results[cell] == max(results.values()) > results[answer.move]
    ]
    better = better and f"{listed(better, 'or')}: a {answer.outcomes[better[0]].result}"
    replies = list(state.upper())
    for cell in results:
        after = play(usual, cell)
        losing = [] if game.over(after) else [game.outcome(after, c)[0] < 0 for c in legal(after)]
        replies[cell - 1] = f"{sum(losing)} of {len(losing)}" if losing else "ends"
    lines = [f"{answer.turn.upper()} to move", answer.move, place, outcome]
    return grid, [*lines, listed(ties) if ties else "none", better or NO_BETTER], replies


@pytest.fixture(scope="module")
def workbook(tmp_path_factory, table):
    path = tmp_path_factory.mktemp("workbook") / "t.xlsx"
    qttt.export(table, "xlsx", path)
    return path


@slow
def test_the_sheets_hold_text_states_and_numbers_with_the_move_marked(workbook, table):
    book = openpyxl.load_workbook(workbook)
    assert book.sheetnames == ["Look up", "X", "O"] and book["Look up"]["A2"].data_type == "s"
    for side, rows in (("X", 2_423), ("O", 2_097)):
        sheet = book[side]
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", f"A1:O{rows + 1}")
        assert [r.type for area in sheet.conditional_formatting for r in area.rules] == [
            "colorScale"
        ]
        for state, *cells in list(sheet.iter_rows(min_row=2, max_col=10))[::50]:
            answer = qttt.move(table, state.value)
            assert [cell.value for cell in cells] == [
                answer.values.get(n, "-") for n in range(1, 10)
            ]
            assert [n for n, cell in enumerate(cells, 1) if cell.font.bold] == [answer.move]


def test_the_stored_results_are_right_before_any_recalculation(workbook, table):
    assert shown(workbook) == expected(table, "-" * 9)


def test_typed_in_boards_recalculate_to_the_tables_answers(libreoffice, workbook, table, tmp_path):
    boards = {state: state for state in [*STATES[::760], STATES[-1], "xo--x----"]}
    boards["x---o----"] = [" X ", "_", " ", ".", "O", "-", "-", "-", "-"]
    reasons = {
        "xxxoo----": "Finished: X has won",
        "oooxx-x--": "Finished: O has won",
        "xxxxooxoo": "Finished: X has won",
        "xoxxoooxx": "Finished: a draw",
        "xx-------": "Impossible",
        "o--------": "Impossible",
        "xxxooo---": "Impossible",
        "x?-------": "Type only",
        "*--------": "Type only",
    }
    boards |= {state: state for state in reasons}
    files = {
        s: typed_in(workbook, tmp_path / f"{n}.xlsx", boards[s], 3) for n, s in enumerate(boards)
    }
    out = libreoffice(tmp_path, list(files.values()), "xlsx")
    for state, path in files.items():
        if state in reasons:
            grid, (position, *answer), _ = shown(out / path.name)
            assert position.startswith(reasons[state]) and answer == [""] * 5
            assert not [value for value in grid if isinstance(value, int | float)]
        else:
            assert shown(out / path.name) == expected(table, state)
    assert same(qttt.load(out / "0.xlsx"), table) and qttt.explain(out / "0.xlsx", "-" * 9).settled


def test_a_workbook_of_another_board_knows_its_board_and_looks_moves_up(
    libreoffice, tmp_path, monkeypatch
):
    monkeypatch.setattr("qttt.exports.workbook.STREAM_FROM", 0)
    oblong = qttt.generate(board="2x4", win=3)
    qttt.export(oblong, "xlsx", tmp_path / "t.xlsx")
    assert same(qttt.load(tmp_path / "t.xlsx"), oblong)
    typed_in(tmp_path / "t.xlsx", tmp_path / "typed.xlsx", "-xx--o--", 4)
    resaved = libreoffice(tmp_path, ["typed.xlsx"], "xlsx") / "typed.xlsx"
    assert shown(resaved, 2, 4) == expected(oblong, "-xx--o--", game=Reference(2, 4, 3))
    assert same(qttt.load(resaved), oblong)


def test_the_workbook_explains_the_openings(workbook):
    _, lines, replies = shown(workbook)
    assert lines[4] == "2, 3, 4, 5, 6, 7, 8 and 9"
    assert replies == [f"{count} of 8" for count in (7, 4, 7, 4, 4, 4, 7, 4, 7)]
    column = [str(row[0]) for row in openpyxl.load_workbook(workbook)["Look up"].values]
    assert all(
        any(w in text for text in column) for w in ("Perfect", "negative, as each move costs 1")
    )


def test_o_may_open_and_a_poor_tables_better_moves_are_named(libreoffice, poor, tmp_path):
    (path,) = qttt.export(poor, "xlsx", tmp_path / "poor.xlsx")
    wrong = qttt.verify(poor).wrong_examples[0].state
    cases = [("oo-xx----", "o"), ("o--------", "x"), ("-" * 9, "o")]
    cases.append((wrong.translate(SWAP), reference.turn(wrong).translate(SWAP)))
    states = [*(state for state, _ in cases), "oooxx----", "x--------"]
    files = [typed_in(path, tmp_path / f"{n}.xlsx", s, 3, " O") for n, s in enumerate(states)]
    out = libreoffice(tmp_path, files, "xlsx")
    *found, finished, impossible = (shown(out / file.name) for file in files)
    assert found == [expected(poor, *case) for case in cases] and found[-1][1][-1] != NO_BETTER
    assert finished[1][0] == "Finished: O has won." and "unless X opened" in impossible[1][0]
    labels = [row[0] for row in openpyxl.load_workbook(path)["Look up"].values]
    assert "Table plays" in labels and "Best move" not in labels


def test_the_look_up_follows_an_edit_and_claims_only_what_is_still_true(
    libreoffice, workbook, tmp_path
):
    edits = {
        "raised": {"C2": 5},
        "lowered": {"C2": -5, "D2": None},
        "exported move lowered": {"B2": -5, "J2": -5},
        "all but one tie": {f"{column}2": -5 for column in "CDEFGHI"},
    }
    book = openpyxl.load_workbook(workbook)
    for name, values in edits.items():
        for column in "BCDEFGHIJ":
            book["X"][f"{column}2"] = values.get(f"{column}2", -0.730221)
        book.save(tmp_path / f"{name}.xlsx")
    out = libreoffice(tmp_path, [f"{name}.xlsx" for name in edits], "xlsx")
    unknown = "Not known, as an edit has changed the move."
    assert [shown(out / f"{name}.xlsx")[1][1:] for name in edits] == [
        [2, "row 1, column 2", unknown, "none", unknown],
        [1, "row 1, column 1", "draw", "4, 5, 6, 7, 8 and 9", NO_BETTER],
        [2, "row 1, column 2", unknown, "3, 4, 5, 6, 7 and 8", unknown],
        [1, "row 1, column 1", "draw", "9", NO_BETTER],
    ]
    raised = qttt.load(out / "raised.xlsx")
    assert qttt.move(raised, "-" * 9).move == 2 and raised.info == {}
    (verdict,) = [row[0] for row in book["Look up"].values if "Perfect" in str(row[0])]
    assert verdict.startswith("As exported, before any edit")


def test_a_cut_off_workbook_is_refused(cli, workbook, tmp_path):
    (tmp_path / "t.xlsx").write_bytes(workbook.read_bytes()[:50_000])
    assert cli("verify", "t.xlsx").refused("t.xlsx", "damaged")


@pytest.mark.parametrize(
    "locale, separator, right, wrong",
    [
        ("en-US", ",", ["plain", "spaced", "numeric", "excel"], []),
        ("de-DE", ";", ["excel-semicolon"], []),
        ("de-DE", ",", [], ["excel"]),
    ],
)
def test_dialects_open_as_numbers_in_their_locale(
    libreoffice, tmp_path, table, locale, separator, right, wrong
):
    for dialect in right + wrong:
        qttt.save(table, tmp_path / dialect, dialect=dialect)[0].rename(tmp_path / f"{dialect}.csv")
    files = [f"{dialect}.csv" for dialect in right + wrong]
    out = libreoffice(
        tmp_path, files, "xlsx", locale=locale, options=[f"--infilter=CSV:{ord(separator)},34,76"]
    )
    states = table.to_frame("x").index.tolist()
    values = table.to_frame("x").stack().dropna().tolist()
    for dialect in right + wrong:
        rows = list(openpyxl.load_workbook(out / f"{dialect}.xlsx").active.values)[1:]
        found = [value for row in rows for value in row[1:] if value not in ("-", -99)]
        assert (found == values) == (dialect in right)
        assert [re.sub("[-_]", "-", row[0].replace(" ", "")) for row in rows] == states
        assert qttt.load(out / f"{dialect}.xlsx").to_frame().equals(table.to_frame("x"))


@slow
def test_a_quicker_win_is_named_and_close_values_are_told_apart(tables):
    rewrite_row(tables / "q-table-x.csv", "xo--xo---", "-,-,1,1,-,-,5.0001,1,5")
    book = openpyxl.load_workbook(qttt.export(tables, "xlsx", tables / "w.xlsx")[0])
    better = {row[0]: row[-2] for row in book["X"].values}
    assert better["xo__xo___"] == "9: a quicker win in 1" and better["xx_oo____"] == NO_BETTER
    assert book["Look up"]["F5"].number_format == "0.0000"
