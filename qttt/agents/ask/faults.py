"""What can go wrong in asking an agent, short of its process ending."""

from qttt.errors import InputError


class Fault(InputError):
    """The agent raised or answered nonsense, and is still there to be asked about other states."""


class Nonsense(Fault):
    """The agent gave an answer, which is no legal move and no set of values."""


class OutOfTime(Exception):
    """The time limit for the whole source has passed."""
