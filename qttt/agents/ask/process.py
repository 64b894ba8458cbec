"""A child process that answers each line in time, and ends with all that it has started."""

import os
import re
import shutil
import signal
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import cast

from qttt.agents.ask.asking import OutOfTime
from qttt.errors import InputError, quoted
from qttt.files.text import text_of

MAX_LINE = 1 << 16  # bytes: room for a value of every cell of the biggest board
TICK = 0.2  # seconds: on Windows, Ctrl-C is not seen during a wait
KEPT = 10_000  # bytes of stderr: room for an error and the stack that follows it
ERROR = re.compile(  # how languages begin the line that names an error
    r"""
    \S* (Error|Exception) \b    # Python, Java and JavaScript
    | .* \b panic               # Go and Rust
    """,
    re.VERBOSE,
)
GRACE = 1.0  # seconds, for a process that has closed its output to give its exit code
End = Callable[[], None]
# It waits for its input to close, as that does however qttt ends, and then ends a process group.
WATCHDOG = 'read line; kill -s KILL -- "-$0"'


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
        due = len(questions)
        unfinished = b""
        try:
            while due:
                data = self._wait(timeout, deadline)
                if not data and not unfinished.strip():
                    raise Stopped(self._how_it_ended())
                unfinished += data or b"\n"  # the end of its output finishes a last line
                *lines, unfinished = unfinished.split(b"\n")
                surplus = b"".join(lines[due:]).strip()
                if surplus or len(unfinished) > MAX_LINE:
                    shown = repr(text_of(data[:30]))
                    raise Stopped(f"flooded its output with more than it was asked for: {shown}")
                for line in lines[:due]:
                    yield text_of(line).strip()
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
        code = self._child.returncode
        if code is None:
            ended = "closed its output"
        elif code < 0:
            ended = f"was ended by signal {-code}"
        else:
            ended = f"exited with code {code}"

        lines = text_of(self._complaints).strip().splitlines()
        if not lines:
            return ended
        errors = [line for line in lines if ERROR.match(line)]
        last_words = (errors or lines)[-1]
        return f"{ended}, after {last_words[:100]!r}"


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
            if not _relay_lines(stdout, answers, due=question.count(b"\n")):
                answers.put(b"")  # the end of its output, which finishes any last line
                answers.put(b"")  # and again, for a question that is still open after that


def _relay_lines(stdout: FileIO, answers: SimpleQueue[bytes], due: int) -> bool:
    """Pass on so many lines. Return False if the output ends first, or a line has no end."""
    unfinished = b""
    while due > 0:
        data = stdout.read(MAX_LINE)
        if not data:
            return False
        answers.put(data)
        due -= data.count(b"\n")
        unfinished = (unfinished + data).rpartition(b"\n")[2]
        if len(unfinished) > MAX_LINE:
            break
    return due <= 0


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


def start(words: Sequence[str]) -> tuple["subprocess.Popen[bytes]", End]:
    """Run a command. Return its process, and a function that ends it and all that it started."""
    program = _program_named(words[0])
    try:
        # In a session of its own, whatever it starts can be ended with it.
        child = subprocess.Popen(
            [program, *words[1:]],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise InputError(f"cannot run {quoted(words[0])}: {_cause(program, error)}") from error
    return child, _ending(child.pid)


def _program_named(word: str) -> str:
    """Look on the PATH, which on Windows finds npx.cmd for npx, and then in this folder."""
    if os.sep in word or "/" in word:
        return word
    on_the_path = shutil.which(word)
    if on_the_path:
        return on_the_path
    return str(Path(word).absolute()) if Path(word).is_file() else word


def _cause(program: str, error: OSError) -> str:
    """Say why a program cannot run. A script is called missing when its interpreter is."""
    if isinstance(error, FileNotFoundError):
        with suppress(OSError), Path(program).open("rb") as script:
            first_line = script.readline(200)
            if first_line.endswith(b"\r\n"):
                return "it has Windows line ends (CRLF); save it with LF"
            if first_line.startswith(b"#!"):
                interpreter = text_of(first_line[2:]).strip()
                return f"its first line names {quoted(interpreter)}, which does not exist"
    if isinstance(error, PermissionError) and Path(program).is_file():
        return "it is not executable; use chmod +x, or name its interpreter before it"
    return error.strerror or str(error)


if sys.platform == "win32":
    import ctypes
    import struct

    KILL_ON_JOB_CLOSE = 0x2000
    EXTENDED_LIMITS = 9
    SET_QUOTA_AND_TERMINATE = 0x0101
    LIMITS_BYTES = 144 if struct.calcsize("P") == 8 else 112

    def _ending(pid: int) -> End:
        """Put the process in a job, which Windows ends when qttt's handle to it is closed."""
        kernel = ctypes.WinDLL("kernel32")
        handle = ctypes.c_void_p
        kernel.CreateJobObjectW.restype = handle
        kernel.OpenProcess.restype = handle
        job = handle(kernel.CreateJobObjectW(None, None))
        limits = struct.pack("<16xI", KILL_ON_JOB_CLOSE).ljust(LIMITS_BYTES, b"\0")
        kernel.SetInformationJobObject(job, EXTENDED_LIMITS, limits, LIMITS_BYTES)
        process = handle(kernel.OpenProcess(SET_QUOTA_AND_TERMINATE, False, pid))
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)

        def end() -> None:
            kernel.TerminateJobObject(job, 1)
            kernel.CloseHandle(job)

        return end

else:

    def _ending(pid: int) -> End:
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", WATCHDOG, str(pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

        def end() -> None:
            with suppress(OSError):  # it has ended already
                os.killpg(pid, signal.SIGKILL)
            watchdog.kill()
            watchdog.communicate()

        return end
