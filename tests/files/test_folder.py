"""A folder reads as wholly old or wholly new, or the cause is named."""

import json
import os
import shutil
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

import qttt
from qttt.files.digests import RECORD_NAME
from qttt.files.tables import TableFiles
from tests.helpers import (
    COMMAND,
    DATA,
    HEADER,
    KILL,
    contents,
    posix,
    rewrite_row,
    run_after,
    same,
    sampled,
)

TRACED = ("generate", "--method", "stepwise", "--episodes", "50", "--trace", "trace.csv", "--force")


def killed_after(renames, args, folder):
    """Run the real command, and kill it after so many renames. The first is that of the record."""
    setup = (
        "from pathlib import Path; real, done = Path.replace, []\n"
        f"stop = lambda: len(done) == {renames} and {KILL}\n"
        "Path.replace = lambda *a: (done.append(real(*a)), stop())"
    )
    assert abs(run_after(setup, args, folder).returncode) == 9


@pytest.mark.parametrize("renames", [2, 3])
def test_a_kill_between_renames_is_named_until_the_tables_are_written_again(cli, tables, renames):
    killed_after(renames, ["generate", "--episodes", "50"], tables)
    for command in ("verify", "move x--------", "verify q-table-x.csv", "export json --out j"):
        assert cli(*command.split()).refused("mix of two runs")
    assert cli("generate").status == cli("verify").status == 0
    assert contents(DATA).items() <= contents(tables).items()
    assert RECORD_NAME not in contents(tables)


@pytest.mark.parametrize("is_first_run", [True, False])
@pytest.mark.parametrize("renames", sampled(range(1, 7), every=4))
def test_after_kills_at_any_rename_a_plain_run_succeeds(cli, tmp_path, renames, is_first_run):
    command = ["generate", "--board", "2x3", "--curve", "curve.csv", "--episodes"]
    if not is_first_run:
        cli(*command, "5")
    killed_after(renames, [*command, "20"], tmp_path)
    killed_after(2, [*command, "80"], tmp_path)
    assert cli(*command, "9").status == 0


def test_what_a_kill_leaves_does_not_let_an_edited_table_be_replaced(cli, tables):
    killed_after(2, ["generate", "--episodes", "50"], tables)
    rewrite_row(tables / "q-table-o.csv", "x--------", "-99,0,0,0,5,0,0,0,0")
    assert cli("generate").refused("q-table-o.csv was changed since qttt wrote it")


def test_exports_at_once_into_one_folder_are_all_remembered(tmp_path):
    table = qttt.generate(board="2x2")
    paths = [tmp_path / f"{number % 4}.json" for number in range(12)]
    for _ in range(2):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda path: qttt.export(table, "json", path), paths))
    assert len(json.loads((tmp_path / RECORD_NAME).read_text())) == 4


def refuse_renames(monkeypatch, is_refused):
    real = Path.replace

    def replace(draft, target):
        if is_refused(Path(target).name):
            raise PermissionError(13, "Access is denied")
        return real(draft, target)

    monkeypatch.setattr(Path, "replace", replace)


@pytest.mark.parametrize("refused", ["trace.csv", *contents(DATA), "curve.csv"])
def test_a_refused_rename_leaves_every_file_of_the_run_as_it_was(cli, tables, monkeypatch, refused):
    Path("curve.csv").write_text("an earlier curve")
    before = contents(tables)
    refuse_renames(monkeypatch, lambda name: name == refused)
    assert cli(*TRACED, "--curve", "curve.csv").refused(refused, "denied", status=1)
    assert contents(tables) == before


def test_a_rename_that_cannot_be_taken_back_leaves_a_named_mix(cli, tables, monkeypatch):
    renames = count()
    refuse_renames(monkeypatch, lambda name: name != RECORD_NAME and next(renames) > 0)
    assert cli("generate", "--episodes", "50").refused("q-table-o.csv", status=1)
    assert cli("verify").refused("mix of two runs")


def test_tables_that_fail_to_be_written_leave_the_earlier_trace(cli, tables, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    Path("trace.csv").write_text("an earlier trace")
    before = contents(tables)
    monkeypatch.setattr("qttt.files.folder.info_text", full)
    assert cli(*TRACED).refused("No space", status=1) and contents(tables) == before


def test_two_threads_that_save_leave_one_whole_table(tmp_path, monkeypatch, table, poor):
    real, pauses = Path.replace, iter([0, 0.3])
    monkeypatch.setattr(Path, "replace", lambda *a: (real(*a), time.sleep(next(pauses, 0))))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda each: qttt.save(each, tmp_path), (table, poor)))
    loaded = qttt.load(tmp_path)
    assert same(loaded, poor if loaded.info["episodes"] == 300 else table)


def test_tables_replaced_while_they_are_read_are_not_mixed(tables, monkeypatch, poor):

    real = TableFiles._chunks_of

    def interrupted(*args):
        chunks = real(*args)
        qttt.save(poor, tables)
        return chunks

    monkeypatch.setattr(TableFiles, "_chunks_of", interrupted)
    with pytest.raises(qttt.InputError, match="replaced while it was read"):
        qttt.load(tables)


def test_an_edited_table_reads_with_no_complaint(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", "-,0,0,0,5,0,0,0,0")
    result = cli("verify")
    assert (result.status, result.err) == (0, "")


@posix
def test_a_replaced_file_keeps_its_permissions(cli, tables):
    (tables / "q-table-x.csv").chmod(0o600)
    cli("generate", "--episodes", "50")
    assert (tables / "q-table-x.csv").stat().st_mode & 0o777 == 0o600


@posix
def test_a_replaced_file_keeps_its_group(cli, tables):
    others = {4321} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    group = max(others) if others else pytest.skip("this user has only one group")
    os.chown("q-table-x.csv", -1, group)
    cli("generate", "--episodes", "50")
    assert (tables / "q-table-x.csv").stat().st_gid == group


@pytest.mark.parametrize("link", [pytest.param(os.symlink, marks=posix), os.link])
def test_two_outputs_that_are_one_file_are_refused(cli, tables, table, link):
    os.unlink("q-table-o.csv")  # noqa: PTH108
    link("q-table-x.csv", "q-table-o.csv")
    assert cli("generate").refused("one file")
    with pytest.raises(qttt.InputError, match="one file"):
        qttt.save(table)


@pytest.mark.parametrize(
    "kind, out",
    [
        ("csv", "-"),
        pytest.param("moves", "/dev/stdout", marks=posix),
        pytest.param("c", "/dev/fd/1", marks=posix),
    ],
)
def test_stdout_is_appended_to_and_holds_only_the_export(tables, kind, out):
    log = tables / "log"
    log.write_text("earlier\n")
    with log.open("a") as file:
        subprocess.run(
            [*COMMAND, "export", kind, "--out", out], cwd=tables, stdout=file, check=True
        )
    assert (
        log.read_text() == "earlier\n" + qttt.export(tables, kind, tables / "t.csv")[0].read_text()
    )


@posix
def test_no_other_descriptor_is_replaced_and_binary_files_are_not_printed(cli, tables):
    with (tables / "log").open("a") as file:
        out = f"/dev/fd/{file.fileno()}"
        assert cli("export", "json", "--out", out).refused("not a file", status=1)
    assert cli("export", "sqlite", "--out", "-").refused("not text")


def test_flags_win_for_a_csv_of_another_name(cli, tables):
    cli("generate", "--win", "2", "--out", "two")
    cli("export", "csv", "--from", "two", "--out", "mine.csv")
    assert cli("verify", "mine.csv").refused("has 2 in a row", "--win")
    assert cli("verify", "mine.csv", "--win", "2").status == 0
    assert cli("verify", "q-table-x.csv", "--win", "2").refused("contradicts")


def test_files_are_known_by_what_they_are(cli, tables):
    Path("titled.csv").write_text("From my data.pkl\n" + Path("q-table-x.csv").read_text())
    assert cli("verify", "titled.csv").status == 0
    with zipfile.ZipFile("tables.zip", "w") as archive:
        archive.write("q-table-x.csv")
    shutil.copy("tables.zip", "tables.bin")
    for name in ("tables.zip", "tables.bin"):
        assert cli("verify", name).refused("zip archive", "unpack")


def test_a_workbook_past_its_limit_is_told_that_limit(cli):
    with zipfile.ZipFile("big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        qttt.export(qttt.load(DATA), "xlsx", "small.xlsx")
        with zipfile.ZipFile("small.xlsx") as small:
            for name in small.namelist():
                archive.writestr(name, small.read(name))
        archive.writestr("padding", bytes(64 << 20))
    assert cli("verify", "big.xlsx").refused("64 MiB unpacked")


@pytest.mark.parametrize("end", ["\n", "\r\n", ""])
def test_a_line_of_exactly_the_stated_length_is_read(cli, tables, end):
    for extra, fits in ((0, True), (1, False)):
        row = "xx-oo----,-,-,9,-,-,0,0,0,0,".ljust(65_536 + extra, "n")
        Path("t.csv").write_bytes(f"{HEADER},Note\n{row}{end}".encode())
        assert (cli("move", "xx-oo----", "--from", "t.csv").status == 0) == fits
        assert (cli("move", "-", stdin="xx-oo----".ljust(4_096 + extra) + end).out == "3\n") == fits


def test_on_windows_wildcards_are_expanded(tables):
    setup = (
        "import click.core, types\n"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'})"
    )
    assert "4,520 positions" in run_after(setup, ["verify", "q-table-?.csv"], tables).stdout
