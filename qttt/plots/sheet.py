"""A 3x3 table's strategy as a sheet of small boards. Lengths are in inches."""

from dataclasses import dataclass, field
from math import ceil, inf, sqrt

from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle

from qttt.errors import counted
from qttt.judge.strategy import Decision, Strategy
from qttt.plots.figure import FAINT, POINTS_AN_INCH, Picture, Point

PAGE_WIDTH = 8.27  # of A4, which is the narrower
PAGE_HEIGHT = 11.0  # of Letter, which is the shorter
MARGIN = 0.5  # which any printer can do
TOP = 1.5  # room for the title and the two lines
BOTTOM = 0.75  # and for the key
HEADING = 0.4
CAPTION = 0.25  # under each board
LARGE_BOARDS = 5  # in a row, if the strategy then fits one page
SMALL_BOARDS = 8
RULE_FIRST = (
    "If you can win now, do it. If the other player could win next, block them.\n"
    "Otherwise find your board below, turned or in a mirror if need be, and play on the star."
)
BOARDS_FIRST = (  # for a table that sometimes passes over a win or a block
    "Find your board below, and play on the star. Not there? Turn it, or picture it in a mirror.\n"
    "Still not there? Then win if you can, or else block the other player."
)
RIGHT = "#0072B2"
WRONG = "#B03A00"
WRONG_SHADE = "#F6C9AE"
NO_VALUE_SHADE = "#E4E4E4"


@dataclass
class Page:
    """What goes where on one page."""

    width: float
    board_size: float
    height: float = TOP  # that is filled so far
    headings: list[tuple[float, str]] = field(default_factory=list)  # each with its distance down
    boards: list[tuple[Point, Decision]] = field(default_factory=list)  # with its top left corner


def draw_sheet(strategies: list[Strategy], *, on_pages: bool) -> list[Picture]:
    """Draw every board: on as many pages as they need, or else in one picture that grows."""
    pages = _laid_out(strategies, LARGE_BOARDS, PAGE_WIDTH, PAGE_HEIGHT)
    if len(pages) > 1 and on_pages:
        pages = _laid_out(strategies, SMALL_BOARDS, PAGE_WIDTH, PAGE_HEIGHT)
    elif len(pages) > 1:
        count = sum(len(strategy.decisions) for strategy in strategies)
        columns = max(SMALL_BOARDS, ceil(sqrt(count)))
        pages = _laid_out(strategies, columns, PAGE_WIDTH * columns / SMALL_BOARDS, inf)

    pictures = []
    for number, page in enumerate(pages, 1):
        picture = Picture(page.width, max(PAGE_HEIGHT, page.height + BOTTOM))
        _write_words(picture, page, strategies)
        if len(pages) > 1:
            corner = (page.width - MARGIN, MARGIN + 0.1)
            picture.write(corner, f"Page {number} of {len(pages)}", 10, ha="right")
        _draw_boards(picture, page)
        pictures.append(picture)
    return pictures


def _laid_out(strategies: list[Strategy], columns: int, width: float, height: float) -> list[Page]:
    """Put each side's boards in rows under a heading, and start a new page when one is full."""
    pitch = (width - 2 * MARGIN) / columns  # from one board to the next
    size = 0.82 * pitch
    row_height = size + CAPTION + 0.08 * pitch
    pages = [Page(width, size)]

    for strategy in strategies:
        decisions = strategy.decisions
        rows = [decisions[start : start + columns] for start in range(0, len(decisions), columns)]
        for number, row in enumerate(rows or [[]]):
            needed = row_height + (HEADING if number == 0 else 0)
            if pages[-1].height + needed + BOTTOM > height:
                pages.append(Page(width, size))
            page = pages[-1]
            if number == 0 or not page.headings:
                page.headings.append((page.height + HEADING / 2, _heading(strategy)))
                page.height += HEADING
            for column, decision in enumerate(row):
                page.boards.append(((MARGIN + column * pitch, page.height), decision))
            if row:
                page.height += row_height
    return pages


def _title(strategies: list[Strategy]) -> str:
    never_loses = all(strategy.rates and strategy.rates.loss == 0 for strategy in strategies)
    return "How never to lose at tic-tac-toe" if never_loses else "How this table plays tic-tac-toe"


def _heading(strategy: Strategy) -> str:
    side = "As X, who starts" if strategy.turn == "x" else "As O, who goes second"
    if strategy.rates is None:
        return f"{side}: the table has no values"
    boards = counted(len(strategy.decisions), "board")
    rates = f"wins {strategy.rates.win:.1%} and loses {strategy.rates.loss:.1%}"
    return f"{side}: {boards}. Against random play it {rates}."


def _key(decisions: list[Decision]) -> str:
    """Explain those signs that the sheet has."""
    lines = ["The boards are in the order of a game. Under each is the number of your move."]
    if any(decision.is_wrong for decision in decisions):
        lines.append("A star on a shaded square is a wrong move: it gives up a win or a draw.")
    if any(decision.cell is None for decision in decisions):
        lines.append("On a grey board the table has no value, so it may play any move.")
    return "\n".join(lines)


def _write_words(picture: Picture, page: Page, strategies: list[Strategy]) -> None:
    decisions = [decision for strategy in strategies for decision in strategy.decisions]
    has_exceptions = any(decision.urgent_cells for decision in decisions)
    how_to_use = BOARDS_FIRST if has_exceptions else RULE_FIRST
    picture.write((MARGIN, MARGIN + 0.1), _title(strategies), 20, ha="left", weight="bold")
    picture.write((MARGIN, MARGIN + 0.65), how_to_use, 11.5, ha="left", linespacing=1.5)
    for down, heading in page.headings:
        picture.write((MARGIN, down), heading, 10, ha="left", weight="bold")
    picture.write((MARGIN, page.height), _key(decisions), 9, ha="left", va="top", color=FAINT)


def _draw_boards(picture: Picture, page: Page) -> None:
    """Gather the parts of all the boards, and draw each kind of part at once."""
    size = page.board_size
    cell = size / 3
    grid = []
    marks: list[tuple[Point, str]] = []
    stars = []
    colours = []
    shades = []
    for (left, top), decision in page.boards:
        for step in (cell, 2 * cell):
            grid.append(((left + step, top), (left + step, top + size)))
            grid.append(((left, top + step), (left + size, top + step)))
        centres = [(left + (at % 3 + 0.5) * cell, top + (at // 3 + 0.5) * cell) for at in range(9)]
        marks += zip(centres, decision.state, strict=True)
        _write_caption(picture, (left + size / 2, top + size + CAPTION / 2), decision)

        if decision.cell is None:
            shades.append(Rectangle((left, top), size, size, color=NO_VALUE_SHADE))
            continue
        x, y = centres[decision.cell]
        stars.append((x, y))
        colours.append(WRONG if decision.is_wrong else RIGHT)
        if decision.is_wrong:
            shades.append(Rectangle((x - cell / 2, y - cell / 2), cell, cell, color=WRONG_SHADE))

    picture.paper.add_collection(PatchCollection(shades, match_original=True, linewidth=0))
    picture.draw_lines(grid, 1, FAINT)
    picture.draw_marks(marks, cell)
    area = (0.85 * cell * POINTS_AN_INCH) ** 2
    across = [x for x, _ in stars]
    down = [y for _, y in stars]
    picture.paper.scatter(across, down, s=area, c=colours, marker="*", linewidths=0, zorder=3)


def _write_caption(picture: Picture, at: Point, decision: Decision) -> None:
    number = decision.move_number
    if decision.is_wrong:
        picture.write(at, f"{number}: wrong", 8, color=WRONG, weight="bold")
    elif decision.cell is None:
        picture.write(at, f"{number}: no value", 8, weight="bold")
    else:
        picture.write(at, f"move {number}", 9, color=FAINT)
