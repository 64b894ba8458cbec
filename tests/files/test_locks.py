"""Two runs at once lose nothing, and no wait is silent or endless."""

import os
import signal
import subprocess
import sys
import time

import pytest

import qttt
from qttt.files.folder import NOTICE_NAME
from qttt.files.locks import Busy, interrupts_held, locked
from tests.helpers import DATA, contents, posix, same, slow


@pytest.mark.filterwarnings("ignore:waiting up to")
@slow
def test_two_processes_that_write_one_folder_leave_one_whole_table(cli, tmp_path, table):
    code = (
        "import pathlib, time; real = pathlib.Path.replace\n"
        "pathlib.Path.replace = lambda *a: (real(*a), time.sleep(1))\n"
        "import qttt; qttt.save(qttt.generate(300))"
    )
    with subprocess.Popen([sys.executable, "-c", code]) as slow:
        while not (tmp_path / "q-table-x.csv").exists() and slow.poll() is None:
            time.sleep(0.01)
        qttt.save(table)
    assert slow.returncode == 0 and same(qttt.load(), table)
    assert contents(tmp_path) == contents(DATA)


@pytest.mark.parametrize("command, status", [("generate --episodes 50", 1), ("verify", 2)])
def test_a_wait_for_a_writer_says_so_and_ends(cli, tables, monkeypatch, command, status):
    monkeypatch.setattr("qttt.files.locks.QUIET_WAIT", 0)
    monkeypatch.setattr("qttt.files.folder.PATIENCE", 0.5)
    (tables / NOTICE_NAME).touch()
    with locked(tables / NOTICE_NAME, patience=0):
        result = cli(*command.split())
    waiting, error = result.err.splitlines()
    assert "waiting up to 0.5 s for another qttt" in waiting and "still replacing" in error
    assert result.status == status and contents(DATA).items() <= contents(tables).items()


@posix
@pytest.mark.parametrize("kind", ["LOCK_SH", "LOCK_EX"])
def test_another_programs_lock_on_the_folder_stops_nothing(cli, tables, kind):
    import fcntl

    fcntl.flock(handle := os.open(tables, os.O_RDONLY), getattr(fcntl, kind))
    results = [cli("move", "x--------"), cli("generate", "--episodes", "50")]
    os.close(handle)
    assert [(result.status, result.err) for result in results] == [(0, "")] * 2


@posix
@pytest.mark.parametrize("is_writable", [True, False])
def test_a_lock_holds_on_nfs_and_leaves_no_file(tmp_path, monkeypatch, is_writable):
    """There `flock` acts as `lockf` does. Another user's lock file may be closed to writing."""
    import fcntl

    def open_unwritable(path, flags, *mode, real=os.open):
        if flags & os.O_RDWR:
            raise PermissionError
        return real(path, flags, *mode)

    holder = (
        "import fcntl; fcntl.flock = fcntl.lockf; from qttt.files.locks import locked\n"
        "with locked('n.pt', 0): print(flush=True); input()"
    )
    monkeypatch.setattr(fcntl, "flock", fcntl.lockf)
    if not is_writable:
        monkeypatch.setattr(os, "open", open_unwritable)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holder], cwd=tmp_path, **pipes) as other:
        other.stdout.readline()
        with pytest.raises(Busy), locked(tmp_path / "n.pt", patience=0):
            pass
        other.communicate(b"\n")
    with locked(tmp_path / "n.pt", patience=0):
        assert len(list(tmp_path.iterdir())) == 1
    assert not list(tmp_path.iterdir())


def test_a_second_training_into_one_file_is_refused(cli, tmp_path):
    with locked(tmp_path / "n.pt", patience=0):
        assert cli("train", "--out", "n.pt").refused("another run is training into n.pt")
        (tmp_path / "n.pt").touch()
        assert cli("train", "--out", "n.pt", "--resume").refused("another run")


def test_a_handler_that_python_did_not_set_is_left_alone(monkeypatch):
    real, before = signal.getsignal, signal.getsignal(signal.SIGTERM)
    monkeypatch.setattr(signal, "getsignal", lambda n: None if n == signal.SIGTERM else real(n))
    with interrupts_held(patience=1) as held:
        signal.raise_signal(signal.SIGINT)
        assert real(signal.SIGTERM) == before
    assert held == [signal.SIGINT]
