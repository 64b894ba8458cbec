"""A child process that answers each line with a line, in time, and leaves no process behind."""

import re
import subprocess
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from io import FileIO
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import cast

from qttt.agents.ask.faults import OutOfTime
from qttt.agents.ask.lifetime import start

MAX_LINE = 1 << 16  # bytes: room for a value of every cell of the biggest board
TICK = 0.2  # seconds: on Windows, Ctrl-C is not seen during a wait
KEPT = 10_000  # bytes of stderr: room for an error and the stack that follows it
ERROR = re.compile(r"\S*(Error|Exception)\b|.*\bpanic")  # how languages begin such a line
GRACE = 1.0  # seconds, for a process that has closed its output to give its exit code


class Stopped(Exception):
    """The process is gone. The message says what it did."""


class Silent(Stopped):
    """The process gave no answer in time."""


class Process:
    def __init__(self, command: Sequence[str]) -> None:
        child, end = start(command)
        self._child = child
        self._questions: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        self.stop = weakref.finalize(self, _stop, child, end, self._questions)
        stdin, stdout, stderr = cast(list[FileIO], [child.stdin, child.stdout, child.stderr])
        self._complaints = bytearray()  # the end of its stderr
        self._listener = Thread(target=_listen, args=(stderr, self._complaints), daemon=True)
        self._listener.start()
        relayed = (stdin, stdout, self._questions, self._answers)
        Thread(target=_relay, args=relayed, daemon=True).start()

    def ask(self, questions: list[str], timeout: float, deadline: float) -> Iterator[str]:
        """Yield the answers, each within `timeout` of the last. The caller must take them all."""
        self._questions.put("".join(f"{question}\n" for question in questions).encode())
        due, unfinished = len(questions), b""
        try:
            while due:
                data = self._wait(timeout, deadline)
                if not data and not unfinished.strip():
                    raise Stopped(self._how_it_ended())
                *lines, unfinished = (unfinished + (data or b"\n")).split(b"\n")
                if b"".join(lines[due:]).strip() or len(unfinished) > MAX_LINE:
                    shown = repr(data[:30].decode(errors="replace"))
                    raise Stopped(f"flooded its output with more than it was asked for: {shown}")
                for line in lines[:due]:
                    yield line.decode(errors="replace").strip().removeprefix("\ufeff")
                due -= len(lines[:due])
        except BaseException:  # after Ctrl-C too, its next answer would be to these questions
            self.stop()
            raise

    def _wait(self, timeout: float, deadline: float) -> bytes:
        """Return more of its output, or nothing if it has ended."""
        until = min(monotonic() + timeout, deadline)
        while (left := until - monotonic()) > 0:
            has_crashed = bool(self._child.poll())  # a child of its own may keep its output open
            with suppress(Empty):
                return self._answers.get(timeout=min(TICK, left))
            if has_crashed:
                return b""
        if until == deadline:
            raise OutOfTime
        if self._child.poll() is not None:
            return b""
        raise Silent(f"gave no answer in {timeout:g} s")

    def _how_it_ended(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(GRACE)
        self._listener.join(GRACE)
        code, said = self._child.returncode, self._complaints.decode(errors="replace").strip()
        ended = f"was ended by signal {-code}" if code and code < 0 else f"exited with code {code}"
        lines = said.splitlines()
        lines = list(filter(ERROR.match, lines)) or lines
        last_words = f", after {lines[-1][:100]!r}" if lines else ""
        return ("closed its output" if code is None else ended) + last_words


def _relay(
    stdin: FileIO, stdout: FileIO, questions: SimpleQueue[bytes | None], answers: SimpleQueue[bytes]
) -> None:
    """Pass questions to the process and its answers back, in a thread.

    It reads only while an answer is due, so a flood of output waits in the pipe and not in memory.
    """
    with stdin, stdout:
        while (question := questions.get()) is not None:
            with suppress(OSError):  # it has exited, which the read will show
                stdin.write(question)
            due, length = question.count(b"\n"), 0
            while due > 0 and length <= MAX_LINE and (data := stdout.read(MAX_LINE)):
                answers.put(data)
                due -= data.count(b"\n")
                length = len(data.rpartition(b"\n")[2]) + (0 if b"\n" in data else length)
            for _ in range(2 * (due > 0)):  # the end, once for a last unfinished line and once more
                answers.put(b"")


def _listen(stderr: FileIO, complaints: bytearray) -> None:
    """Keep the end of what the process writes to stderr, in a thread."""
    with stderr:
        while data := stderr.read(MAX_LINE):
            complaints[:] = (complaints + data)[-KEPT:]


def _stop(
    child: subprocess.Popen[bytes], end: Callable[[], object], questions: SimpleQueue[bytes | None]
) -> None:
    end()
    child.kill()
    child.wait()
    questions.put(None)
