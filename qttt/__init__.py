"""Learn tic-tac-toe by negamax Q-learning, prove the result, and look moves up.

>>> import qttt
>>> table = qttt.generate()
>>> qttt.verify(table).perfect
True
>>> qttt.move(table, "xx-oo----").move
3
"""

from typing import TYPE_CHECKING

from qttt.errors import InputError, QtttError, QtttWarning, WriteError
from qttt.version import __version__ as __version__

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
    "save",
    "train",
    "verify",
    "verify_each",
]

if TYPE_CHECKING:
    from qttt.api import (
        compare,
        export,
        generate,
        load,
        match,
        move,
        moves,
        open_source,
        program,
        save,
        train,
        verify,
        verify_each,
    )
    from qttt.judge.answers import Answer
    from qttt.judge.match import Match
    from qttt.judge.report import Report
    from qttt.table.qtable import Player, QTable
else:

    def __getattr__(name: str) -> object:
        # numpy loads on first use, so that the command is ready for Ctrl-C before it does.
        if name in __all__:
            from qttt import api

            return getattr(api, name)
        raise AttributeError(f"module 'qttt' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
