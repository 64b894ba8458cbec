"""Agents that run in a process of their own: a command, and a function in a Python file."""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from qttt.agents.ask.process import Process, Silent, Stopped
from qttt.agents.ask.survey import Fault
from qttt.checks import named, number
from qttt.errors import InputError
from qttt.words import printable, quoted

# Seconds for each answer. A plain minimax in Python takes up to 10 over the empty board, and
# several times that if it copies numpy arrays.
TIMEOUT = 60.0
LOAD = "load"  # the host's first question
HOST = Path(__file__).with_name("host.py")


class Program:
    """A command that reads a state on each line and answers with a cell, as `qttt move -` does."""

    noun = "program"

    def __init__(self, words: tuple[str, ...], timeout: float | None) -> None:
        self._words = words
        self._process: Process | None = None
        self._timeout = TIMEOUT if timeout is None else number("timeout", timeout, 0.001, 86_400)

    def ask(self, states: list[str]) -> list[Any]:
        return self._replies(states, lambda state: f"in {state} the {self.noun}")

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

    def _replies(self, questions: list[str], who: Callable[[str], str]) -> list[Any]:
        """Ask the process, starting it if need be. `who` begins an error message."""
        if self._process is None or not self.is_running:
            self._process = self._started()
        answers: list[Any] = []
        try:
            for line in self._process.ask(questions, self._timeout):
                answers.append(self._answer(questions[len(answers)], line))
        except Stopped as error:
            advice = f"; {self._if_silent()}" if isinstance(error, Silent) else ""
            cause = f"{who(questions[len(answers)])} {error}{advice}"
            raise InputError(printable(cause)) from error
        return answers

    def _started(self) -> Process:
        try:
            return Process(self._words)
        except OSError as error:
            raise InputError(f"cannot run {quoted(self._words[0])}: {error.strerror}") from error

    def _if_silent(self) -> str:
        return f"it may need to flush its output after each line, or a longer {named('timeout')}"


class PythonFile(Program):
    """A function in a Python file, which `host.py` serves from a process of its own."""

    noun = "function"

    def __init__(self, path: Path, function: str, timeout: float | None) -> None:
        # With -P the host's own folder is not where the agent's imports are looked for.
        super().__init__((sys.executable, "-P", str(HOST), str(path.absolute()), function), timeout)
        self._path = path

    def ask(self, states: list[str]) -> list[Any]:
        if not self.is_running:
            who = f"on loading, {self._path}"
            if fault := self._replies([LOAD], lambda _: who)[0]:
                self.stop()
                raise InputError(printable(f"{who} {fault}"))
        return super().ask(states)

    def _answer(self, state: str, line: str) -> Any:
        reply = json.loads(line)
        if state == LOAD:
            return reply.get("fault")
        if "fault" in reply:
            return Fault(printable(f"in {state} the function {reply['fault']}"))
        if "answer" in reply:
            return reply["answer"]
        return {key if isinstance(key, int | float) else str(key): v for key, v in reply["pairs"]}

    def _if_silent(self) -> str:
        return f"if it is only slow, give a longer {named('timeout')}"
