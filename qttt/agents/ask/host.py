"""Serves one function of someone's Python file: `python host.py FILE NAME`. It imports no qttt.

It answers a first line once the file is loaded, and then each state, with a line of JSON.
"""

import io
import json
import os
import sys
from collections.abc import Callable, Mapping
from functools import reduce
from importlib.machinery import SourceFileLoader
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

agent = ModuleType("agent")


def __getattr__(name: str) -> Any:
    """Find the agent's classes here too, as a pickle that it wrote as a script names `__main__`."""
    return getattr(agent, name)


def main(path: Path, name: str) -> None:
    questions, answers = _own_streams()
    functions: list[Callable[[str], Any]] = []
    for line in questions:
        try:
            if functions:
                reply = _as_json(functions[0](line.strip()))
            else:
                functions.append(_load(path, name))
                reply = "{}"
        except (Exception, SystemExit) as error:
            reply = json.dumps({"fault": _in_words(error)})
        print(reply, file=answers, flush=True)


def _own_streams() -> tuple[TextIO, TextIO]:
    """Take stdin and stdout for the protocol, so that the agent can neither read nor write them."""
    streams = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    sys.stdin = io.TextIOWrapper(io.BytesIO())  # Windows takes its null device for a terminal
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    return streams


def _load(path: Path, name: str) -> Any:
    """Run the file as a module, from its own folder, and return the named function."""
    os.chdir(path.parent)
    sys.path.insert(0, str(path.parent))
    sys.argv, sys.dont_write_bytecode = [str(path)], True
    agent.__name__ = "agent" if path.stem in sys.modules else path.stem
    agent.__file__ = str(path)
    sys.modules[agent.__name__] = agent
    SourceFileLoader(agent.__name__, str(path)).exec_module(agent)
    function = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), agent)  # type: ignore[arg-type, return-value]
    if not callable(function):
        raise _NoFunction(f"has no function named {name!r}")
    return function


class _NoFunction(Exception):
    pass


def _as_json(answer: Any) -> str:
    if isinstance(answer, Mapping):
        return json.dumps({"pairs": list(answer.items())}, default=_plain)
    return json.dumps({"answer": answer}, default=_plain)


def _plain(thing: Any) -> Any:
    """Convert something that JSON cannot hold, such as an array, to something that it can."""
    if hasattr(thing, "tolist"):  # an array or a tensor
        return thing.tolist()
    return float(thing) if isinstance(thing, Number) else repr(thing)[:60]  # type: ignore[arg-type]


def _in_words(error: BaseException) -> str:
    if isinstance(error, _NoFunction):
        return str(error)
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return "waited for input(); only a block under __main__ may"
    if isinstance(error, SystemExit):
        return f"exited with code {error.code or 0}"[:200]
    return f"raised {type(error).__name__}: {error}"[:200]


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
