"""Where Windows differs: files that are held open, and code pages. `make test-windows` runs it."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from threading import Timer

import pytest

import qttt
from tests.helpers import COMMAND, DATA, contents, windows

ACCENTED = "Mes données (été) 表"


@contextmanager
def held_as_excel_does(path):
    """Open to read and write, while others may only read."""
    import _winapi

    access, share_read = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, 1
    handle = _winapi.CreateFile(str(path), access, share_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


@windows
@pytest.mark.parametrize("hold", [held_as_excel_does, open])
@pytest.mark.parametrize("name", contents(DATA))
def test_a_file_that_is_held_open_is_named_and_nothing_changes(cli, tables, hold, name):
    with hold(tables / name):
        assert cli("generate", "--episodes", "50").refused(name, "close it", status=1)
        assert cli("verify").status == 0
    assert contents(tables) == contents(DATA)


@windows
def test_a_file_that_is_open_for_a_moment_is_waited_for(tables, poor, monkeypatch):
    monkeypatch.setattr("qttt.files.safe.QUIET_WAIT", 30)  # however slow the machine
    with (tables / "q-table-o.csv").open() as file:
        Timer(1, file.close).start()
        qttt.save(poor, tables)
    assert qttt.load(tables).info["episodes"] == 300


@pytest.mark.parametrize("code_page", ["cp1252", "cp437"])
def test_spaces_and_accents_in_a_path_survive_a_legacy_code_page(tmp_path, code_page):
    def output(*args):
        environment = os.environ | {"PYTHONIOENCODING": code_page}
        done = subprocess.run([*COMMAND, *args], cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "données (été)" in output("generate", "--out", ACCENTED).decode(code_page)
    assert contents(tmp_path / ACCENTED) == contents(DATA)
    assert b"play cell 3" in output("move", "xx-oo----", "--from", ACCENTED)
    page = output("export", "html", "--from", ACCENTED, "--out", "-")
    assert page == qttt.export(DATA, "html", tmp_path / "p.html")[0].read_bytes()


def test_a_gradebook_is_utf_8_whatever_the_code_page(tmp_path):
    shutil.copytree(DATA, tmp_path / "李明")
    command = [*COMMAND, "verify", "--each", "--csv", "李明"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert done.stdout.decode("utf-8").splitlines()[1].startswith("李明,")
