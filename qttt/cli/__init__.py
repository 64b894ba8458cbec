"""The `qttt` command. Each command parses its options, calls a run and prints."""

import gc
import os
import signal
import sys
import threading
from typing import NoReturn

INTERRUPTED = 130
THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def main() -> NoReturn:
    """Set the process up, run the command line, and exit with its status."""
    # Start-up and the reader make many objects and little garbage, so collect less often.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, signal.default_int_handler)  # an agent's process is not told
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    is_engine = sys.argv[1:2] == ["engine"]
    if is_engine:
        # On a busy machine threads wait for each other, and moves are late.
        # numpy and torch read these as they load, which is still to come.
        os.environ.update(dict.fromkeys(THREAD_COUNTS, "1"))
    try:
        from qttt.cli.app import run

        status = run()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        status = INTERRUPTED
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if is_engine and threading.active_count() > 1:
        # A manager waits only a second after END, and Python would wait for the thread that is
        # compiling the search. Each function that it has finished is in the cache already.
        os._exit(status)
    gc.freeze()  # or the interpreter's exit would walk every object of pandas once more
    sys.exit(status)


def pbrain() -> NoReturn:
    """`qttt engine`, under a name that Piskvork will talk to through pipes."""
    sys.argv.insert(1, "engine")
    main()


def pbrain_patterns() -> NoReturn:
    """The same for `five-patterns`, as Piskvork passes no arguments."""
    sys.argv[1:1] = ["--from", "five-patterns"]
    pbrain()
