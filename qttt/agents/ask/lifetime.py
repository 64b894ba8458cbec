"""Start an agent's process, which ends with all that it starts, even if qttt is killed."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from qttt.errors import InputError
from qttt.words import quoted

End = Callable[[], None]
# It waits for its input to close, as that does however qttt ends, and then ends a process group.
WATCHDOG = 'read line; kill -s KILL -- "-$0"'


def start(words: Sequence[str]) -> tuple["subprocess.Popen[bytes]", End]:
    """Run a command. Return its process, and a function that ends it and all that it started."""
    program, pipe = _program_named(words[0]), subprocess.PIPE
    try:
        # In a session of its own, whatever it starts can be ended with it.
        child = subprocess.Popen(
            [program, *words[1:]],
            bufsize=0,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
    except OSError as error:
        raise InputError(f"cannot run {quoted(words[0])}: {_cause(program, error)}") from error
    return child, _ending(child.pid)


def _program_named(word: str) -> str:
    """Look on the PATH, which on Windows finds npx.cmd for npx, and then in this folder."""
    if os.sep in word or "/" in word:
        return word
    return shutil.which(word) or (str(Path(word).absolute()) if Path(word).is_file() else word)


def _cause(program: str, error: OSError) -> str:
    """The system says that a script is not there, when what it cannot find is the interpreter."""
    if isinstance(error, FileNotFoundError):
        with suppress(OSError), Path(program).open("rb") as script:
            first_line = script.readline(200)
            if first_line.endswith(b"\r\n"):
                return "it has Windows line ends (CRLF); save it with LF"
            if first_line.startswith(b"#!"):
                interpreter = first_line[2:].decode(errors="replace").strip()
                return f"its first line names {quoted(interpreter)}, which does not exist"
    if isinstance(error, PermissionError) and Path(program).is_file():
        return "it is not executable; use chmod +x, or name its interpreter before it"
    return error.strerror or str(error)


if sys.platform == "win32":
    import ctypes
    import struct

    KILL_ON_JOB_CLOSE, EXTENDED_LIMITS, SET_QUOTA_AND_TERMINATE = 0x2000, 9, 0x0101
    LIMITS_BYTES = 144 if struct.calcsize("P") == 8 else 112

    def _ending(pid: int) -> End:
        """Put the process in a job, which Windows ends when qttt's handle to it is closed."""
        kernel, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = handle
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
