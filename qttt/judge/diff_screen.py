"""The fields of a diff, and its screen. Cells count from 1."""

from dataclasses import dataclass
from textwrap import wrap

from qttt.errors import aligned, counted, listed, printable
from qttt.game.board import SIDES, Board
from qttt.game.notation import draw
from qttt.game.state import shown
from qttt.judge.screen import WIDTH
from qttt.table.values import as_in_a_csv

GAP = "    "  # between two boards
PLAY_IN_WORDS = {
    "better": "Play got better.",
    "worse": "Play got worse.",
    "same": "Play is as strong as before.",
    "mixed": "Play got better in one way, and worse in another.",
    None: "Play cannot be compared, as the tables are for different sides.",
}
KINDS = {
    "now_wrong": "Now wrong",
    "now_right": "Now right",
    "changed_moves": "Other best moves",
    "changed_values": "Other values",
}


@dataclass(frozen=True)
class SidePlay:
    """How one side plays. The rates are against a random opponent, with the moves of `move`."""

    wrong: int
    missing: int
    win: float
    draw: float
    loss: float

    @property
    def faults(self) -> int:
        return self.wrong + self.missing


@dataclass(frozen=True)
class Strength:
    """How one of the two tables plays. A side that it lacks is None."""

    source: str
    wrong: int
    x: SidePlay | None
    o: SidePlay | None


@dataclass(frozen=True)
class Row:
    """What one of the tables has for a position."""

    values: dict[int, float]
    best: list[int]  # the top-valued cells
    outcome: str  # the worst that one of those leads to


@dataclass(frozen=True)
class Example:
    state: str
    turn: str
    kind: str  # the first of KINDS that holds
    old: Row
    new: Row


@dataclass(frozen=True)
class DiffResults:
    """Every count is of positions. Only the last two count any that one table lacks."""

    same: bool
    play: str | None  # one of PLAY_IN_WORDS
    board: str
    win: int
    old: Strength
    new: Strength
    changed_values: int
    changed_moves: int  # where the set of top-valued moves differs
    changed_choices: int  # where `qttt move` plays another cell
    now_wrong: int
    now_right: int
    only_old: int
    only_new: int
    examples: list[Example]
    notes: list[str]


def screen(diff: DiffResults) -> str:
    """The text that `qttt diff` prints."""
    board = Board.parse(diff.board, diff.win)
    headline = "The tables are the same." if diff.same else PLAY_IN_WORDS[diff.play]
    paragraphs = [f"{headline}\n\n{_strengths(diff)}"]
    if not diff.same:
        paragraphs.append(_counts(diff))
    paragraphs += ["\n".join(wrap(note, WIDTH)) for note in diff.notes]
    paragraphs += [_drawn(example, board) for example in diff.examples]
    return "\n\n".join(paragraphs)


def _strengths(diff: DiffResults) -> str:
    rows = [["", "wrong", "missing", "wins", "draws", "losses"]]
    for letter in SIDES:
        for label, table in (("old", diff.old), ("new", diff.new)):
            side = getattr(table, letter)
            name = f"{label} as {letter.upper()}"
            if side is None:
                rows.append([name, "absent", "", "", "", ""])
            else:
                rates = [f"{rate:.2%}" for rate in (side.win, side.draw, side.loss)]
                rows.append([name, f"{side.wrong:,}", f"{side.missing:,}", *rates])
    sources = f"Old is {_name(diff.old)}, and new is {_name(diff.new)}."
    key = "The rates are against a random opponent, with the moves of `qttt move`."
    return "\n".join([aligned(rows), sources, key])


def _name(table: Strength) -> str:
    return "the current folder" if table.source == "." else printable(table.source)


def _counts(diff: DiffResults) -> str:
    lines = [
        f"Values changed in {counted(diff.changed_values, 'position')}, and the best moves in "
        f"{diff.changed_moves:,}. Now wrong: {diff.now_wrong:,}. Now right: {diff.now_right:,}.",
        f"`qttt move` and the exports play another cell in "
        f"{counted(diff.changed_choices, 'position')}.",
    ]
    for label, count in (("old", diff.only_old), ("new", diff.only_new)):
        if count:
            lines.append(f"Only the {label} table has values for {counted(count, 'position')}.")
    return "\n".join(lines)


def _drawn(example: Example, board: Board) -> str:
    """A position in both tables, side by side if there is room."""
    caption = f"{KINDS[example.kind]}: {shown(example.state)}, {example.turn.upper()} to move."
    left = _board_lines("Old", example.old, example.state, board)
    right = _board_lines("New", example.new, example.state, board)
    width = max(map(len, left))
    if width + len(GAP) + max(map(len, right)) > WIDTH:
        return "\n".join([caption, *left, *right])
    pairs = zip(left, right, strict=True)
    return "\n".join([caption, *(old.ljust(width) + GAP + new for old, new in pairs)])


def _board_lines(label: str, row: Row, state: str, board: Board) -> list[str]:
    """A heading, and the board with the row's values. The highest have a star."""
    labels = {}
    for cell in range(1, board.cells + 1):
        text = as_in_a_csv(row.values[cell]) if cell in row.values else "none"
        labels[cell] = text + "*" if cell in row.best else text
    if len(row.best) == 1:
        heading = f"{label}: {row.best[0]}, a {row.outcome}"
    else:
        heading = f"{label}: {listed(row.best, 'or')}, at worst a {row.outcome}"
    return [heading, *draw(state, board, labels).splitlines()]
