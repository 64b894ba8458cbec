"""Which parts of a file are the table, and which are left out."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from qttt.arrays import Bools, Ints
from qttt.game.keys import encode
from qttt.sources.foreign.entries import Entries, entries_of, joined
from qttt.sources.foreign.layout import Layout, undecided
from qttt.sources.foreign.numbers import leads
from qttt.sources.foreign.parts import Part
from qttt.sources.foreign.refusals import NoTable, Unreadable
from qttt.sources.foreign.tokens import Tokeniser
from qttt.sources.foreign.values import are_counts, learned
from qttt.words import listed, quoted

MUCH_BIGGER = 10  # times: beside such a table, another is the last game's moves or the like
MOSTLY = 0.75  # of one side's table is at its own turn; the rest may be games that it lost
MAX_TABLES = 12  # that are read from one file


def table_in(parts: list[Part], given: Layout) -> tuple[str | None, Entries]:
    """The table among the parts, and its name if there was a choice."""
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
        raise undecided(f"it holds {len(tables)} tables", readings)
    used = {name for part in parts if part.name in tables for name in (part.name, *part.joins)}
    unused = [part.label for part in parts if part.name not in used and not part.joins]
    entries = joined(shared)
    return chosen, replace(entries, left_out=(*entries.left_out, *unused))


def _candidates(parts: list[Part], given: Layout) -> list[Part]:
    """The likeliest first, so that a big list beside the table cannot use up the limits."""
    if given.table is not None:
        named = [part for part in parts if part.name == given.table]
        if named := named or [part for part in parts if part.name.endswith(f".{given.table}")]:
            return named[:1]
        names = [quoted(part.name) for part in parts if part.size and part.name][:MAX_TABLES]
        advice = f"its parts are {listed(names)}" if names else "leave table= out"
        raise Unreadable(f"it has no part named {quoted(given.table)}", advice)
    found = [part for part in parts if part.size and not part.is_named_as_log]
    if not found:
        logs = [part.name for part in parts if part.size]
        held = f"holds only a log of games, {logs[0]}" if logs else "is empty or has only settings"
        raise NoTable(f"no 3x3 table was found, as it {held}")
    return sorted(found, key=lambda part: (not part.has_usual_name, not part.is_mapping))


def _tables(candidates: list[Part], given: Layout) -> dict[str, Entries]:
    """The parts that are tables. One that is not may be left out, unless it is clearly meant."""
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
    meant = [(part, why) for part, why in refusals if not size or _is_meant(part, why, size)]
    if meant:
        part, why = max(meant, key=lambda pair: _weight(*pair))
        why.cause = f"in {part.name}, {why.cause}" if part.name else why.cause
        raise why
    return tables


def _is_meant(part: Part, refusal: Unreadable, size: int) -> bool:
    if part.joins or isinstance(refusal, NoTable):
        return part.has_usual_name and part.is_mapping and part.size > size / MUCH_BIGGER
    is_bigger = part.is_mapping and part.size > MUCH_BIGGER * size
    return is_bigger or (part.has_usual_name and part.size > size / MUCH_BIGGER)


def _weight(part: Part, refusal: Unreadable) -> tuple[bool, bool, int]:
    return not isinstance(refusal, NoTable), part.has_usual_name, part.size


def _rank(entries: Entries) -> int:
    """Values of moves say most of how an agent plays. Counts of visits often lie beside them."""
    if entries.only_moves:
        return 3
    of_moves = entries.moves.shape[1] > 0
    return int(of_moves) if are_counts(entries.values) else 2 + 2 * of_moves


def one_for_each_side(tables: list[Entries]) -> list[Entries]:
    """The tables, each without the others' states, if they have learned of different ones."""
    if len(tables) == 1:
        return tables
    if len({symbol for table in tables for symbol in table.symbols}) > 3:
        return []
    if len(tables) == 2 and (halves := _by_turn(tables)):
        return halves
    states = list(map(_keys, tables))
    used = [
        set(own[t.row[learned(t.values)]].tolist()) for own, t in zip(states, tables, strict=True)
    ]
    if any(first & second for first, second in combinations(used, 2)):
        return []
    everyone = set().union(*used)
    return [
        table.keeping(~np.isin(own, list(everyone - mine))[table.row])
        for table, own, mine in zip(tables, states, used, strict=True)
    ]


def _keys(table: Entries) -> Ints:
    """(rows,): a number for each state that is the same in any table with these symbols."""
    ranks = np.argsort(np.argsort([str(symbol) for symbol in table.symbols]))
    return encode(ranks[table.states])


def _by_turn(tables: list[Entries]) -> list[Entries]:
    """Two tables of which one has learned of level boards and one of the rest, but for a few."""
    halves, turns = [], set()
    for table in tables:
        is_level, known = _is_level(table), learned(table.values)
        for level in (True, False):
            if (is_level[known] == level).sum() > MOSTLY * known.sum():
                halves.append(table.keeping(is_level == level))
                turns.add(level)
    return halves if len(turns) == 2 else []


def _is_level(table: Entries) -> Bools:
    """(values,): whether both sides have as many marks."""
    ahead = leads(table.states)[:, table.row]
    return np.asarray(ahead[(abs(ahead[:, learned(table.values)]) <= 1).sum(axis=1).argmax()] == 0)
