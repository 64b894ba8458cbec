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
    from qttt.api.compare import compare
    from qttt.api.export import export
    from qttt.api.generate import generate, save
    from qttt.api.gradebook import verify_each
    from qttt.api.match import match
    from qttt.api.move import move, moves
    from qttt.api.open import load, open_source, program
    from qttt.api.replay import replay
    from qttt.api.train import train
    from qttt.api.verify import verify
    from qttt.judge.answers import Answer
    from qttt.judge.match import Match
    from qttt.judge.report import Report
    from qttt.table.qtable import Player, QTable

# Each name loads on first use, so that a command is ready for Ctrl-C before numpy has loaded.
_HOMES = {
    **{name: f"api.{name}" for name in ("compare", "export", "match", "replay", "train", "verify")},
    **dict.fromkeys(("generate", "save"), "api.generate"),
    **dict.fromkeys(("load", "open_source", "program"), "api.open"),
    **dict.fromkeys(("move", "moves"), "api.move"),
    **dict.fromkeys(("Player", "QTable"), "table.qtable"),
    "verify_each": "api.gradebook",
    "Answer": "judge.answers",
    "Match": "judge.match",
    "Report": "judge.report",
}
__all__ = [
    "Answer",
    "InputError",
    "Match",
    "Player",
    "QTable",
    "QtttError",
    "QtttWarning",
    "Report",
    "WriteError",
    "compare",
    "export",
    "generate",
    "load",
    "match",
    "move",
    "moves",
    "open_source",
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
