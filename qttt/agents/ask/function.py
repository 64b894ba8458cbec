"""A function of the state, called in this process."""

from collections.abc import Callable
from copy import copy
from typing import Any

from qttt.agents.ask.survey import Fault
from qttt.words import printable


class Function:
    noun = "function"

    def __init__(self, function: Callable[[str], Any]) -> None:
        self._function = function

    def ask(self, states: list[str]) -> list[Any]:
        return list(map(self._answer, states))

    def _answer(self, state: str) -> Any:
        try:
            answer = self._function(state)
        except (Exception, SystemExit) as error:
            cause = printable(f"{type(error).__name__}: {error}")[:200]
            fault = Fault(f"in {state} the function raised {cause}")
            fault.__cause__ = error
            return fault
        if hasattr(answer, "tolist"):  # an array or a tensor
            return answer.tolist()
        return copy(answer) if isinstance(answer, list | dict) else answer  # it may use it again

    def stop(self) -> None:
        pass
