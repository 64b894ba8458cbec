"""Is this still the table that qttt learned? Every source and every command has one answer."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

import qttt
from tests.helpers import ROOT

SMALL = ("--board", "2x3", "--win", "3", "--episodes", "40")
INFO = Path("q-table-info.json")


def edit_csv(_):
    """Change one digit, and leave the length and the time of the file as they were."""
    path = Path("q-table-x.csv")
    status = path.stat()
    header, state, rest = path.read_text().partition("_,-")
    path.write_text(f"{header}{state}{9 - int(rest[0])}{rest[1:]}")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    return "."


def rewrite_info(*dropped, **changes):
    info = json.loads(INFO.read_text()) | changes
    INFO.write_text(json.dumps({key: info[key] for key in info if key not in dropped}))
    return "."


def edit_workbook(cli, value=5, *, has_digest=True):
    cli("export", "xlsx", "--out", "t.xlsx")
    book = openpyxl.load_workbook("t.xlsx")
    if value is not None:
        book["X"]["C2"] = value
    if not has_digest:
        del book.custom_doc_props["values_sha256"]
    book.save("t.xlsx")
    return "t.xlsx"


def edit_database(cli):
    cli("export", "sqlite", "--out", "t.db")
    with closing(sqlite3.connect("t.db")) as database, database:
        database.execute("UPDATE q SET value = 5 WHERE cell = 2")
    return "t.db"


def copy_of_an_edit(cli):
    cli("export", "csv", "--from", edit_workbook(cli), "--out", "copy")
    return "copy"


def half_of_another_run(cli):
    cli("generate", *SMALL, "--seed", "1", "--out", "other")
    qttt.save(qttt.load("q-table-x.csv", "other/q-table-o.csv"), "mix")
    return "mix"


EDITS = {
    "a value": edit_csv,
    "the info file": lambda _: rewrite_info(gamma=0.5),
    "an early info file": lambda _: rewrite_info("own_sha256", gamma=0.5),
    "a CSV with no digest": lambda cli: rewrite_info("own_sha256", "sha256") and edit_csv(cli),
    "a workbook": edit_workbook,
    "an early workbook": lambda cli: edit_workbook(cli, has_digest=False),
    "a database": edit_database,
    "a copy of an edit": copy_of_an_edit,
    "half of another run": half_of_another_run,
}
NO_EDITS = {
    "an info file on one line": lambda _: rewrite_info(),
    "an early info file": lambda _: rewrite_info("own_sha256", "sha256"),
    "a workbook saved again": lambda cli: edit_workbook(cli, None),
    "an early workbook": lambda cli: edit_workbook(cli, None, has_digest=False),
}


def words_about(cli, source):
    cli("export", "html", "--from", source, "--out", "p.html")
    explained = cli("explain", "______", "--from", source)
    screen = " ".join(cli("verify", source).out.split())
    return Path("p.html").read_text(encoding="utf-8"), explained, screen


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_after_an_edit_nothing_blames_the_learning(cli, edit):
    cli("generate", *SMALL)
    page, explained, screen = words_about(cli, edit(cli))
    assert "Learned by" not in page and "how it was made is unknown" in page
    assert explained.refused("knows no formula")
    assert "--faults" in screen and "qttt diff" in screen
    assert not [word for word in ("--episodes", "replay", "settled", "Found") if word in screen]


@pytest.mark.parametrize("change", NO_EDITS.values(), ids=NO_EDITS)
def test_a_table_that_is_sure_to_be_the_learned_one_keeps_its_settings(cli, change):
    cli("generate", *SMALL)
    page, explained, screen = words_about(cli, change(cli))
    assert "Learned by the tuned rule from 40 episodes" in page and explained.status == 0
    assert "Raise --episodes" in screen


def test_so_do_the_tables_of_the_first_release():
    assert qttt.explain(ROOT / "tests/released/v1/excel", "-" * 6).settled


def test_an_edit_of_a_big_table_is_noticed_though_its_length_is_the_same(cli):
    cli("generate", "--board", "4x4", "--win", "2", "--method", "exact")
    empty = "_" * 16
    assert cli("explain", empty).status == 0 and qttt.move(".", empty).outcome == "win"
    path = Path("q-table-x.csv")
    written = path.stat().st_mtime_ns
    path.write_bytes(path.read_bytes().replace(b"_,12.860000", b"_,16.000000", 1))
    os.utime(path, ns=(written, written + 10**10))
    answer = qttt.move(".", empty)
    assert (answer.values[1], answer.moves_left) == (16, 2)  # though 16 stands for a win at once
    os.utime(path, ns=(written, written))
    assert cli("explain", empty).refused("knows no formula", "were changed")


def test_a_workbook_of_values_that_are_hard_to_round_is_not_called_edited(tmp_path):
    frame = qttt.generate(board="2x3", win=3).to_frame() * 0.1 * 5
    qttt.export(frame, "xlsx", tmp_path / "t.xlsx", board="2x3", win=3)
    assert qttt.load(tmp_path / "t.xlsx").traits.doubt is None
