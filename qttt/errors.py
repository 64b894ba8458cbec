"""What qttt raises and warns. Every message is one line, fit to show to a user."""

from importlib.util import find_spec


class QtttError(Exception):
    """The base of every error that qttt raises on purpose."""


class InputError(QtttError, ValueError):
    """An option, a state or a file cannot be used. The command exits with 2."""


class FileError(InputError):
    """A table or network file is missing, damaged or ambiguous."""


class WriteError(QtttError):
    """A file could not be written. The command exits with 1."""


class QtttWarning(UserWarning):
    """The work went on, but something about the input deserves a look."""


def require_extra(module: str, extra: str, purpose: str) -> None:
    """Say what to install unless `module`, which the optional `extra` brings, is there."""
    if find_spec(module) is None:
        raise InputError(
            f'{purpose} needs {module}: run pip install ".[{extra}]" in the qttt folder'
        )


def require_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse a value outside low..high. NaN is outside every range."""
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}")


def quoted(text: str) -> str:
    """A user's text as it may stand in a message: short, on one line, control codes escaped."""
    return repr(text if len(text) <= 40 else text[:37] + "...")
