"""The standard streams: results, progress and messages out, and another program's lines in."""

import sys
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import Any

import click

from qttt.errors import listed, printable
from qttt.files.safe import is_stdout

QUIET_START = 1.0  # seconds before the first progress shows
BAR_WIDTH = 24
LINE_WIDTH = 77  # so that with ^C after it, it still fits in 80 columns
MAX_LINE = 4_096  # bytes


class Display:
    """On a terminal one bar, redrawn in place. Elsewhere a line now and then."""

    def __init__(self) -> None:
        self.quiet = False  # whether progress is hidden
        self.tells = True  # whether the lines that a run tells are shown
        self._terminal = sys.stderr.isatty()
        self._drawn = 0  # the length of the bar on the screen
        self.restart()

    def restart(self) -> None:
        """Clear the bar, and wait a moment before showing progress again."""
        self.clear()
        self._started = monotonic()
        self._next = self._started + QUIET_START
        self._quiet_since: float | None = self._started  # the last report, while none has shown

    def show(self, stage: str, share: float) -> None:
        now = monotonic()
        if self._quiet_since is not None:
            if share == 0:  # the time before a stage, such as torch's import, is not its own
                self._next += now - self._quiet_since
            self._quiet_since = now
        if self.quiet or now < self._next:
            return
        self._quiet_since = None
        if self._terminal:
            self._draw_bar(stage, share)
            self._next = now + 0.1
        else:
            click.echo(f"{stage}: {share:.0%}", err=True)
            # The longer a run has taken, the fewer lines it adds to a log.
            self._next = now + min(30.0, 2 + (now - self._started) / 20)

    def _draw_bar(self, stage: str, share: float) -> None:
        filled = "#" * round(share * BAR_WIDTH)
        line = f"[{filled.ljust(BAR_WIDTH, '.')}] {share:4.0%} {stage}"[:LINE_WIDTH]
        click.echo("\r" + line.ljust(self._drawn), err=True, nl=False)
        self._drawn = len(line)

    def clear(self) -> None:
        if self._drawn:
            click.echo("\r" + " " * (self._drawn + len("^C")) + "\r", err=True, nl=False)
            self._drawn = 0

    def say(self, message: str) -> None:
        """One line on stderr, whatever a file name in it holds."""
        self.clear()
        click.echo(printable(message), err=True)

    def tell(self, text: str) -> None:
        if self.tells:
            for line in text.split("\n"):
                self.say(line)


def current_display() -> Display:
    display: Display = click.get_current_context().obj
    return display


def echo(text: str | bytes = "", *, newline: bool = True) -> None:
    """Print a result on stdout, clear of any progress bar."""
    current_display().restart()
    click.echo(text, nl=newline)


def wrote(paths: list[Path], *more: str) -> None:
    """The summary of a command that writes files. It goes to stderr if one of them is stdout."""
    names = ("to stdout" if is_stdout(path) else path for path in paths)
    show = current_display().say if any(map(is_stdout, paths)) else echo
    for line in (f"Wrote {listed(names)}", *more):
        show(line)


def arrivals() -> Iterator[list[bytes]]:
    """All the whole lines that have come in, as soon as there is one. Long ones are cut short."""
    stream: Any = sys.stdin.buffer
    unfinished = b""
    while data := stream.read1(1 << 16):
        *lines, unfinished = (unfinished + data).split(b"\n")
        unfinished = unfinished[: 2 * MAX_LINE]
        yield lines
    if unfinished:
        yield [unfinished]
