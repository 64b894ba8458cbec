"""Learn tic-tac-toe by negamax Q-learning, prove the result, and look moves up.

>>> import qttt
>>> table = qttt.generate()
>>> qttt.verify(table).perfect
True
>>> qttt.move(table, "xx-oo----").move
3
"""

from importlib import import_module
from typing import TYPE_CHECKING

from qttt.errors import InputError, QtttError, QtttWarning, WriteError

__version__ = "1.0.0"
__all__ = [
    "Answer",
    "InputError",
    "QTable",
    "QtttError",
    "QtttWarning",
    "Report",
    "WriteError",
    "generate",
    "load",
    "move",
    "open_source",
    "save",
    "verify",
]

if TYPE_CHECKING:
    from qttt.api import Answer, QTable, Report, generate, load, move, open_source, save, verify
else:

    def __getattr__(name: str) -> object:
        # numpy loads on first use, so that the command is ready for Ctrl-C before it does.
        if name in __all__:
            return getattr(import_module("qttt.api"), name)
        raise AttributeError(f"module 'qttt' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
