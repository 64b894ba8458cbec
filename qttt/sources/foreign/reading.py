"""The steps joined: from someone's files or objects to a table, and an account of the reading."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from qttt.errors import FileError
from qttt.game.board import EMPTY, LETTERS, SIDES, lead, sides_to_move
from qttt.game.keys import encode
from qttt.progress import tell
from qttt.sources.container import Container, container_of
from qttt.sources.foreign.account import account_of, in_words
from qttt.sources.foreign.choosing import one_for_each_side, table_in
from qttt.sources.foreign.content import MAX_FILES, Folder, Named, contents_of
from qttt.sources.foreign.entries import Entries, joined
from qttt.sources.foreign.layout import Layout
from qttt.sources.foreign.limits import Budget
from qttt.sources.foreign.parts import parts_of
from qttt.sources.foreign.refusals import Unreadable
from qttt.sources.foreign.rows import BOARD, Spelled
from qttt.sources.foreign.seat import seat
from qttt.sources.foreign.sheets import lines_of
from qttt.sources.foreign.spelling import spell
from qttt.sources.foreign.symmetry import with_images
from qttt.sources.foreign.view import for_the_mover, of_moves
from qttt.sources.text import Sheet
from qttt.table.origin import Origin
from qttt.table.qtable import QTable, top_valued

LARGEST = 1e100  # values beyond this, infinite ones too, count as this
OURS = Layout(marks=("X", "O", "-"), seat="alternate", moves="from-1", view="mover", symmetry="no")
OUTWEIGHS = 100  # rows with learned values: fewer cannot outweigh our own spelling
# Of the wins at hand. Read from the wrong seat or view, even a perfect table takes far fewer.
WINS_TAKEN = 0.95


def read_foreign(sources: Sequence[Any], name: str, given: Layout) -> QTable:
    """Each source is a file, a folder, a sheet or content. Several are read as one table."""
    found = [_table_of(source, getattr(source, "path", name), given) for source in sources]
    tables = [entries for _, entries in found]
    with _about(name, tables[0].example):
        entries = joined(one_for_each_side(tables) or tables)
        rows = _oriented(entries, replace(given, table=found[-1][0]))
        kind = f" ({sources[0].kind.value})" if isinstance(sources[0], Container) else ""
        return _table(rows, entries, name + kind)


def read_otherwise(origin: Origin, name: str) -> QTable | None:
    """For rows in our spelling with no info file: their table, unless they are meant as ours."""
    if _takes_its_wins(origin):  # which a few wild values cannot sway, as they do a mean
        return None
    row, cells = np.nonzero(~np.isnan(origin.values))
    entries = Entries(
        *(("-", "O", "X"), origin.marks, np.zeros(len(origin.marks), dtype=int)),
        *(row, cells[:, None] + 1, origin.values[row, cells]),
        left_out=origin.left_out,
    )
    if Spelled(OURS, origin.marks, entries.turns, origin.values).known.sum() < OUTWEIGHS:
        return None
    with _about(name):
        rows = _oriented(entries, Layout())
        return None if rows.layout == OURS else _table(rows.read_as(absent="none"), entries, name)


def _takes_its_wins(origin: Origin) -> bool:
    """Whether, read as ours, each side nearly always plays a winning move where it has one."""
    marks, sides = origin.marks, sides_to_move(origin.marks)
    wins = BOARD.winning_moves(marks, sides)
    top = top_valued(np.where(marks == EMPTY, origin.values, np.nan))
    at_hand = wins.any(axis=1) & top.any(axis=1) & BOARD.in_play(marks)
    taken = ~np.asarray((top & ~wins).any(axis=1))
    by_side = [taken[rows] for side in SIDES.values() if (rows := at_hand & (sides == side)).any()]
    is_ours = np.isin(lead(marks), (0, 1)).all()
    return bool(is_ours and by_side and min(map(np.mean, by_side)) > WINS_TAKEN)


def _table_of(source: Any, name: object, given: Layout) -> tuple[str | None, Entries]:
    with _about(name), _without_collecting():
        parts = [part for label, content in _contents(source) for part in parts_of(content, label)]
        return table_in(parts, given)


def _contents(source: Any) -> list[Named]:
    if isinstance(source, Folder):
        Budget(MAX_FILES, "files").spend(len(source.files))
        return [named for path in source.files for named in _contents_in_folder(path)]
    if isinstance(source, Container):
        return contents_of(source)
    return [("", lines_of(source) if isinstance(source, Sheet) else source)]


def _contents_in_folder(path: Any) -> list[Named]:
    """A file that cannot be read, such as a picture, is named as left out."""
    try:
        found = contents_of(container_of(path))
    except (FileError, Unreadable):
        found = []
    named = [(".".join(filter(None, (path.name, label))), content) for label, content in found]
    return named or [(path.name, None)]


@contextmanager
def _about(name: object, example: str = "") -> Iterator[None]:
    try:
        yield
    except Unreadable as refusal:
        refusal.entry = refusal.entry or example
        raise FileError(f"{name}: {refusal}") from refusal


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Looking for cycles among a million new containers would take most of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _oriented(entries: Entries, given: Layout) -> Spelled:
    """The rows as games that X opened, with a value for each move and the whole layout settled."""
    values = np.where(
        abs(entries.values) < LARGEST, entries.values, np.copysign(np.inf, entries.values)
    )
    found = with_images(spell(replace(entries, values=values), given))
    return of_moves(seat(found, marks_given=given.marks is not None))


def _table(found: Spelled, entries: Entries, name: str) -> QTable:
    found = _once_each(_held(found)).read_as(absent=found.layout.absent or "0")
    layout, marks, saved = found.layout, found.marks, found.values.clip(-LARGEST, LARGEST)
    absent = np.nan if layout.absent == "none" else float(layout.absent or 0)
    values = np.where(marks == EMPTY, np.where(np.isnan(saved), absent, saved), np.nan)
    playable = BOARD.in_play(marks) & ~np.isnan(values).all(axis=1)
    if not playable.any():
        raise _none_in_play(found)
    sides = np.unique(sides_to_move(marks[playable]))
    found = found.read_as(side="both" if len(sides) == 2 else LETTERS[sides[0]])
    account = account_of(found.keeping(playable), entries, name)
    tell(account)
    view = layout.view or "mover"
    as_saved = for_the_mover(saved, marks, view)
    origin = Origin(
        marks,
        as_saved,
        str(found.layout),
        account,
        found.left_out,
        found.other_view,
        in_words=in_words(found, entries),
    )
    info = {"layout": origin.layout} | ({"gives": "moves"} if entries.only_moves else {})
    values = for_the_mover(values, marks, view)
    return QTable(BOARD, encode(marks[playable]), values[playable], info, origin)


def _none_in_play(found: Spelled) -> Unreadable:
    if len(found.marks) and (found.is_won | found.marks.all(axis=1)).all():
        advice = "if every move of a game got the same board, copy the board before you store it"
        return Unreadable("all its states are finished games", advice)
    return Unreadable(f"read as {found.layout.as_option()}, it has no position in play")


def _held(found: Spelled) -> Spelled:
    """The rows with a value, of the sides that are asked for or else have one for a legal move."""
    sides, is_saved = sides_to_move(found.marks), ~np.isnan(found.values)
    held = np.unique(sides[(is_saved & found.legal).any(axis=1)]).tolist() or [*SIDES.values()]
    wanted = [SIDES[found.layout.side]] if found.layout.side in SIDES else held
    return found.keeping(is_saved.any(axis=1) & np.isin(sides, wanted))


def _once_each(found: Spelled) -> Spelled:
    """In the order of their keys. A row with learned values stands before one without."""
    known = found.known
    found, known = found.keeping(order := np.argsort(~known, kind="stable")), known[order]
    _, first, same = np.unique(encode(found.marks), return_index=True, return_inverse=True)
    if not np.array_equal(found.values[first][same][known], found.values[known], equal_nan=True):
        raise Unreadable(
            "it has two different rows for one position", "judge each table on its own"
        )
    return found.keeping(first)
