"""Timing whole commands. POSIX only, as it reads each child's peak memory."""

import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter

QTTT = [str(Path(sys.executable).with_name("qttt"))]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float  # a child starts from its parent's peak, so keep the parent small
    output: str


def run(
    command: list[str], folder: str | Path, ok: tuple[int, ...] = (0,), stdin: str = os.devnull
) -> Cost:
    started = perf_counter()
    with (
        Path(folder, stdin).open() as lines,
        subprocess.Popen(
            command, cwd=folder, stdin=lines, stdout=subprocess.PIPE, text=True
        ) as child,
    ):
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    seconds = perf_counter() - started
    if os.waitstatus_to_exitcode(status) not in ok:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output)


def qttt(arguments: str) -> list[str]:
    return QTTT + arguments.split()


def medians(commands: dict[str, list[str]], folder: str | Path, repeats: int) -> dict[str, Cost]:
    """Run the commands in turn, again and again, so that drift falls on all of them alike."""
    rounds = [
        {name: run(c, folder, (0, 1)) for name, c in commands.items()} for _ in range(repeats + 1)
    ]
    return {
        name: Cost(
            median(costs[name].seconds for costs in rounds[1:]),  # the first only warms caches
            max(costs[name].mebibytes for costs in rounds),
            rounds[-1][name].output,
        )
        for name in commands
    }


def print_machine() -> None:
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")


def print_ratio(name: str, cost: Cost, base: Cost, base_name: str) -> None:
    print(
        f"{name:34} {cost.seconds:7.3f} s {cost.mebibytes:6.0f} MiB "
        f"{cost.seconds / base.seconds:6.2f} x {base_name}",
        flush=True,
    )
