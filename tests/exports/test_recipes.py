"""The code on the recipes page, run over all 4,520 positions."""

import re
import shutil
import sys

import openpyxl
import pytest

from tests.helpers import COMMAND, DATA, ROOT, libreoffice, output_of, program
from tests.reference import GAME, STATES

SECTIONS = (ROOT / "docs" / "recipes.md").read_text().split("\n## ")[1:]
RECIPES = {s.partition("\n")[0]: re.findall(r"```\w+\n(.*?)```", s, re.DOTALL) for s in SECTIONS}
LINES = "\n".join(STATES) + "\n"


def export(folder, *args):
    output_of([*COMMAND, "export", *args], folder)


def python(code, folder):
    driver = "import sys\nfor line in sys.stdin: print(best_move(line.strip()))"
    return output_of([sys.executable, "-c", code + driver], folder, LINES)


def javascript(code, folder):
    driver = 'fs.readFileSync(0, "utf8").match(/.+/g).forEach(s => console.log(`${bestMove(s)}`));'
    (folder / "recipe.cjs").write_text(code + driver)
    return output_of([program("node"), "recipe.cjs"], folder, LINES)


def awk(code, folder):
    program("awk")
    return output_of(
        [program("sh"), "-c", code + 'while read -r s; do best_move "$s"; done'], folder, LINES
    )


def sql(code, folder):
    export(folder, "sqlite", "--out", "qttt.sqlite")
    script = "".join(code.replace(":state", f"'{state}'") for state in STATES)
    return output_of([program("sqlite3"), "qttt.sqlite"], folder, script)


def java(code, folder):
    (folder / "Main.java").write_text(
        code + "class Main { public static void main(String[] a) throws Exception {"
        "QTable t = new QTable(); Scanner in = new Scanner(System.in);"
        "while (in.hasNext()) System.out.println(t.bestMove(in.next())); } }"
    )
    output_of([program("javac"), "Main.java"], folder)
    return output_of([program("java"), "-cp", ".", "Main"], folder, LINES)


def c(code, folder):
    export(folder, "c", "--out", "qttt.h")
    (folder / "main.c").write_text(code)
    output_of([program("cc"), "-std=c99", "main.c", "-o", "main"], folder)
    return output_of([folder / "main", *STATES], folder)


def spreadsheet(code, folder):
    export(folder, "csv", "--dialect", "excel", "--out", "both.csv")
    book = openpyxl.load_workbook(libreoffice(folder, ["both.csv"], "xlsx") / "both.xlsx")
    for row, state in enumerate(STATES, 1):
        book.active[f"L{row}"] = state.replace("-", "_")
        book.active[f"M{row}"] = code.strip().replace("L1", f"L{row}")
    book.save(folder / "typed.xlsx")
    result = libreoffice(folder, ["typed.xlsx"], "csv") / "typed.csv"
    return " ".join(line.split(",")[12] for line in result.read_text().splitlines())


RUNNERS = {
    "Python, csv": python,
    "pandas": python,
    "JavaScript": javascript,
    "awk": awk,
    "SQL": sql,
    "Java": java,
    "C": c,
    "Spreadsheet formula": spreadsheet,
}


def test_no_recipe_is_left_out():
    assert list(RECIPES) == list(RUNNERS) and all(RECIPES.values())


@pytest.mark.parametrize("name", RUNNERS)
def test_the_recipe_plays_a_best_move_in_every_position(tmp_path, name):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    for code in RECIPES[name]:
        cells = RUNNERS[name](code, tmp_path).split()
        wrong = [s for s, cell in zip(STATES, cells, strict=True) if int(cell) not in GAME.best(s)]
        assert not wrong
