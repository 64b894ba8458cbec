"""The code on the recipes page, run over every position with either side opening."""

import random
import re
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

import qttt
from qttt.game.levels import LEVELS
from tests.helpers import DATA, ROOT, output_of, program, slow
from tests.reference import CASES, GAME, STATES, legal, play

SECTIONS = (ROOT / "docs" / "recipes.md").read_text().split("\n## ")[1:]
RECIPES = {s.partition("\n")[0]: re.findall(r"```\w+\n(.*?)```", s, re.DOTALL) for s in SECTIONS}
SHARES = {name: level.random_share for name, level in LEVELS.items()}
# Every second state and every third turn is in upper case.
TYPED = [
    (
        state.replace("-", "_") if n % 2 else state.replace("-", "_").upper(),
        turn if n % 3 else turn.upper(),
    )
    for n, (state, turn, _) in enumerate(CASES)
]
# A won game, a full board, the wrong side to move, and a turn that is no side.
NO_MOVE = [("xxxoo____", "o"), ("xoxxoooxx", "o"), ("x________", "x"), ("xx_oo____", "z")]
LINES = "".join(f"{state} {turn}\n" for state, turn in TYPED)
ANSWER_ALL = ".match(/.+/g).map((line) => bestMove(...line.split(' '))).join(' ')"
PRINT_ALL = f'console.log(fs.readFileSync(0, "utf8"){ANSWER_ALL});'


# Each of these builds a recipe, and returns a command and the input that asks it these cases.


def as_lines(cases):
    return "".join(f"{state} {turn}\n" for state, turn in cases)


def python(blocks, folder, cases):
    driver = "import sys\nfor line in sys.stdin: print(best_move(*line.split()))"
    return [sys.executable, "-c", blocks[0] + driver], as_lines(cases)


def javascript(blocks, folder, cases):
    qttt.export(folder, "json", folder / "qttt.json")
    (folder / "recipe.mjs").write_text(
        f'import fs from "node:fs";{blocks[0]}{blocks[1]}{PRINT_ALL}'
    )
    return [program("node"), "recipe.mjs"], as_lines(cases)


def javascript_over_csv(blocks, folder, cases):
    (folder / "recipe.cjs").write_text(blocks[0] + PRINT_ALL)
    return [program("node"), "recipe.cjs"], as_lines(cases)


def javascript_module_over_csv(blocks, folder, cases):
    (folder / "recipe.mjs").write_text(blocks[0] + PRINT_ALL)
    return [program("node"), "recipe.mjs"], as_lines(cases)


def c_sharp(blocks, folder, cases):
    (folder / "Main.cs").write_text(
        blocks[0] + "class Program { static void Main() {"
        'System.Threading.Thread.CurrentThread.CurrentCulture = new CultureInfo("fr-FR");'
        'if (double.TryParse("0.5", out double _)) throw new Exception("this is not French");'
        "Func<string, string> read = System.IO.File.ReadAllText;"
        'var t = new QTable(read("q-table-x.csv"), read("q-table-o.csv"));'
        "for (string line; (line = Console.ReadLine()) != null; )"
        "Console.WriteLine(t.BestMove(line.Substring(0, 9), line[10])); } }"
    )
    output_of([program("mcs"), "Main.cs"], folder)
    return [program("mono"), "Main.exe"], as_lines(cases)


def awk(blocks, folder, cases):
    program("awk")
    driver = 'while read -r state turn; do best_move "$state" "$turn"; done'
    return [program("sh"), "-c", blocks[0] + driver], as_lines(cases)


def sql(blocks, folder, cases):
    setup, query = blocks
    queries = (query.replace(":state", repr(s)).replace(":turn", repr(t)) for s, t in cases)
    return [program("sqlite3")], setup + "".join(queries)


def java(blocks, folder, cases):
    (folder / "Main.java").write_text(
        blocks[0] + "class Main { public static void main(String[] a) throws Exception {"
        "QTable t = new QTable(); Scanner in = new Scanner(System.in);"
        "while (in.hasNext()) System.out.println(t.bestMove(in.next(), in.next().charAt(0))); } }"
    )
    output_of([program("javac"), "Main.java"], folder)
    return [program("java"), "-cp", ".", "Main"], as_lines(cases)


def c(blocks, folder, cases):
    qttt.export(folder, "c", folder / "qttt.h")
    (folder / "main.c").write_text(blocks[0])
    output_of([program("cc"), "-std=c99", "main.c", "-o", "main"], folder)
    return [folder / "main"], as_lines(cases)


RUNNERS = {
    "Python, csv": python,
    "pandas": python,
    "JavaScript": javascript,
    "JavaScript, CSV": javascript_over_csv,
    "awk": awk,
    "SQL": sql,
    "Java": java,
    "C#": c_sharp,
    "C": c,
}
SLOW = ("pandas", "awk", "SQL", "Java", "C#")


def cells_of_recipe(name, folder):
    command, text = RUNNERS[name](RECIPES[name], folder, TYPED)
    return output_of(command, folder, text)


def wrong_among(cells):
    answers = zip(CASES, cells.split(), strict=True)
    return [case for case, cell in answers if int(cell) not in GAME.best(case[2])]


@pytest.fixture
def on_top_of_csv(monkeypatch):
    """Runs a recipe after the first one, and gives the names that they define."""
    monkeypatch.chdir(DATA)

    def run(name):
        exec(RECIPES["Python, csv"][0] + RECIPES[name][0], names := {})
        return names

    return run


def test_no_recipe_is_left_out():
    assert set(RECIPES) == {
        *RUNNERS,
        "From a board of numbers",
        "A whole game",
        "Spreadsheet formula",
        "Several tables in C",
        "Three levels",
        "PettingZoo",
        "OpenSpiel",
    }


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[slow] * (name in SLOW)) for name in RUNNERS]
)
def test_the_recipe_plays_a_best_move_in_every_case(tables, name):
    assert not wrong_among(cells_of_recipe(name, tables))


@slow
@pytest.mark.parametrize("name", RUNNERS)
@pytest.mark.parametrize("case", NO_MOVE, ids="-".join)
def test_the_recipe_fails_clearly_where_there_is_no_move(tables, name, case):
    command, text = RUNNERS[name](RECIPES[name], tables, [case])
    done = subprocess.run(command, cwd=tables, input=text, capture_output=True, text=True)
    if name in ("SQL", "C"):
        assert done.stdout == {"SQL": "", "C": "0\n"}[name] and not done.stderr
    else:
        assert done.returncode and not done.stdout
        assert f"no move for {case[1]} in {case[0]}: it is finished" in done.stderr


def test_the_javascript_recipe_for_csvs_runs_as_a_module_too(tables):
    command, text = javascript_module_over_csv(RECIPES["JavaScript, CSV"], tables, TYPED)
    assert not wrong_among(output_of(command, tables, text))


@pytest.mark.parametrize("o", [2, -1])
def test_a_board_of_numbers_becomes_a_state(o):
    exec(RECIPES["From a board of numbers"][0], names := {"board": [1, 0, 0, 0, o, 0, 0, 0, 1]})
    assert names["state"] == "x___o___x"


def test_the_whole_game_passes_over_bad_cells_and_never_loses():
    code = RECIPES["Python, csv"][0] + RECIPES["A whole game"][0]
    results = {"1 1 0 x 2 3 4 5 6 7 8 9": "O wins.", "5 2 4 3 9 7 6 8": "A draw."}
    for typed, result in results.items():
        screen = output_of([sys.executable, "-c", code], DATA, typed.replace(" ", "\n") + "\n")
        assert screen.splitlines()[-1] == result


def test_the_spreadsheet_formula_plays_a_best_move_in_every_case(libreoffice, tables):
    blocks, folder = RECIPES["Spreadsheet formula"], tables
    qttt.export(folder, "csv", folder / "both.csv")
    book = openpyxl.load_workbook(libreoffice(folder, ["both.csv"], "xlsx") / "both.xlsx")
    for row, (state, turn) in enumerate(TYPED + NO_MOVE, 1):
        formulas = (re.sub(r"([LMN])1", rf"\g<1>{row}", code.strip()) for code in blocks)
        for column, text in zip("LMNO", [state, turn, *formulas], strict=True):
            book.active[f"{column}{row}"] = text
    book.save(folder / "typed.xlsx")
    result = libreoffice(folder, ["typed.xlsx"], "csv") / "typed.csv"
    cells = [row.split(",")[14] for row in result.read_text().splitlines()]
    assert not wrong_among(" ".join(cells[: len(TYPED)]))
    assert cells[len(TYPED) :] == ["#N/A"] * len(NO_MOVE)


def first_attempts(path):
    """Yield the cells that the most obvious look-up in each language plays, row by row."""
    columns = pd.read_csv(path, index_col=0).idxmax(axis=1)
    yield [int(name[1:]) for name in columns]
    yield 1 + np.genfromtxt(path, delimiter=",", skip_header=1)[:, 1:].argmax(axis=1)
    in_javascript = """const [, ...lines] = fs.readFileSync(0, "utf8").trim().split("\\n");
        for (const row of lines.map((line) => line.split(",").slice(1).map(parseFloat)))
            console.log(row.indexOf(Math.max(...row)) + 1);"""
    in_awk = "NR > 1 { b = 2; for (i = 3; i <= NF; i++) if ($i + 0 > $b + 0) b = i; print b - 1 }"
    for command in ([program("node"), "-e", in_javascript], [program("awk"), "-F,", in_awk]):
        yield output_of(command, path.parent, path.read_text()).split()
    values = [f"CAST(A{cell} AS REAL)" for cell in range(1, 10)]
    cases = " ".join(f"WHEN {value} THEN {cell}" for cell, value in enumerate(values, 1))
    in_sql = (
        f".import --csv {path.name} q\nSELECT CASE max({', '.join(values)}) {cases} END FROM q;"
    )
    yield output_of([program("sqlite3")], path.parent, in_sql).split()


def test_a_programmers_first_attempt_plays_a_best_move_in_every_row(table, tmp_path):
    (path,) = qttt.export(table, "csv", tmp_path / "both.csv")
    for cells in first_attempts(path):
        assert all(int(cell) in GAME.best(s) for s, cell in zip(STATES, cells, strict=True))


def results_of_the_readmes_formula(libreoffice, folder, locale):
    """Open both tables as a spreadsheet of that locale does, and fill the formula down."""
    (formula,) = re.findall(r"`(=IF.*?)`", (ROOT / "README.md").read_text())
    names = [f"q-table-{side}" for side in "xo"]
    as_the_dialog_offers = ["--infilter=CSV:44/59,34,76"]  # commas and semicolons both separate
    semicolons_only = ["--infilter=CSV:59,34,76"]
    is_semicolon = ";" in (folder / "q-table-x.csv").read_text()
    options = semicolons_only if is_semicolon else as_the_dialog_offers
    files = [f"{name}.csv" for name in names]
    opened = libreoffice(folder, files, "xlsx", locale=locale, options=options)
    for name in names:
        book = openpyxl.load_workbook(opened / f"{name}.xlsx")
        for row in range(2, book.active.max_row + 1):
            book.active[f"K{row}"] = formula.replace("2", str(row))
        book.save(folder / f"{name}.xlsx")
    saved = libreoffice(folder, [f"{name}.xlsx" for name in names], "xlsx", locale=locale)
    sheets = [openpyxl.load_workbook(saved / f"{n}.xlsx", data_only=True).active for n in names]
    rows = [row for sheet in sheets for row in sheet.iter_rows(min_row=2, values_only=True)]
    return {row[0].replace("_", "-"): row[10] for row in rows}


@pytest.mark.parametrize("locale", ["en-US", "de-DE", "fr-FR"])
@pytest.mark.parametrize("dialect", ["excel", "excel-semicolon"])
def test_the_readmes_formula_is_right_or_an_error(libreoffice, table, tmp_path, dialect, locale):
    qttt.save(table, tmp_path, dialect=dialect)
    results = results_of_the_readmes_formula(libreoffice, tmp_path, locale)
    answered = {state: cell for state, cell in results.items() if cell != "#N/A"}
    assert sorted(results) == STATES
    assert all(cell in GAME.best(state) for state, cell in answered.items())
    if (dialect == "excel") == (locale == "en-US"):
        assert answered == results


def as_where_dots_group_thousands(path):
    """The CSV as a German Excel imports it: -99.000000 is -99000000, and -0.181000 is text."""
    book = openpyxl.Workbook()
    for line in path.read_text().splitlines():
        book.active.append(
            [
                int(field.replace(".", ""))
                if re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3}\d*)", field)
                else field
                for field in line.split(",")
            ]
        )
    return book


def recalculated(libreoffice, book, folder):
    book.save(folder / "filled.xlsx")
    result = libreoffice(folder, ["filled.xlsx"], "csv") / "filled.csv"
    return [line.split(",") for line in result.read_text().splitlines()[1:]]


def test_where_dots_group_thousands_a_move_is_right_or_an_error(libreoffice, table, tmp_path):
    book = as_where_dots_group_thousands(qttt.export(table, "csv", tmp_path / "both.csv")[0])
    (readme,) = re.findall(r"`(=IF.*?)`", (ROOT / "README.md").read_text())
    for row in range(2, len(STATES) + 2):
        book.active[f"K{row}"] = readme.replace("2", str(row))
        book.active[f"N{row}"] = row - 1
        book.active[f"O{row}"] = RECIPES["Spreadsheet formula"][1].strip().replace("N1", f"N{row}")
        book.active[f"P{row}"] = f"=MATCH(MAX(B{row}:J{row}),B{row}:J{row},0)"
    rows = recalculated(libreoffice, book, tmp_path)

    def verdicts(column):
        cells = [(row[0].replace("_", "-"), row[column]) for row in rows]
        return {int(cell) in GAME.best(state) for state, cell in cells if cell != "#N/A"}

    assert verdicts(10) == verdicts(14) == {True}
    assert verdicts(15) == {True, False}  # with no guard


@pytest.mark.parametrize("settings", [{}, {"alpha": 1, "gamma": 1}])
def test_there_the_formula_for_a_trace_is_an_error(libreoffice, tmp_path, settings):
    qttt.generate(300, method="stepwise", trace=tmp_path / "trace.csv", **settings)
    (formula,) = re.findall(r"```excel\n(.*)", (ROOT / "docs" / "rule.md").read_text())
    book = as_where_dots_group_thousands(tmp_path / "trace.csv")
    for row in range(2, book.active.max_row + 1):
        book.active[f"L{row}"] = re.sub(r"(?<=[A-Z])2", str(row), formula)
    assert {row[11] for row in recalculated(libreoffice, book, tmp_path)} == {"#N/A"}


def test_two_tables_in_one_c_program_each_play_their_own_moves(tmp_path, table, poor):
    wrapper, declaration = RECIPES["Several tables in C"]
    qttt.export(table, "c", tmp_path / "qttt.h")
    qttt.export(poor, "c", tmp_path / "easy.h")
    (tmp_path / "easy.c").write_text(wrapper)
    both = '"%d %d ", qttt_move_for(state, turn), easy_move(state, turn)'
    main = RECIPES["C"][0].replace(r'"%d\n", qttt_move_for(state, turn)', both)
    (tmp_path / "main.c").write_text(declaration + main)
    output_of([program("cc"), "-Wall", "-Werror", "main.c", "easy.c", "-o", "main"], tmp_path)
    cells = output_of([tmp_path / "main"], tmp_path, LINES).split()
    assert cells[::2] == moves_of_qttt(table).split() != cells[1::2] == moves_of_qttt(poor).split()


def moves_of_qttt(folder):
    states, turns, _ = zip(*CASES, strict=True)
    return " ".join(map(str, qttt.moves(folder, states, turn=list(turns))))


@pytest.mark.parametrize("name", ["JavaScript", "C"])
def test_a_recipe_over_an_export_plays_the_move_of_qttt_move(tables, name):
    assert cells_of_recipe(name, tables).split() == moves_of_qttt(tables).split()


def test_so_does_a_page_with_no_server(browser, tables):
    _, function, tag = RECIPES["JavaScript"]
    (path,) = qttt.export(tables, "json", tables / "qttt.json")
    (tables / "qttt.js").write_text(f"const table ={path.read_text()}")
    driver = f"document.body.innerHTML = `<p>${{{LINES!r}{ANSWER_ALL}}}</p>`;"
    (tables / "index.html").write_text(f"<body>{tag}<script>{function}{driver}</script>")
    browser.get((tables / "index.html").as_uri())
    assert browser.find_element("css selector", "p").text.split() == moves_of_qttt(tables).split()


def test_the_levels_are_those_of_play_and_err_in_that_order(on_top_of_csv):
    names = on_top_of_csv("Three levels")
    random.seed(0)
    easy, medium, best = (
        len(wrong_among(" ".join(str(names["move_at"](level, s, t)) for s, t in TYPED)))
        for level in LEVELS
    )
    assert names["RANDOM_SHARE"] == SHARES and easy > 2 * medium > best == 0
    assert {names["move_at"]("best", "_" * 9, "x") for _ in range(50)} == {1, 3, 7, 9}


def levels_in_javascript(folder):
    seeded = "let seed = 1; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"
    driver = """const cases = fs.readFileSync(0, "utf8").match(/.+/g).map((l) => l.split(" "));
        for (const level in RANDOM_SHARE) console.log(...cases.map((c) => moveAt(level, ...c)));"""
    code = [*RECIPES["JavaScript, CSV"], RECIPES["Three levels"][1], seeded, driver]
    (folder / "levels.cjs").write_text("".join(code))
    return output_of([program("node"), "levels.cjs"], folder, LINES).splitlines()


def levels_in_c(folder):
    qttt.export(folder, "c", folder / "qttt.h")
    driver = r"""#include <stdio.h>
        int main(void) { char s[10], t; while (scanf("%9s %c", s, &t) == 2)
        printf("%d %d %d\n", move_at(EASY, s, t), move_at(MEDIUM, s, t), move_at(BEST, s, t)); }"""
    (folder / "levels.c").write_text(RECIPES["Three levels"][2] + driver)
    output_of([program("cc"), "-std=c99", "-Wall", "-Werror", "levels.c", "-o", "levels"], folder)
    cells = output_of([folder / "levels"], folder, LINES).split()
    return [" ".join(cells[level::3]) for level in range(3)]


@pytest.mark.parametrize("run", [levels_in_javascript, levels_in_c])
def test_the_levels_in_other_languages_err_as_often_as_they_should(tables, run):
    at_random = sum(1 - len(GAME.best(state)) / len(legal(state)) for *_, state in CASES)
    by_level = run(tables)
    usual = cells_of_recipe("C" if run is levels_in_c else "JavaScript, CSV", tables)
    assert by_level[-1].split() != usual.split()  # as the best level varies
    for share, cells in zip(SHARES.values(), by_level, strict=True):
        assert len(wrong_among(cells)) == pytest.approx(share * at_random, rel=0.1)
        assert all(int(c) in legal(case[0]) for c, case in zip(cells.split(), CASES, strict=True))


def games_to(state):
    """Cells, from 0, that lead to a state in play."""
    xs, os = ([at for at, mark in enumerate(state) if mark == side] for side in "xo")
    return [(os if n % 2 else xs)[n // 2] for n in range(len(xs) + len(os))]


@slow
def test_the_pettingzoo_adapter_plays_a_best_move_in_every_position(on_top_of_csv):
    game = pytest.importorskip("pettingzoo").make("aec", "classic/tictactoe-v3")
    action_for = on_top_of_csv("PettingZoo")["action_for"]
    for state in STATES:
        game.reset()
        for action in games_to(state):
            game.step(action)
        game.step(action := action_for(game.last()[0]))
        assert action + 1 in GAME.best(state)
        assert (max(game.rewards.values()) == 1) == GAME.won(play(state, action + 1))


@slow
def test_the_openspiel_adapter_plays_a_best_move_in_every_position(on_top_of_csv):
    game = pytest.importorskip("pyspiel").load_game("tic_tac_toe")
    action_for = on_top_of_csv("OpenSpiel")["action_for"]
    for state in STATES:
        position = game.new_initial_state()
        for action in games_to(state):
            position.apply_action(action)
        assert [action + 1 for action in position.legal_actions()] == legal(state)
        assert action_for(position) + 1 in GAME.best(state)
