"""Unwritable folders, full disks, signals and closed pipes."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.helpers import COMMAND, DATA, KILL, contents, posix, run_after, sampled


def test_the_output_folder_is_checked_before_training(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("qttt.api.generate.build_graph", lambda *a, **k: pytest.fail("it trained"))
    (tmp_path / "file").touch()
    (tmp_path / "taken" / "q-table-o.csv").mkdir(parents=True)
    assert cli("generate", "--out", "file").refused("not a folder", status=1)
    assert cli("generate", "--out", "taken").refused("it is a folder", status=1)

    def denied(*args, **kwargs):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "touch", denied)  # modes would not stop root
    assert cli("generate").refused("Permission denied", status=1)


WRITERS = [
    "generate --episodes 50",
    *(
        f"export {kind} --out old --force"
        for kind in ("moves", "json", "sqlite", "c", "xlsx", "html")
    ),
]


@pytest.mark.parametrize("args", WRITERS)
def test_a_failed_flush_leaves_the_earlier_files_whole(cli, tables, monkeypatch, args):
    def full(_):
        raise OSError(28, "No space left on device")

    (tables / "old").write_text("an earlier export")
    before = contents(tables)
    monkeypatch.setattr(os, "fsync", full)
    assert cli(*args.split()).refused("No space", status=1) and contents(tables) == before


@posix
@pytest.mark.parametrize("args", sampled(WRITERS, every=7))
def test_a_full_disk_leaves_the_earlier_files_whole(tables, args):
    (tables / "old").write_text("an earlier export")
    before = contents(tables)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))"
    done = run_after(limit, args.split(), tables)
    assert done.returncode == 1 and done.stderr.splitlines()[-1].startswith("Error: cannot write")
    assert "Traceback" not in done.stderr and contents(tables) == before


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_run_stopped_while_writing_leaves_the_earlier_tables_whole(tables, name):
    stop = KILL if name == "SIGKILL" else f"signal.raise_signal(signal.{name})"
    setup = f"import qttt.files.folder as t; t.info_text = lambda *_: {stop}"  # after both CSVs
    done = run_after(setup, ["generate", "--episodes", "50", "--quiet"], tables)
    if name == "SIGKILL":
        assert abs(done.returncode) == 9
        assert contents(DATA).items() <= contents(tables).items()
    else:
        assert (done.returncode, done.stderr) == (130, "Interrupted.\n")
        assert contents(tables) == contents(DATA)


def test_ctrl_c_between_two_renames_waits_for_the_last(tables):
    setup = (
        "from pathlib import Path; real = Path.replace\n"
        "Path.replace = lambda *a: (real(*a), signal.raise_signal(signal.SIGINT))"
    )
    assert run_after(setup, ["generate", "--episodes", "50"], tables).returncode == 130
    assert not contents(tables).items() & contents(DATA).items()


def test_a_closed_pipe_gets_one_line():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*COMMAND, "move", "x--------"], cwd=DATA, stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert done.returncode == 1
    assert done.stderr.splitlines() == [b"Error: cannot write the output: the pipe was closed"]


@posix
def test_new_files_get_ordinary_permissions(tmp_path):
    assert run_after("os.umask(0o027)", ["generate"], tmp_path).returncode == 0
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o640}


@posix
def test_a_link_is_written_through_and_a_pipe_is_never_replaced(cli, tables):
    (tables / "link.json").symlink_to("real.json")
    os.mkfifo(tables / "pipe")
    assert cli("export", "json", "--out", "link.json").status == 0
    assert (tables / "link.json").is_symlink() and (tables / "real.json").stat().st_size
    assert cli("export", "json", "--out", "pipe").refused("not a file", status=1)


@pytest.mark.parametrize(
    "module, args, extra",
    [
        ("xlsxwriter", "export xlsx --out t.xlsx", "xlsx"),
        ("matplotlib", "generate --curve c.png", "plot"),
        ("torch", "train --out n.pt", "neural"),
    ],
)
def test_a_missing_extra_gets_one_line_that_says_what_to_install(tables, module, args, extra):
    done = run_after(f"import sys; sys.modules['{module}'] = None", args.split(), tables)
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert f'pip install ".[{extra}]"' in done.stderr and f"pip install {module}" in done.stderr


@posix
def test_closed_input_is_the_end_of_input():
    done = subprocess.run([*COMMAND, "move", "-"], cwd=DATA, preexec_fn=lambda: os.close(0))
    assert done.returncode == 0
