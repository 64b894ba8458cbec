"""The move to play: one rule for `move`, `play`, `match` and every export."""

from weakref import WeakKeyDictionary

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import InputError
from qttt.game.board import LETTERS, SIDES, sides_to_move
from qttt.game.keys import encode
from qttt.game.state import to_states
from qttt.judge.audit import Audit
from qttt.table.qtable import BasePlayer, QTable
from qttt.table.values import NO_MOVE, first_top

_cells_by_key: WeakKeyDictionary[QTable, Ints] = WeakKeyDictionary()


def settled(player: BasePlayer) -> BasePlayer:
    """The player to `choose` with. On a small board that is its table, which breaks ties."""
    is_live = player.is_search or player.is_code
    return player.tabulate() if player.board.is_small and not is_live else player


def choose(player: BasePlayer, marks: Ints, values: Floats | None = None) -> Ints:
    """(positions,): the cell to play, or NO_MOVE. Pass the player's `values` if they are at hand.

    A small table breaks ties as `Audit.moves` says. Any other player takes the first cell. A
    network opens a roomy board at the centre, as its values barely tell one opening from another.
    """
    if isinstance(player, QTable) and player.board.is_small:
        if player not in _cells_by_key:
            _cells_by_key[player] = _all_cells(player)
        return _cells_by_key[player].take(encode(marks))
    cells = player.best_cells(marks) if values is None else first_top(values)
    if player.is_network and player.board.is_roomy:
        cells[~marks.any(axis=1)] = player.board.centre
    return cells


def has_no_answer(player: BasePlayer) -> str:
    noun = player.noun
    return "the table has no row" if noun == "table" else f"the {noun} has no answer"


def no_values(player: BasePlayer, marks: Ints) -> InputError:
    """The error for one position, (cells,), in which there is NO_MOVE."""
    side = LETTERS[sides_to_move(marks)].upper()
    noun, where = player.noun, f"{to_states(marks[None])[0]} ({side} to move)"
    if noun != "table":
        return InputError(f"{has_no_answer(player)} for {where}")
    advice = "`qttt generate` writes complete tables for both sides"
    return InputError(f"the table has no values for {where}; {advice}")


def _all_cells(table: QTable) -> Ints:
    audit = Audit.of_table(table)
    cells = np.full(3**table.board.cells, NO_MOVE, dtype=np.int8)  # (every key,)
    for side in SIDES.values():
        for depth, move in audit.moves(side).items():
            layer, known = audit.graph.layers[depth], ~audit.missing[depth]
            cells[layer.keys[known]] = layer.cells[known, move[known]]
    return cells
