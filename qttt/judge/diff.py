"""What `diff` finds, as plain data. Cells count from 1."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools
from qttt.errors import counted
from qttt.game.board import LETTERS, SIDE_NAMES, SIDES, O, X
from qttt.judge.audit import Audit, state_at
from qttt.judge.chances import against_random
from qttt.judge.changes import Changes, Version
from qttt.judge.diff_screen import DiffResults, Example, Row, SidePlay, Strength, screen
from qttt.judge.solver import RESULT_OF_SIGN
from qttt.notebook import HasScreen
from qttt.table.values import DECIMALS

EXAMPLES = 3


@dataclass(frozen=True)
class Diff(DiffResults, HasScreen):
    """What `qttt.diff` finds. Printed, it is the command's screen."""

    def __str__(self) -> str:
        return screen(self)


def diff_of(changes: Changes, names: list[str]) -> Diff:
    """Count the changes, and judge the play of both tables."""
    layers = changes.layers
    board = changes.old.audit.graph.board
    old = _strength(changes.old.audit, names[0])
    new = _strength(changes.new.audit, names[1])
    changed_values = _count(layer.has_other_values for layer in layers)
    only_old = _count(layer.only_old for layer in layers)
    only_new = _count(layer.only_new for layer in layers)
    other_choices = {side: _other_choices(changes, side) for side in SIDES.values()}

    notes = []
    for side in SIDES.values():
        notes += _note_on_ties(changes, side, other_choices[side])
    if changes.decimals < DECIMALS:
        notes.append(f"One table has only {changes.decimals} decimals, so only those are compared.")
    return Diff(
        same=changed_values == only_old == only_new == 0,
        play=_play(old, new),
        board=board.size,
        win=board.win,
        old=old,
        new=new,
        changed_values=changed_values,
        changed_moves=_count(layer.moves for layer in layers),
        changed_choices=sum(_count(flags.values()) for flags in other_choices.values()),
        now_wrong=_count(layer.now_wrong for layer in layers),
        now_right=_count(layer.now_right for layer in layers),
        only_old=only_old,
        only_new=only_new,
        examples=_examples(changes),
        notes=notes,
    )


def _count(flags_by_layer: Iterable[Bools]) -> int:
    return sum(int(flags.sum()) for flags in flags_by_layer)


def _strength(audit: Audit, name: str) -> Strength:
    return Strength(name, audit.count_wrong(), _side_play(audit, X), _side_play(audit, O))


def _side_play(audit: Audit, side: int) -> SidePlay | None:
    if not audit.has(side):
        return None
    rates = against_random(audit.graph, side, audit.played(audit.moves(side)))
    wrong = _count(audit.wrong[depth] for depth in audit.depths(side))
    missing = _count(audit.missing[depth] for depth in audit.depths(side))
    return SidePlay(wrong, missing, rates.win, rates.draw, rates.loss)


def _play(old: Strength, new: Strength) -> str | None:
    """Whether play got better or worse, on the sides that both tables have.

    Wrong and missing positions decide. If they are as many, the rates against random play do.
    """
    pairs = [
        (before, after) for before, after in ((old.x, new.x), (old.o, new.o)) if before and after
    ]
    if not pairs:
        return None
    gains: list[float] = [sum(before.faults - after.faults for before, after in pairs)]
    if gains == [0]:
        gains += [after.win - before.win for before, after in pairs]
        gains += [before.loss - after.loss for before, after in pairs]

    if max(gains) > 0:
        return "mixed" if min(gains) < 0 else "better"
    return "worse" if min(gains) < 0 else "same"


def _other_choices(changes: Changes, side: int) -> dict[int, Bools]:
    """For each layer of `side`, (positions,): whether `qttt move` now plays another cell."""
    old = changes.old.audit
    new = changes.new.audit
    before = old.moves(side)
    after = new.moves(side)
    flags = {}
    for depth in before:
        in_both = ~old.missing[depth] & ~new.missing[depth]
        flags[depth] = in_both & (before[depth] != after[depth])
    return flags


def _note_on_ties(changes: Changes, side: int, other_choices: dict[int, Bools]) -> list[str]:
    """Say so if a side's moves changed only because it breaks its ties in another way."""
    count = _count(flags & ~changes.layers[depth].moves for depth, flags in other_choices.items())
    if not count:
        return []
    name = SIDE_NAMES[side]
    old = changes.old.audit
    new = changes.new.audit
    if old.sets_traps(side) and new.has_faults(side):
        cause = (
            f"{name} now has a wrong position, which ends its trap-setting tie-break. Among equal "
            "moves, `qttt move` and the exports now play the first."
        )
    elif old.has_faults(side) and new.sets_traps(side):
        cause = (
            f"{name} now has no wrong position, which starts its trap-setting tie-break. Among "
            "equal moves, `qttt move` and the exports now play the one that wins most often."
        )
    else:
        cause = f"{name}'s tie-break now picks differently among equal moves."
    positions = counted(count, "position")
    return [f"{cause} That changes its move in {positions} whose best moves are as before."]


def _examples(changes: Changes) -> list[Example]:
    """A few changed positions: first those that change the result, and the earliest of a kind."""
    layers = changes.layers
    kinds = {
        "now_wrong": [layer.now_wrong for layer in layers],
        "now_right": [layer.now_right for layer in layers],
        "changed_moves": [layer.moves for layer in layers],
        "changed_values": [layer.has_other_values for layer in layers],
    }
    kind_at: dict[tuple[int, int], str] = {}  # by depth and row
    for kind, flags_by_layer in kinds.items():
        for depth, flags in enumerate(flags_by_layer):
            for row in np.flatnonzero(flags)[:EXAMPLES].tolist():
                kind_at.setdefault((depth, row), kind)

    audit = changes.old.audit
    examples = []
    for (depth, row), kind in list(kind_at.items())[:EXAMPLES]:
        turn = LETTERS[audit.graph.layers[depth].side]
        old = _row(changes.old, depth, row)
        new = _row(changes.new, depth, row)
        examples.append(Example(state_at(audit, depth, row), turn, kind, old, new))
    return examples


def _row(version: Version, depth: int, row: int) -> Row:
    audit = version.audit
    cells = audit.graph.layers[depth].cells[row] + 1
    values = version.values[depth][row]
    has_value = ~np.isnan(values)
    is_top = audit.top[depth][row]
    worst = np.sign(audit.grades[depth][row][is_top]).min()
    return Row(
        values=dict(zip(cells[has_value].tolist(), values[has_value].tolist(), strict=True)),
        best=cells[is_top].tolist(),
        outcome=RESULT_OF_SIGN[worst],
    )
