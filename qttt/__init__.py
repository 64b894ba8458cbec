"""Learn tic-tac-toe by negamax Q-learning, prove the result, and look moves up.

>>> import qttt
>>> table = qttt.generate()
>>> qttt.verify(table).perfect
True
>>> qttt.move(table, "xx_oo____").move
3
"""

from importlib import import_module
from typing import TYPE_CHECKING

from qttt.errors import InputError, QtttError, QtttWarning, WriteError
from qttt.version import __version__ as __version__

if TYPE_CHECKING:
    from qttt.agents.replay.report import Replay
    from qttt.api.compare import compare
    from qttt.api.diff import diff
    from qttt.api.explain import explain
    from qttt.api.export import export
    from qttt.api.generate import generate, save
    from qttt.api.gradebook import verify_each
    from qttt.api.match import match
    from qttt.api.move import move, moves
    from qttt.api.open import load, open_source, program
    from qttt.api.plot import plot
    from qttt.api.replay import replay
    from qttt.api.train import train
    from qttt.api.verify import verify
    from qttt.judge.answers import Answer
    from qttt.judge.diff import Diff
    from qttt.judge.explanation import Explanation
    from qttt.judge.report import Report
    from qttt.judge.tally import Match
    from qttt.table.qtable import Player, QTable

# Each name loads on first use, so that a command is ready for Ctrl-C before numpy has loaded.
_HOMES = {
    "Answer": "judge.answers",
    "Diff": "judge.diff",
    "Explanation": "judge.explanation",
    "Match": "judge.tally",
    "Player": "table.qtable",
    "QTable": "table.qtable",
    "Replay": "agents.replay.report",
    "Report": "judge.report",
    "compare": "api.compare",
    "diff": "api.diff",
    "explain": "api.explain",
    "export": "api.export",
    "generate": "api.generate",
    "load": "api.open",
    "match": "api.match",
    "move": "api.move",
    "moves": "api.move",
    "open_source": "api.open",
    "plot": "api.plot",
    "program": "api.open",
    "replay": "api.replay",
    "save": "api.generate",
    "train": "api.train",
    "verify": "api.verify",
    "verify_each": "api.gradebook",
}
__all__ = [
    "Answer",
    "Diff",
    "Explanation",
    "InputError",
    "Match",
    "Player",
    "QTable",
    "QtttError",
    "QtttWarning",
    "Replay",
    "Report",
    "WriteError",
    "compare",
    "diff",
    "explain",
    "export",
    "generate",
    "load",
    "match",
    "move",
    "moves",
    "open_source",
    "plot",
    "program",
    "replay",
    "save",
    "train",
    "verify",
    "verify_each",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'qttt' has no attribute {name!r}")
        return getattr(import_module(f"qttt.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
