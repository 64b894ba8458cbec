"""One position as a heat map of the table's values. Lengths are in inches."""

from typing import Any

from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.patches import Rectangle

from qttt.game.board import Board
from qttt.judge.answers import Answer
from qttt.plots.figure import FAINT, INK, Picture, Point

CELL = 1.7
MARGIN = 0.4
TOP = 0.9  # room for the title
BOTTOM = 1.2  # and for the key
SCALE = 1.6  # and, at the right, for the colour scale
LEAST_WIDTH = 7.5  # which the key needs
# From the lowest value through 0 to the highest. They grow steadily lighter, so they can be told
# apart in grey and by colour-blind readers.
COLOURS = LinearSegmentedColormap.from_list("values", ["#17356B", "#A9C2DA", "#FFF3A3"])
NO_VALUE = "#FFFFFF"
DARK_BELOW = 0.22  # the share of the colour scale on which white text is the easier to read


def draw_heat_map(answer: Answer, board: Board, largest: float) -> Picture:
    """Draw the position. The colours run from minus to plus `largest`, as in all of its table."""
    width = max(LEAST_WIDTH, MARGIN + board.cols * CELL + SCALE)
    picture = Picture(width, TOP + board.rows * CELL + BOTTOM)

    centres = []
    for cell in range(board.cells):
        row, col = divmod(cell, board.cols)
        centres.append((MARGIN + (col + 0.5) * CELL, TOP + (row + 0.5) * CELL))
    for cell, centre in enumerate(centres, 1):
        _draw_cell(picture, centre, answer, cell, largest)
    picture.draw_marks(list(zip(centres, answer.state, strict=True)), CELL)

    side = answer.turn.upper()
    title = f"{side} to move. The table plays cell {answer.move}: a {answer.outcomes[answer.move]}"
    picture.write((MARGIN, TOP / 2), title, 18, ha="left", weight="bold")
    key = (
        "\u2605 is the move that the table plays, and \u2606 a move of the same value.\n"
        "The number and the shade are the table's value. Lighter is higher.\n"
        "The words are the true outcome of the move, with best play after it."
    )
    below = TOP + board.rows * CELL + BOTTOM / 2
    picture.write((MARGIN, below), key, 13, ha="left", color=FAINT, linespacing=1.4)
    _draw_scale(picture, board, largest, f"value for {side}")
    return picture


def _draw_cell(picture: Picture, centre: Point, answer: Answer, cell: int, largest: float) -> None:
    """Draw a cell's square, and for an empty one its number, its value and its outcome."""
    x, y = centre
    if answer.state[cell - 1] != "-":
        _draw_square(picture, centre, CELL, facecolor="white", edgecolor=FAINT)
        return

    value = answer.values.get(cell)
    share = None if value is None else (value + largest) / (2 * largest)  # of the colour scale
    ink = "white" if share is not None and share < DARK_BELOW else "black"
    shade = NO_VALUE if share is None else COLOURS(share)
    _draw_square(picture, centre, CELL, facecolor=shade, edgecolor=INK)

    corner = 0.36 * CELL
    picture.write((x - corner, y - corner), str(cell), 13, color=ink)
    number = "no value" if value is None else f"{value:z.6g}"
    picture.write((x, y - 0.04 * CELL), number, 18 if len(number) < 10 else 14, color=ink)
    outcome = str(answer.outcomes[cell])
    picture.write((x, y + 0.2 * CELL), outcome, 18, color=ink, weight="bold")
    if cell == answer.move:
        _draw_square(picture, centre, 0.95 * CELL, fill=False, edgecolor=ink, linewidth=5)
        if _is_wrong(answer):
            picture.write((x, y + corner), "a wrong move", 12, color=ink, style="italic")
    if cell in answer.best:
        star = "\u2605" if cell == answer.move else "\u2606"
        picture.write((x + 0.9 * corner, y - 0.9 * corner), star, 26, color=ink)


def _is_wrong(answer: Answer) -> bool:
    """Whether another move has a better result than the one that the table plays."""
    results = {outcome.result for outcome in answer.outcomes.values()}
    best = next(result for result in ("win", "draw", "loss") if result in results)
    return answer.outcome != best


def _draw_square(picture: Picture, centre: Point, side: float, **style: Any) -> None:
    x, y = centre
    picture.paper.add_patch(Rectangle((x - side / 2, y - side / 2), side, side, **style))


def _draw_scale(picture: Picture, board: Board, largest: float, label: str) -> None:
    shades = ScalarMappable(Normalize(-largest, largest), COLOURS)
    place = (MARGIN + board.cols * CELL + 0.25, TOP, 0.25, board.rows * CELL)
    axes = picture.paper.inset_axes(place, transform=picture.paper.transData)
    scale = picture.colorbar(shades, cax=axes)
    scale.set_label(label, fontsize=14)
    axes.tick_params(labelsize=13)
