"""Small pieces of sentences."""

from collections.abc import Iterable


def quoted(text: str) -> str:
    """A user's text as it may stand in a message: short, on one line, control codes escaped."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def printable(text: str) -> str:
    """`text` on one line, whatever a file name in it holds."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], word: str = "and") -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} {word} {last}" if others else last


def short_number(value: float | None) -> str:
    """A value to three significant digits."""
    return f"{float(f'{value:.3g}') + 0.0:g}"
