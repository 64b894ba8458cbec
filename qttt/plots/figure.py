"""A figure that shows in any notebook, the marks on it, and saving it."""

import io
from collections.abc import Sequence
from typing import IO, Any

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

Point = tuple[float, float]  # in inches from the top left corner
INK = "#1C2128"
FAINT = "#555D68"
POINTS_AN_INCH = 72
DOTS_AN_INCH = 150  # which is sharp in print and on a slide
DOTS_AN_INCH_ON_SCREEN = 90


class Picture(Figure):
    """A figure with one set of axes, `paper`, that measures inches from its top left corner."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height), facecolor="white")
        self.paper: Any = self.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self.paper.set_axis_off()

    def write(self, at: Point, words: str, size: float, **style: Any) -> None:
        """Write text of so many points. By default its middle is at the point."""
        usual = {"ha": "center", "va": "center", "color": INK}
        self.paper.text(*at, words, fontsize=size, **usual | style)

    def draw_lines(self, lines: Sequence[tuple[Point, Point]], width: float, colour: str) -> None:
        self.paper.add_collection(
            LineCollection(lines, linewidths=width, colors=colour, capstyle="round")
        )

    def draw_marks(self, marks: Sequence[tuple[Point, str]], cell_size: float) -> None:
        """Draw an x or an o around each point. They are drawn together, which is far quicker."""
        reach = 0.26 * cell_size
        width = 0.075 * cell_size * POINTS_AN_INCH
        strokes = []
        rings = []
        for (x, y), letter in marks:
            if letter == "x":
                strokes.append(((x - reach, y - reach), (x + reach, y + reach)))
                strokes.append(((x - reach, y + reach), (x + reach, y - reach)))
            elif letter == "o":
                rings.append(Circle((x, y), 1.1 * reach))
        self.draw_lines(strokes, width, INK)
        self.paper.add_collection(
            PatchCollection(rings, facecolor="none", edgecolor=INK, linewidth=width)
        )

    def _repr_png_(self) -> bytes:
        """Jupyter knows how to show a plain figure only once pyplot has been used."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=DOTS_AN_INCH_ON_SCREEN)
        return image.getvalue()


def save(pages: Sequence[Picture], file: IO[bytes], kind: str) -> None:
    """Save as png, svg or pdf. Only a PDF takes several pages."""
    # With a fixed salt and no date, the same table gives the same bytes.
    if kind == "pdf":
        with PdfPages(file, metadata={"CreationDate": None}) as document:
            for page in pages:
                document.savefig(page)
        return
    (page,) = pages
    with rc_context({"svg.hashsalt": "qttt"}):
        page.savefig(file, format=kind, dpi=DOTS_AN_INCH, metadata={"Date": None})
