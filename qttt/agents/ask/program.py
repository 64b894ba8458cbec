"""Agents that run in a process of their own: a command, and a function in a Python file."""

import json
import re
import sys
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from qttt.agents.ask.asking import Crash, Fault, OutOfTime
from qttt.agents.ask.process import Process, Silent, Stopped
from qttt.agents.ask.signature import Signature
from qttt.checks import named, number
from qttt.errors import InputError, TooSlow, printable
from qttt.game.board import Board
from qttt.game.state import shown

# Seconds for each answer. A plain minimax in Python takes up to 10 over the empty board, and
# several times that if it copies numpy arrays.
TIMEOUT = 60.0
PIPE_BYTES = 4_096  # on Windows. A batch is sent whole before any answer is read, so it must fit.
LOAD = "load"  # the host's first question
HOST = Path(__file__).with_name("host.py")


class Program:
    """A command that reads a state on each line and answers with a cell, as `qttt move -` does."""

    noun = "program"
    signature: Signature | None = None

    def __init__(self, words: tuple[str, ...], timeout: float | None) -> None:
        self._words = words
        self._process: Process | None = None
        self._timeout = TIMEOUT if timeout is None else number("timeout", timeout, 0.001, 86_400)

    def ask(self, states: list[str], deadline: float) -> list[Any]:
        return self._replies(states, deadline, lambda each: f"in {shown(each)} the {self.noun}")

    def call(self, state: str) -> str:
        return f"given the line {state}, it"

    def _question(self, state: str) -> str:
        return state

    def _answer(self, state: str, line: str) -> Any:
        if line.lower().startswith("error:"):
            return None
        return int(line) if re.fullmatch(r"-?[0-9]{1,9}", line) else line

    def stop(self) -> None:
        if self._process:
            self._process.stop()

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.stop.alive

    def _replies(self, states: list[str], deadline: float, who: Callable[[str], str]) -> list[Any]:
        """Ask the process, starting it if need be. `who` begins an error message."""
        if self._process is None or not self.is_running:
            self._process = Process(self._words)
        questions = _as_many_as_fit([self._question(state) for state in states])
        answers: list[Any] = []
        try:
            for line in self._process.ask(questions, self._timeout, deadline):
                answers.append(self._answer(states[len(answers)], line))
        except Silent as error:
            self.stop()
            cause = f"{who(states[len(answers)])} {error}; {self._if_silent()}"
            raise TooSlow(printable(cause)) from error
        except Stopped as error:
            self.stop()
            answers.append(Crash(printable(f"{who(states[len(answers)])} {error}")))
        except OutOfTime:
            if not answers:
                raise
        return answers

    def _if_silent(self) -> str:
        return f"it may need to flush its output after each line, or a longer {named('timeout')}"


class PythonFile(Program):
    """A function in a Python file, which `host.py` serves from a process of its own."""

    noun = "function"

    def __init__(
        self, path: Path, function: str, signature: Signature, board: Board, timeout: float | None
    ) -> None:
        # With -P the host's own folder is not where the agent's imports are looked for.
        words = (sys.executable, "-P", str(HOST), str(path.absolute()), function)
        super().__init__((*words, "numpy") if signature.is_numpy else words, timeout)
        self.signature = signature
        self._path = path
        self._arguments = partial(signature.arguments, board=board)
        self._call = partial(signature.call, function, board=board)
        self._takes_mark = False  # until the file is loaded

    def call(self, state: str) -> str:
        return self._call(state, takes_mark=self._takes_mark)

    def ask(self, states: list[str], deadline: float) -> list[Any]:
        if not self.is_running:
            self._load(deadline)
        return super().ask(states, deadline)

    def _load(self, deadline: float) -> None:
        who = f"on loading, {self._path}"
        try:
            fault = self._replies([LOAD], deadline, lambda _: who)[0]
        except OutOfTime:
            raise TooSlow(printable(f"{who} did not finish within {named('time_limit')}")) from None
        if isinstance(fault, Crash):
            raise InputError(str(fault))
        if fault:
            self.stop()
            raise InputError(printable(f"{who} {fault}"))

    def _question(self, state: str) -> str:
        return state if state == LOAD else json.dumps(self._arguments(state))

    def _answer(self, state: str, line: str) -> Any:
        try:
            return self._decoded(state, json.loads(line))
        except RecursionError:
            return Fault(f"in {shown(state)} the function gave an answer that is nested too deep")

    def _decoded(self, state: str, reply: dict[str, Any]) -> Any:
        if "fatal" in reply:
            raise Stopped(reply["fatal"])
        if state == LOAD:
            self._takes_mark = reply.get("takes_mark", False)
            return reply.get("fault")
        if "fault" in reply:
            return Fault(printable(f"in {shown(state)} the function {reply['fault']}"))
        if "answer" in reply:
            return reply["answer"]
        return {_as_key(move): value for move, value in reply["pairs"]}

    def _if_silent(self) -> str:
        return f"if it is only slow, give a longer {named('timeout')}"


def _as_many_as_fit(questions: list[str]) -> list[str]:
    """The first questions that fit in a pipe together, and at least one."""
    sizes = accumulate(len(question) + len("\n") for question in questions)
    count = sum(size <= PIPE_BYTES for size in sizes)
    return questions[: max(count, 1)]


def _as_key(move: Any) -> Any:
    """Make a move fit to be a dict's key. JSON has turned a (row, column) into a list."""
    if isinstance(move, list):
        return tuple(map(_as_key, move))
    return move if isinstance(move, int | float) else str(move)
