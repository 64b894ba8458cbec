"""A file is replaced only if it is empty, or holds exactly what qttt last wrote there."""

import hashlib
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
from qttt.files.digests import RECORD_NAME
from tests.helpers import DATA, ROOT, contents, posix, rewrite_row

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


CHANGED, UNKNOWN = "was changed since qttt wrote it", "was not written by qttt, as far as it knows"


def assert_only_its_own_is_replaced(cli, command):
    *args, name = command.split()
    cli("generate", *TINY.split())
    Path(name).write_text("State,my notes\n")
    before = contents(Path())
    assert cli(*args, name).refused(name, UNKNOWN, "--force") and contents(Path()) == before
    assert cli(*args, name, "--force").status == cli(*args, name).status == 0
    with Path(name).open("ab") as file:
        file.write(b" ")
    before = contents(Path())
    assert cli(*args, name).refused(name, CHANGED, "--force") and contents(Path()) == before
    Path(name).write_text("")
    assert cli(*args, name).status == 0 and Path(name).stat().st_size


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_replaces_its_own_output_and_nothing_else(cli, command):
    assert_only_its_own_is_replaced(cli, command)


def test_any_output_replaces_another_but_none_replaces_a_table(cli, tables):
    cli("export", "moves", "--out", "f.csv")
    assert cli("export", "csv", "--out", "f.csv").status == 0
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


def rewrite_info(change):
    info = json.loads(Path("q-table-info.json").read_text())
    change(info)
    Path("q-table-info.json").write_bytes(json.dumps(info, indent=2).encode() + b"\n")


def test_an_edited_info_file_is_kept(cli, tables):
    rewrite_info(lambda info: info.update(note="for lesson 3"))
    assert cli("generate").refused("q-table-info.json", CHANGED)


def test_the_tables_of_version_2_need_no_force_and_those_with_no_digests_do(cli, tables):
    rewrite_info(lambda info: info.pop("own_sha256"))
    assert cli("generate").status == 0
    rewrite_info(lambda info: [info.pop("own_sha256"), info.pop("sha256")])
    assert cli("generate").refused("q-table-x.csv", UNKNOWN)


def test_line_ends_do_not_count(cli, tables):
    cli("export", "moves", "--out", "moves.csv")
    for name, content in contents(tables).items():
        Path(name).write_bytes(content.replace(b"\n", b"\r\n"))
    assert qttt.load().info["method"] == "tuned"
    assert cli("export", "moves", "--out", "moves.csv").status == cli("generate").status == 0


def test_the_record_has_names_and_digests_of_the_outputs_that_are_there(cli, tables):
    cli("generate")
    cli("export", "moves", "--out", "-")
    assert contents(tables) == contents(DATA)
    for name in ("gone.csv", "a.csv", "sub/b.csv"):
        cli("export", "moves", "--out", name)
        Path("gone.csv").unlink(missing_ok=True)
    digest = hashlib.sha256(Path("a.csv").read_bytes()).hexdigest()
    assert json.loads(Path(RECORD_NAME).read_text()) == {"a.csv": [digest]}
    assert json.loads(Path("sub", RECORD_NAME).read_text()) == {"b.csv": [digest]}
    assert cli("export", "json", "--out", RECORD_NAME, "--force").refused("lists its outputs")


@pytest.mark.parametrize("damage", [None, b"", b"\xff\0", b"[1]", b'{"f": 5}', b'{"f": [[]]}'])
def test_without_a_sound_record_the_next_replacement_needs_force(cli, tables, damage):
    export = ("export", "c", "--out")
    cli(*export, "f")
    Path(RECORD_NAME).unlink()
    if damage is not None:
        Path(RECORD_NAME).write_bytes(damage)
    assert cli(*export, "f").refused("--force") and cli(*export, "g").status == 0
    assert cli(*export, "f", "--force").status == cli(*export, "f").status == 0


def test_a_record_that_cannot_be_written_fails_no_export_and_is_named(cli, tables):
    Path(RECORD_NAME).mkdir()
    first = cli("export", "c", "--out", "f")
    assert first.status == 0 and first.err.count("\n") == 1
    assert RECORD_NAME in first.err and "it is a folder" in first.err and "--force" in first.err
    assert cli("export", "c", "--out", "f").refused(RECORD_NAME, "it is a folder", "--force")
    tables_alone = cli("generate")
    assert (tables_alone.status, tables_alone.err) == (0, "")


@pytest.mark.parametrize("command", [WRITERS[1], "verify --faults f", WRITERS[-1]])
def test_not_even_force_replaces_a_trained_network(cli, tables, command):
    *args, name = command.split()
    network = (ROOT / "tests/released/added/five.pt").read_bytes()
    Path(name).write_bytes(network)
    for force in ([], ["--force"]):
        assert cli(*args, name, *force).refused(name, "trained network")
    assert Path(name).read_bytes() == network


@posix
def test_a_record_that_is_a_link_leads_qttt_to_no_other_file(cli, tables):
    Path("notes").write_text("mine")
    Path(RECORD_NAME).symlink_to("notes")
    assert cli("export", "c", "--out", "f").status == 0 and Path("notes").read_text() == "mine"


def test_a_corrupt_workbook_is_just_another_file(cli, tables):
    cli("generate", *TINY.split(), "--out", "tiny")
    cli("export", "xlsx", "--from", "tiny", "--out", "tiny/t.xlsx")
    whole = Path("tiny/t.xlsx").read_bytes()
    at = whole.index(b"docProps/core.xml") + len("docProps/core.xml")
    Path("t.xlsx").write_bytes(whole[:at] + b"\xff" * 20 + whole[at + 20 :])
    assert cli("export", "xlsx", "--out", "t.xlsx").refused(UNKNOWN)


def test_a_file_that_is_edited_during_the_run_is_kept(tmp_path):
    def choose(state):
        (tmp_path / "f.csv").write_text("mine")
        return state.index("-") + 1

    with pytest.raises(qttt.InputError, match=UNKNOWN):
        qttt.verify(choose, board="2x2", faults=tmp_path / "f.csv")
    assert contents(tmp_path) == {"f.csv": b"mine"}


def test_replacing_the_tables_of_another_board_gives_a_warning(cli, tables):
    assert not cli("generate", "--episodes", "50").err
    warning = cli("generate", *TINY.split()).err
    assert "replaced the tables of 3x3 with 3 in a row in" in warning and "of 2x3" in warning


def test_a_database_opens_whatever_its_path_holds(tmp_path, monkeypatch):
    (path,) = qttt.export(qttt.generate(board="2x2"), "sqlite", tmp_path / "a #1 100%25 \xe9.db")
    addresses, real = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: addresses.append(a[0]) or real(*a, **k))
    assert qttt.verify(path).perfect
    # SQLite takes what follows file:// for a host, and refuses that of a Windows share.
    assert addresses and not any(address.startswith("file:/") for address in addresses)


def test_an_export_that_someone_has_added_to_is_kept(cli):
    cli("generate", *TINY.split())
    for kind, name in (("sqlite", "t.db"), ("xlsx", "t.xlsx"), ("csv", "t.csv")):
        cli("export", kind, "--out", name)
    with closing(sqlite3.connect("t.db")) as database:
        database.execute("UPDATE positions SET move = 1")
        database.commit()
    book = openpyxl.load_workbook("t.xlsx")
    book.create_sheet("Notes")
    book.save("t.xlsx")
    Path("t.csv").write_text(Path("t.csv").read_text().replace("6.000000", "7", 1))
    for kind, name in (("sqlite", "t.db"), ("xlsx", "t.xlsx"), ("csv", "t.csv")):
        assert cli("export", kind, "--out", name).refused(name, CHANGED)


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


@pytest.mark.parametrize("form", [["--each"], ["--each", "--csv"], ["--each", "--json"]])
def test_nor_does_a_gradebook_whose_rows_stay_apart(cli, form):
    Path("bot.py").write_text(BOT)
    python = Path(sys.executable)
    sources = [f"run:'{python.as_posix()}' {name} --token=SECRET" for name in ("bot.py", "no.py")]
    result = cli("verify", *sources, *form, "--board", "2x2")
    assert f"{python.name} (1)" in result.out and f"{python.name} (2)" in result.out
    assert "SECRET" not in result.out + result.err


def test_nor_does_a_match_or_a_refusal(cli):
    Path("bot.py").write_text(BOT)
    source = f"run:'{Path(sys.executable).as_posix()}' bot.py --token=SECRET"
    for args in (
        ["match", source, "random", "--games", "2", "--json"],
        ["verify", source, "bot.py", "--json"],
        ["verify", "--each", "run:TOKEN=SECRET bot"],
    ):
        result = cli(*args)
        assert result.out + result.err and "SECRET" not in result.out + result.err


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
