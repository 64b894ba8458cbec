"""Positions as text."""

from string import ascii_lowercase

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


def draw_lettered(state: str, board: Board, last: int | None = None) -> str:
    """A compact grid, lettered and numbered at its edges. Cell `last`, from 0, is in brackets."""
    letters = "   " + "".join(f" {letter} " for letter in ascii_lowercase[: board.cols]).rstrip()
    texts = [
        ("({})" if cell == last else " {} ").format(letter.upper().replace("-", "."))
        for cell, letter in enumerate(state)
    ]
    rows = (
        f"{row + 1:>2} {''.join(texts[row * board.cols :][: board.cols])} {row + 1}"
        for row in range(board.rows)
    )
    return "\n".join([letters, *rows, letters])
