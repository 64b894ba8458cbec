"""Serves one function of someone's Python file: `python host.py FILE NAME [numpy]`.

It answers a first line once the file is loaded. Each further line has a board and the mover's mark
as JSON, and gets a line of JSON. It imports no qttt, so that the agent's process starts quickly.
"""

import inspect
import io
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec, SourceFileLoader
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

MAX_READS = 1_000  # of stdin for one answer: so many can only be a loop that waits for a person
WAITED = "waited for input(); only a block under __main__ may"
agent = ModuleType("agent")


def __getattr__(name: str) -> Any:
    """Find the agent's classes here too, as a pickle that it wrote as a script names `__main__`."""
    return getattr(agent, name)


class _NoFunction(Exception):
    pass


class _NoInput(io.TextIOWrapper):
    """An empty stdin, which ends the process if the agent goes on reading it."""

    def __init__(self, answers: TextIO) -> None:
        super().__init__(io.BytesIO())  # Windows takes its null device for a terminal
        self.answers = answers
        self.reads = 0

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        self.reads += 1
        if self.reads > MAX_READS:  # the loop would catch an exception
            print(json.dumps({"fatal": WAITED}), file=self.answers, flush=True)
            os._exit(1)
        return ""


def main(path: Path, name: str, as_numpy: bool) -> None:
    questions, answers = _own_streams()
    stdin = _NoInput(answers)
    sys.stdin = stdin
    call = None
    for line in questions:
        stdin.reads = 0
        try:
            if call:
                reply = _as_json(call(*json.loads(line)))
            else:
                _load(path)
                function = _function_named(name)
                call = caller_of(function, as_numpy)
                reply = json.dumps({"takes_mark": takes_mark(function)})
        except (Exception, SystemExit) as error:
            reply = json.dumps({"fault": in_words(error)})
        print(reply, file=answers, flush=True)


def _own_streams() -> tuple[TextIO, TextIO]:
    """Take stdin and stdout for the protocol, so that the agent can neither read nor write them."""
    streams = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    return streams


def _load(path: Path) -> None:
    """Run the file as a module, from its own folder."""
    os.chdir(path.parent)
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    sys.dont_write_bytecode = True
    agent.__name__ = "agent" if path.stem in sys.modules else path.stem
    agent.__file__ = str(path)
    agent.__package__ = _package_of(path.parent)
    loader = SourceFileLoader(agent.__name__, str(path))
    agent.__spec__ = ModuleSpec(f"{agent.__package__}.{agent.__name__}", loader)
    sys.modules[agent.__name__] = agent
    loader.exec_module(agent)


def _package_of(folder: Path) -> str:
    """Make the file's folder a package, for its relative imports, and return that name."""
    root = folder
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root = root.parent
    if root != folder:
        sys.path.append(str(root))
        return ".".join(folder.relative_to(root).parts)
    package = ModuleType("_submission")
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    return package.__name__


def _function_named(name: str) -> Any:
    """Find a function, or a method of an object or of a class that needs no arguments."""
    owner: Any = None
    function: Any = agent
    for part in name.split("."):
        owner = function
        function = getattr(owner, part, None)
    if not callable(function):
        raise _NoFunction(f"has no function named {name!r}")
    is_plain = inspect.isclass(owner) and inspect.isfunction(inspect.getattr_static(owner, part))
    if not is_plain or len(_required(function)) < 2:  # then it has no parameter for self
        return function
    needed = _required(owner)
    if needed:
        cause = f"needs {', '.join(needed)} to make {name.rpartition('.')[0]}"
        raise _NoFunction(f"{cause}; make an object in the file, and name its method")
    return getattr(owner(), part)


def caller_of(function: Callable[..., Any], as_numpy: bool) -> Callable[[Any, Any], Any]:
    """Wrap a function to take a board and the mover's mark, which it gets only if it needs it."""
    has_mark = takes_mark(function)

    def call(board: Any, mark: Any) -> Any:
        if as_numpy:
            import numpy as np

            board = np.array(board)
        return function(board, mark) if has_mark else function(board)

    return call


def takes_mark(function: Callable[..., Any]) -> bool:
    return len(_required(function)) > 1


def _required(function: Any) -> list[str]:
    """Name the positional parameters that have no default."""
    # A decorator that does not just pass its arguments on may supply some of them itself.
    code = getattr(function, "__code__", None)
    passes_on = code is None or bool(code.co_flags & inspect.CO_VARARGS)
    try:
        parameters = inspect.signature(function, follow_wrapped=passes_on).parameters.values()
    except (TypeError, ValueError):  # it is compiled, and does not say
        return []
    positional = (each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD)
    return [each.name for each in positional if each.default is each.empty]


def _as_json(answer: Any) -> str:
    if isinstance(answer, Mapping):
        return json.dumps({"pairs": list(answer.items())}, default=_plain)
    return json.dumps({"answer": answer}, default=_plain)


def _plain(thing: Any) -> Any:
    """Convert something that JSON cannot hold, such as an array, to something that it can."""
    if hasattr(thing, "tolist"):  # an array or a tensor
        return thing.tolist()
    return float(thing) if isinstance(thing, Number) else repr(thing)[:60]  # type: ignore[arg-type]


def in_words(error: BaseException) -> str:
    """Say what the agent did, as in "raised KeyError: 3 (agent.py, line 7)"."""
    if isinstance(error, _NoFunction):
        return str(error)
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return WAITED
    if isinstance(error, SystemExit):
        return f"exited with code {error.code or 0}"[:200]
    return f"raised {type(error).__name__}: {error}"[:200].rstrip(": ") + _place_of(error)


def _place_of(error: BaseException) -> str:
    """Name the last line of the agent's own code that the error passed through."""
    here = str(Path(__file__).parent)
    places = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        if not frame.f_code.co_filename.startswith((here, "<frozen")):
            places.append((frame.f_code.co_filename, line))
    if not places:
        return ""

    first_file, _ = places[0]
    folder = str(Path(first_file).parent)
    own = [
        (file, line) for file, line in places if file.startswith(folder) and "-packages" not in file
    ]
    file, line = (own or places)[-1]
    return f" ({Path(file).name}, line {line})"


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], as_numpy="numpy" in sys.argv[3:])
