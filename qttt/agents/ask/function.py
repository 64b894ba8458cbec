"""A function that is called in this process."""

from collections.abc import Callable
from copy import copy
from functools import partial
from time import monotonic
from typing import Any

from qttt.agents.ask.faults import Fault
from qttt.agents.ask.host import caller_of, in_words
from qttt.agents.ask.signature import Signature
from qttt.game.board import Board
from qttt.words import printable


class Function:
    noun = "function"

    def __init__(self, function: Callable[..., Any], signature: Signature, board: Board) -> None:
        self.signature: Signature | None = signature
        self._arguments = partial(signature.arguments, board=board)
        self._call = caller_of(function, signature.is_numpy)

    def ask(self, states: list[str], deadline: float) -> list[Any]:
        """A call that has begun cannot be cut short, so the clock is read between calls."""
        answers = []
        for state in states:
            answers.append(self._answer(state))
            if monotonic() >= deadline:
                break
        return answers

    def _answer(self, state: str) -> Any:
        try:
            answer = self._call(*self._arguments(state))
        except (Exception, SystemExit) as error:
            fault = Fault(printable(f"in {state} the function {in_words(error)}"))
            fault.__cause__ = error
            return fault
        if hasattr(answer, "tolist"):  # an array or a tensor
            return answer.tolist()
        return copy(answer) if isinstance(answer, list | dict) else answer  # it may use it again

    def stop(self) -> None:
        pass
