"""The code on the recipes page, run over every position with either side opening."""

import random
import re
import shutil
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
TYPED = [(state.replace("-", "_"), turn) for state, turn, _ in CASES]
LINES = "".join(f"{state} {turn}\n" for state, turn in TYPED)
ANSWER_ALL = ".match(/.+/g).map((line) => bestMove(...line.split(' '))).join(' ')"
PRINT_ALL = f'console.log(fs.readFileSync(0, "utf8"){ANSWER_ALL});'


def python(blocks, folder):
    driver = "import sys\nfor line in sys.stdin: print(best_move(*line.split()))"
    yield output_of([sys.executable, "-c", blocks[0] + driver], folder, LINES)


def javascript(blocks, folder):
    qttt.export(folder, "json", folder / "qttt.json")
    (folder / "recipe.mjs").write_text(
        f'import fs from "node:fs";{blocks[0]}{blocks[1]}{PRINT_ALL}'
    )
    yield output_of([program("node"), "recipe.mjs"], folder, LINES)


def javascript_over_csv(blocks, folder):
    (folder / "recipe.cjs").write_text(blocks[0] + PRINT_ALL)
    yield output_of([program("node"), "recipe.cjs"], folder, LINES)


def awk(blocks, folder):
    program("awk")
    driver = 'while read -r state turn; do best_move "$state" "$turn"; done'
    yield output_of([program("sh"), "-c", blocks[0] + driver], folder, LINES)


def sql(blocks, folder):
    setup, query = blocks
    queries = (query.replace(":state", repr(s)).replace(":turn", repr(t)) for s, t in TYPED)
    yield output_of([program("sqlite3")], folder, setup + "".join(queries))


def java(blocks, folder):
    (folder / "Main.java").write_text(
        blocks[0] + "class Main { public static void main(String[] a) throws Exception {"
        "QTable t = new QTable(); Scanner in = new Scanner(System.in);"
        "while (in.hasNext()) System.out.println(t.bestMove(in.next(), in.next().charAt(0))); } }"
    )
    output_of([program("javac"), "Main.java"], folder)
    yield output_of([program("java"), "-cp", ".", "Main"], folder, LINES)


def c(blocks, folder):
    qttt.export(folder, "c", folder / "qttt.h")
    (folder / "main.c").write_text(blocks[0])
    output_of([program("cc"), "-std=c99", "main.c", "-o", "main"], folder)
    yield output_of([folder / "main"], folder, LINES)


RUNNERS = {
    "Python, csv": python,
    "pandas": python,
    "JavaScript": javascript,
    "JavaScript, CSV": javascript_over_csv,
    "awk": awk,
    "SQL": sql,
    "Java": java,
    "C": c,
}
SLOW = ("pandas", "awk", "SQL", "Java")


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
        "Spreadsheet formula",
        "Three levels",
        "PettingZoo",
        "OpenSpiel",
    }


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[slow] * (name in SLOW)) for name in RUNNERS]
)
def test_the_recipe_plays_a_best_move_in_every_case(tmp_path, name):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    outputs = list(RUNNERS[name](RECIPES[name], tmp_path))
    assert outputs and not any(map(wrong_among, outputs))


def test_the_spreadsheet_formula_plays_a_best_move_in_every_case(libreoffice, tables):
    blocks, folder = RECIPES["Spreadsheet formula"], tables
    qttt.export(folder, "csv", folder / "both.csv")
    book = openpyxl.load_workbook(libreoffice(folder, ["both.csv"], "xlsx") / "both.xlsx")
    for row, (state, turn, _) in enumerate(CASES, 1):
        formulas = (re.sub(r"([LMN])1", rf"\g<1>{row}", code.strip()) for code in blocks)
        for column, text in zip("LMNO", [state.replace("-", "_"), turn, *formulas], strict=True):
            book.active[f"{column}{row}"] = text
    book.save(folder / "typed.xlsx")
    result = libreoffice(folder, ["typed.xlsx"], "csv") / "typed.csv"
    assert not wrong_among(" ".join(row.split(",")[14] for row in result.read_text().splitlines()))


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


def test_the_readmes_formula_is_right_in_every_row(libreoffice, tables):
    (formula,) = re.findall(r"`(=MATCH.*?)`", (ROOT / "README.md").read_text())
    names = [f"q-table-{side}" for side in "xo"]
    opened = libreoffice(tables, [f"{name}.csv" for name in names], "xlsx")
    for name in names:
        book = openpyxl.load_workbook(opened / f"{name}.xlsx")
        for row in range(2, book.active.max_row + 1):
            book.active[f"K{row}"] = formula.replace("2", str(row))
        book.save(tables / f"{name}.xlsx")
    saved = libreoffice(tables, [f"{name}.xlsx" for name in names], "csv")
    rows = pd.concat(pd.read_csv(saved / f"{name}.csv", index_col=0) for name in names)
    cells = {state.replace("_", "-"): cell for state, cell in rows.iloc[:, -1].items()}
    assert sorted(cells) == STATES and all(cells[state] in GAME.best(state) for state in STATES)


def moves_of_qttt(folder):
    states, turns, _ = zip(*CASES, strict=True)
    return " ".join(map(str, qttt.moves(folder, states, turn=list(turns))))


@pytest.mark.parametrize("name", ["JavaScript", "C"])
def test_a_recipe_over_an_export_plays_the_move_of_qttt_move(tables, name):
    (cells,) = RUNNERS[name](RECIPES[name], tables)
    assert cells.split() == moves_of_qttt(tables).split()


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
    for share, cells in zip(SHARES.values(), run(tables), strict=True):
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
