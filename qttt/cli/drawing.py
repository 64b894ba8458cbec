"""Boards and counts as text."""

from qttt.game.board import Board


def draw(state: str, board: Board, labels: dict[int, str] | None = None) -> str:
    """The grid. An empty cell shows its label, by default its number; cells count from 1."""
    labels = labels or {}
    texts = [
        labels.get(cell, str(cell)) if letter == "-" else letter.upper()
        for cell, letter in enumerate(state, 1)
    ]
    width = max(map(len, texts))
    rows = (
        " " + " | ".join(text.center(width) for text in texts[start : start + board.cols]).rstrip()
        for start in range(0, board.cells, board.cols)
    )
    return ("\n" + "+".join(["-" * (width + 2)] * board.cols) + "\n").join(rows)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: list[int] | list[str], word: str = "and") -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} {word} {last}" if others else last
