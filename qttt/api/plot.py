"""`plot`: one position as a heat map, or a table's whole strategy."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from qttt.api.move import Lookup
from qttt.checks import StrPath, named, path_or_none
from qttt.errors import InputError, listed
from qttt.files.outputs import Outputs
from qttt.files.safe import open_text
from qttt.game.board import SIDES
from qttt.game.state import shown
from qttt.judge.audit import Audit
from qttt.judge.strategy import Strategy, strategy_of
from qttt.sources.kinds import Opening, Source, files_read, name_of
from qttt.sources.open import open_sources
from qttt.table.qtable import BasePlayer, rows_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qttt.plots.figure import Picture

PICTURES = (".png", ".svg", ".pdf")


def plot(
    table: Source,
    state: str | None = None,
    *,
    turn: str | None = None,
    out: StrPath | None = None,
    force: bool = False,
    **opening: Unpack[Opening],
) -> "Figure":
    """Draw a position's values, or with no `state` the whole strategy of a 3x3 table.

    It returns a matplotlib figure. `out` is a file to write too, as the command does.
    """
    path = path_or_none("out", out)
    outputs = checked_output(path, table, state, force)
    player = open_table(table, state, turn, opening)
    (figure,) = _pictures(player, state, turn, on_pages=False)
    write_plot(player, state, turn, outputs)
    return figure


def checked_output(path: Path | None, table: Source, state: str | None, force: bool) -> Outputs:
    """The file to write, if there is one and its name says what to write."""
    suffixes = PICTURES if state is not None else (*PICTURES, ".csv")
    if path and path.suffix.lower() not in suffixes:
        endings = listed(suffixes, "or")
        raise InputError(f"{named('out')} needs a name that ends in {endings}, not {path.name}")
    return Outputs.checked([path] if path else [], force, sources=files_read([table]))


def open_table(table: Source, state: str | None, turn: str | None, opening: Opening) -> BasePlayer:
    """Open the source, or refuse it if no such picture can be drawn of it."""
    if state is None and turn is not None:
        raise InputError(f"{named('turn')} is for a state; the strategy is drawn for both sides")
    player = open_sources([table], **opening)
    if player.noun != "table":
        raise InputError(f"{name_of(table)} is a {player.noun}, and plot draws only tables")
    if state is None and player.board.size != "3x3":
        raise InputError(
            f"the whole strategy is drawn only for 3x3, and this table is for {player.board}; "
            "give a state to draw one position"
        )
    return player


def write_plot(player: BasePlayer, state: str | None, turn: str | None, outputs: Outputs) -> None:
    """Write the picture or the list of boards, whichever the file's name asks for."""
    for path in outputs.files:
        kind = path.suffix.lower().removeprefix(".")
        with outputs.writing() as drafts, drafts.of(path) as draft:
            if kind == "csv":
                _write_list(_strategies(player), draft)
                continue
            from qttt.plots.figure import save

            with draft.open("wb") as file:
                save(_pictures(player, state, turn, on_pages=kind == "pdf"), file, kind)


def _pictures(
    player: BasePlayer, state: str | None, turn: str | None, *, on_pages: bool
) -> list["Picture"]:
    from qttt.plots.heat_map import draw_heat_map
    from qttt.plots.sheet import draw_sheet

    if state is None:
        return draw_sheet(_strategies(player), on_pages=on_pages)
    answer = Lookup(player, always_solves=True).answer(state, turn)
    values = rows_of(player.tabulate()).values
    largest = max(np.nanmax(values), -np.nanmin(values))
    return [draw_heat_map(answer, player.board, float(largest) or 1)]


def _strategies(player: BasePlayer) -> list[Strategy]:
    audit = Audit.of_table(player.tabulate())
    return [strategy_of(audit, side) for side in SIDES.values()]


def _write_list(strategies: list[Strategy], draft: Path) -> None:
    with open_text(draft) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["State", "Turn", "Move"])
        for strategy in strategies:
            for decision in strategy.decisions:
                move = "" if decision.cell is None else decision.cell + 1
                writer.writerow([shown(decision.state), strategy.turn, move])
