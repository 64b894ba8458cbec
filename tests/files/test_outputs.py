"""A file is replaced only if it is empty, or qttt wrote it as that kind of output."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

import qttt
from qttt.cli.app import qttt as group
from tests.helpers import DATA, HEADER, contents, rewrite_row

TINY = "--board 2x3 --win 3"
COMPARE = "compare tuned --seeds 1 --episodes 10 --out"
# Each writes the file that its last word names.
WRITERS = [
    *(f"export {kind} --out f" for kind in ("moves", "json", "sqlite", "c", "xlsx", "html")),
    "export html --from five --out f",
    "export csv --out f.csv",
    "export csv --dialect excel-semicolon --out f.csv",
    "verify --faults f",
    f"generate {TINY} --method stepwise --episodes 9 --trace f",
    f"generate {TINY} --curve f.csv",
    f"{COMPARE} f.csv",
]


def assert_only_its_own_is_replaced(cli, command):
    *args, name = command.split()
    cli("generate", *TINY.split())
    Path(name).write_text("State,my notes\n")
    before = contents(Path())
    assert cli(*args, name).refused(name, "--force") and contents(Path()) == before
    assert cli(*args, name, "--force").status == cli(*args, name).status == 0
    Path(name).write_text("")
    assert cli(*args, name).status == 0 and Path(name).stat().st_size


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_replaces_its_own_output_and_nothing_else(cli, command):
    assert_only_its_own_is_replaced(cli, command)


def test_one_kind_of_output_does_not_replace_another(cli, tables):
    cli("export", "moves", "--out", "f.csv")
    assert cli("export", "csv", "--out", "f.csv").refused("--force")
    assert cli("verify", "--faults", "q-table-o.csv", "q-table-x.csv").refused("--force")
    assert cli("export", "csv", "--from", DATA, "--out", "q-table-x.csv").refused("--force")


@pytest.mark.parametrize("args", [["generate"], ["export", "csv", "--from", DATA, "--out", "."]])
@pytest.mark.parametrize("has_info", [True, False])
def test_an_edited_table_is_kept(cli, tables, args, has_info):
    rewrite_row(tables / "q-table-o.csv", "x--------", "-99,0,0,0,5,0,0,0,0")
    if not has_info:
        (tables / "q-table-info.json").unlink()
    before = contents(tables)
    assert cli(*args).refused("q-table-", "--force")
    assert contents(tables) == before


def test_with_no_digests_our_header_and_an_info_file_are_enough(cli, tables):
    info = json.loads(Path("q-table-info.json").read_text())
    del info["sha256"]
    Path("q-table-info.json").write_text(json.dumps(info))
    Path("q-table-x.csv").write_text("state,move,q\n")
    assert cli("generate").refused("q-table-x.csv")
    Path("q-table-x.csv").write_text(f"{HEADER}\n")
    assert cli("generate").status == 0


def test_an_export_that_someone_has_added_to_is_kept(cli):
    cli("generate", *TINY.split())
    for kind, name in (("sqlite", "t.db"), ("xlsx", "t.xlsx"), ("csv", "t.csv")):
        cli("export", kind, "--out", name)
    with closing(sqlite3.connect("t.db")) as database:
        database.execute("CREATE TABLE orders (n)")
    book = openpyxl.load_workbook("t.xlsx")
    book.create_sheet("Notes")
    book.save("t.xlsx")
    Path("t.csv").write_text(Path("t.csv").read_text().replace("6.000000", "7", 1))
    for kind, name in (("sqlite", "t.db"), ("xlsx", "t.xlsx"), ("csv", "t.csv")):
        assert cli("export", kind, "--out", name).refused(name, "--force")


def test_the_library_follows_the_same_rule(tmp_path, table):
    mine = tmp_path / "q-table-x.csv"
    for call in (
        lambda **force: qttt.save(table, tmp_path, **force),
        lambda **force: qttt.export(table, "json", mine, **force),
        lambda **force: qttt.verify(table, faults=mine, **force),
        lambda **force: qttt.generate(10, curve=mine, **force),
        lambda **force: qttt.generate(10, method="stepwise", trace=mine, **force),
        lambda **force: qttt.compare("tuned", seeds=1, episodes=10, out=mine, **force),
    ):
        mine.write_text("mine")
        with pytest.raises(qttt.InputError, match="force=True"):
            call()
        assert mine.read_text() == "mine"
        call(force=True)
        assert mine.read_text() != "mine"


BOT = "import sys\nfor line in sys.stdin: print(line.index('-') + 1, flush=True)"


@pytest.mark.parametrize("kind", ["html", "xlsx"])
def test_an_export_neither_replaces_a_program_nor_gives_its_arguments_away(cli, tmp_path, kind):
    Path("bot.py").write_text(BOT)
    python = Path(sys.executable)
    source = f"run:'{python.as_posix()}' '{tmp_path.as_posix()}/bot.py' --token=SECRET"
    args = ("export", kind, "--from", source, *TINY.split(), "--out")
    assert cli(*args, "bot.py").refused("--force") and cli(*args, "f.xlsx").status == 0
    if kind == "xlsx":
        shutil.unpack_archive("f.xlsx", "parts", "zip")
    files = Path("parts").rglob("*.xml") if kind == "xlsx" else [Path("f.xlsx")]
    text = "".join(path.read_text(encoding="utf-8") for path in files)
    assert python.name in text
    assert not [
        word for word in ("SECRET", tmp_path.name, python.parent.as_posix()) if word in text
    ]


def test_every_file_that_is_asked_for_is_written(cli):
    assert cli(*COMPARE.split(), "a.csv", "--out", "b.csv").status == 0
    assert cli("generate", *TINY.split(), "--curve", "c.csv", "--curve", "d.csv").status == 0
    files = contents(Path())
    assert files["a.csv"] == files["b.csv"] and files["c.csv"] == files["d.csv"]


@pytest.mark.parametrize("name", group.all_commands())
def test_no_other_option_takes_a_second_value_in_silence(cli, name):
    options = [p for p in group.all_commands()[name].params if p.param_type_name == "option"]
    for flag in (option.opts[0] for option in options if not (option.is_flag or option.multiple)):
        assert cli(name, flag, "1", flag, "2").refused(flag, "only once")


def test_nor_does_a_part_of_a_layout_or_of_a_variant(cli):
    assert cli("verify", "--layout", "view=x,view=o").refused("view only once")
    assert cli("compare", "tuned:alpha=0.1,alpha=0.2").refused("alpha only once")
