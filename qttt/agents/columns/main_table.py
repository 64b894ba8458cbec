"""Choose which parts of a file are the table, and list the rest as left out.

>>> from qttt.agents.columns.parts import parts_of
>>> saved = {"q": {"X--------": {4: 0.5, 8: -1}}, "epsilon": 0.1}
>>> main_table(parts_of(saved, ""), Layout())[1].left_out
('epsilon',)
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from qttt.agents.columns.entries import Entries, entries_of, joined
from qttt.agents.columns.parts import Part
from qttt.agents.columns.state_numbers import mark_differences
from qttt.agents.columns.values import are_counts
from qttt.agents.files.tokens import Tokeniser
from qttt.agents.filler import informative
from qttt.agents.layout import Layout, ambiguous
from qttt.agents.refusals import NoTable, Unreadable
from qttt.arrays import Bools, Ints
from qttt.game.keys import encode
from qttt.words import listed, quoted

MUCH_BIGGER = 10  # times: beside such a table, another is the last game's moves or the like
MOSTLY = 0.75  # of one side's table is at its own turn; the rest may be games that it lost
MAX_TABLES = 12  # that are read from one file


def main_table(parts: list[Part], given: Layout) -> tuple[str | None, Entries]:
    """Return the table's name, if there was a choice, and its entries."""
    tables = _tables(_candidates(parts, given), given)
    size = max(len(entries.values) for entries in tables.values())
    tables = {name: e for name, e in tables.items() if len(e.values) * MUCH_BIGGER > size}
    # A list of entries beside a mapping or an array of them is likelier to be a log.
    lists = {part.name for part in parts if isinstance(part.thing, list) and not part.is_mapping}
    ranks = {name: (_rank(entries), name not in lists) for name, entries in tables.items()}
    tables = {name: tables[name] for name in tables if ranks[name] == max(ranks.values())}
    chosen, usual = given.table, [p.name for p in parts if p.name in tables and p.has_usual_name]
    if not (shared := one_for_each_side(list(tables.values()))):
        tables = {name: tables[name] for name in usual} or tables
        chosen = usual[0] if len(usual) == 1 else chosen
        shared = one_for_each_side(list(tables.values()))
    if not shared:
        readings = [replace(given, table=name) for name in tables]
        raise ambiguous(f"it holds {len(tables)} tables", readings)
    used = {name for part in parts if part.name in tables for name in (part.name, *part.joins)}
    unused = [part.label for part in parts if part.name not in used and not part.joins]
    entries = joined(shared)
    return chosen, replace(entries, left_out=(*entries.left_out, *unused))


def _candidates(parts: list[Part], given: Layout) -> list[Part]:
    """List the parts to try, the likeliest first, so that a big log cannot use up the limits."""
    if given.table is not None:
        named = [part for part in parts if part.name == given.table]
        if named := named or [part for part in parts if part.name.endswith(f".{given.table}")]:
            return named[:1]
        names = [quoted(part.name) for part in parts if part.size and part.name][:MAX_TABLES]
        advice = f"its parts are {listed(names)}" if names else "leave table= out"
        raise Unreadable(f"it has no part named {quoted(given.table)}", advice)
    candidates = [part for part in parts if part.size and not part.is_named_as_log]
    if not candidates:
        logs = [part.name for part in parts if part.size]
        held = f"holds only a log of games, {logs[0]}" if logs else "is empty or has only settings"
        raise NoTable(f"no 3x3 table was found, as it {held}")
    return sorted(candidates, key=lambda part: (not part.has_usual_name, not part.is_mapping))


def _tables(candidates: list[Part], given: Layout) -> dict[str, Entries]:
    """Read every candidate that is a table. Refuse the file if the main table is not readable."""
    tokeniser = Tokeniser()
    tables: dict[str, Entries] = {}
    refusals: list[tuple[Part, Unreadable]] = []
    for part in sorted(candidates, key=lambda part: not part.joins):
        if any(part.name in each.joins for each in candidates if each.name in tables):
            continue
        try:
            tables[part.name] = entries_of(part.thing, tokeniser, given)
        except Unreadable as refusal:
            refusals.append((part, refusal))
        if len(tables) > MAX_TABLES:
            break
    size = max((len(entries.values) for entries in tables.values()), default=0)
    meant = [
        (part, why)
        for part, why in refusals
        if not size or _looks_like_the_main_table(part, why, size)
    ]
    if meant:
        part, why = max(meant, key=lambda pair: _importance(*pair))
        why.cause = f"in {part.name}, {why.cause}" if part.name else why.cause
        raise why
    return tables


def _looks_like_the_main_table(part: Part, refusal: Unreadable, size: int) -> bool:
    """Whether an unreadable part matters more than the readable table of `size` values."""
    if part.joins or isinstance(refusal, NoTable):
        return part.has_usual_name and part.is_mapping and part.size > size / MUCH_BIGGER
    is_bigger = part.is_mapping and part.size > MUCH_BIGGER * size
    return is_bigger or (part.has_usual_name and part.size > size / MUCH_BIGGER)


def _importance(part: Part, refusal: Unreadable) -> tuple[bool, bool, int]:
    """Rank refusals, to report the one about the part that is most like a table."""
    return not isinstance(refusal, NoTable), part.has_usual_name, part.size


def _rank(entries: Entries) -> int:
    """Rank a table by how much it says of the agent's play.

    Values of moves come first, then moves to play, then values of positions, then counts of visits.
    """
    if entries.only_moves:
        return 3
    of_moves = entries.moves.shape[1] > 0
    return int(of_moves) if are_counts(entries.values) else 2 + 2 * of_moves


def one_for_each_side(tables: list[Entries]) -> list[Entries]:
    """Return the tables without one another's states, or nothing if they learned the same ones."""
    if len(tables) == 1:
        return tables
    if len({symbol for table in tables for symbol in table.symbols}) > 3:
        return []
    if len(tables) == 2 and (halves := _split_by_turn(tables)):
        return halves
    states = list(map(_keys, tables))
    used = [
        set(own[t.row[informative(t.values)]].tolist())
        for own, t in zip(states, tables, strict=True)
    ]
    if any(first & second for first, second in combinations(used, 2)):
        return []
    everyone = set().union(*used)
    return [
        table.select(~np.isin(own, list(everyone - mine))[table.row])
        for table, own, mine in zip(tables, states, used, strict=True)
    ]


def _keys(table: Entries) -> Ints:
    """(rows,): a number for each state that is the same in any table with these symbols."""
    ranks = np.argsort(np.argsort([str(symbol) for symbol in table.symbols]))
    return encode(ranks[table.states])


def _split_by_turn(tables: list[Entries]) -> list[Entries]:
    """Split two tables into the first player's and the second's, or return nothing."""
    halves, turns = [], set()
    for table in tables:
        is_equal, known = _has_equal_counts(table), informative(table.values)
        for equal in (True, False):
            if (is_equal[known] == equal).sum() > MOSTLY * known.sum():
                halves.append(table.select(is_equal == equal))
                turns.add(equal)
    return halves if len(turns) == 2 else []


def _has_equal_counts(table: Entries) -> Bools:
    """(values,): whether the value's board has equal numbers of both marks."""
    ahead = mark_differences(table.states)[:, table.row]
    return np.asarray(
        ahead[(abs(ahead[:, informative(table.values)]) <= 1).sum(axis=1).argmax()] == 0
    )
