import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = ROOT / "data"
COMMAND = [sys.executable, "-m", "qttt"]
HEADER = "State,A1,A2,A3,A4,A5,A6,A7,A8,A9"
posix, windows = pytest.mark.only_on("posix"), pytest.mark.only_on("nt")
KILL = "os.kill(os.getpid(), 9)"  # outright, on Windows too
slow = pytest.mark.slow


def needs_torch(test):
    return slow(pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")(test))


def sampled(cases, every):
    """Cases to parametrize with, of which `make test` runs only one in `every`."""
    return [
        pytest.param(
            *case if isinstance(case, tuple) else [case], marks=[slow] if n % every else []
        )
        for n, case in enumerate(cases)
    ]


def program(name, *other_names):
    """The path of a system program, or a skip that says which is missing."""
    found = filter(None, map(shutil.which, (name, *other_names)))
    return next(found, None) or pytest.skip(f"{name} is not installed")


def output_of(command, cwd, text=None):
    done = subprocess.run(command, cwd=cwd, input=text, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def same(a, b):
    return a.to_frame().equals(b.to_frame())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def rewrite_row(path, state, fields):
    """Plant a fault: give the row of `state` these fields, or delete it for None."""
    lines, state = path.read_text().splitlines(), state.replace("-", "_")
    at = next(i for i, line in enumerate(lines) if line.startswith(state + ","))
    lines[at : at + 1] = [] if fields is None else [f"{state},{fields}"]
    path.write_text("\n".join(lines) + "\n")


def run_after(setup, args, cwd):
    """Run the real command in a process of its own, after a few lines that rig it."""
    code = f"import os, signal\n{setup}\nfrom qttt.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", code, *args], cwd=cwd, capture_output=True, text=True
    )
