"""List the parts of a file, which may hold a whole agent, and choose those that are its table.

>>> saved = {"epsilon": 0.1, "agent": {"q": {"X--------": [0.0] * 9}, "name": "mine"}}
>>> [part.name for part in parts_of(saved, "")]
['epsilon', 'agent.q', 'agent.name']

>>> saved = {"q": {"X--------": {4: 0.5, 8: -1}}, "epsilon": 0.1}
>>> main_table(parts_of(saved, ""), Layout())[1].left_out
('epsilon',)
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, count
from typing import Any

import numpy as np

from qttt.agents.columns.codings import mark_differences
from qttt.agents.columns.entries import Entries, entries_of, joined
from qttt.agents.columns.grid import ARRANGEMENTS, ParallelLists
from qttt.agents.columns.lines import Lines
from qttt.agents.columns.moves import are_counts
from qttt.agents.columns.tokens import CELLS, Tokeniser, has_names, name_of, pairs_of
from qttt.agents.evidence import informative
from qttt.agents.layout import Layout, ambiguous
from qttt.agents.refusals import MAX_ENTRIES, NoTable, Unreadable, deeper, require_at_most
from qttt.agents.unpickle import Opaque, rebuilt
from qttt.arrays import Bools, Ints
from qttt.errors import listed, quoted
from qttt.game.keys import encode

MAX_PARTS = 2_000  # attributes and the like that are looked into
BIG = 20  # items: more than one entry of a table has
_USUAL_NAME = re.compile(
    r"""
    (.*\.)? _? (q|v) (_? (table|values?))?    # such as Q, agent._q_table or v_values
    | .* (values? | policy)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LOG_NAME = re.compile(r"memory|replay|buffer|history|experience|transition|trajector", re.I)
MUCH_BIGGER = 10  # times: beside such a table, another is the last game's moves or the like
MOSTLY = 0.75  # of one side's table is at its own turn; the rest may be games that it lost
MAX_TABLES = 12  # that are read from one file


@dataclass(frozen=True)
class Part:
    name: str  # the names that lead to it, such as agent.q; none for the whole file
    thing: Any
    joins: tuple[str, ...] = ()  # the other parts that it is made of

    @property
    def label(self) -> str:
        return f"item {self.name}" if self.name.isdecimal() else self.name

    @property
    def size(self) -> int:
        """The number of items in it, or 0 if it is not a container."""
        if isinstance(self.thing, Opaque):
            return 1  # at least
        if isinstance(self.thing, ParallelLists):
            return len(self.thing.lists[0][1])
        return len(self.thing.body) if isinstance(self.thing, Lines) else _length(self.thing)

    @property
    def is_mapping(self) -> bool:
        return pairs_of(self.thing) is not None

    @property
    def has_usual_name(self) -> bool:
        """Whether it is named as tables usually are, such as `q_table`, `values` or `policy`."""
        return bool(_USUAL_NAME.fullmatch(self.name))

    @property
    def is_named_as_log(self) -> bool:
        is_list = isinstance(self.thing, list | tuple | ParallelLists)
        return is_list and bool(_LOG_NAME.search(self.name)) and not self.has_usual_name


def parts_of(content: Any, name: str) -> list[Part]:
    """Walk through attributes and named members, and return the things at the ends."""
    visits = count(1)
    seen = {}  # by id; the things are kept so that no id is used again

    def within(thing: Any, name: str, depth: int) -> Iterator[Part]:
        require_at_most(MAX_PARTS, next(visits), "attributes")
        thing = rebuilt(thing)
        members = _members(thing)
        if not members:
            yield Part(name, thing)
            return
        if id(thing) in seen:  # an agent and its game often point to each other
            return
        seen[id(thing)] = thing

        prefix = f"{name}." if name else ""
        keys, lists = _parallel(dict(members))
        if keys:
            joins = tuple(prefix + key for key in keys)
            yield Part(prefix + "+".join(keys), ParallelLists(lists), joins)
        if _is_by_depth(thing):
            yield Part(name, thing, joins=tuple(prefix + key for key, _ in members))
        for key, value in members:
            yield from within(value, prefix + key, deeper(depth))

    return list(within(content, name, 0))


def _members(thing: Any) -> list[tuple[str, Any]]:
    """Return the named things inside an object, or nothing if it may itself be a table.

    A short list of big things, such as [x_table, o_table] or (q, 0.1), has members too.
    """
    if isinstance(thing, np.ndarray):
        is_two = thing.shape[:1] == (2,) and thing.size >= 2 * ARRANGEMENTS
        return [(str(index), half) for index, half in enumerate(thing)] if is_two else []
    pairs = pairs_of(thing)
    if pairs is not None and (has_names(pairs) or _is_by_side(pairs)):
        return [(name_of(key), rebuilt(value)) for key, value in pairs]
    if pairs is None and isinstance(thing, list | tuple) and len(thing) < CELLS:
        items = list(map(rebuilt, thing))
        if any(map(_is_big, items)):
            return [(str(index), item) for index, item in enumerate(items)]
    return []


def _is_by_depth(thing: Any) -> bool:
    """Whether it is a list with a table for each depth, which begins with the openings alone."""
    if pairs_of(thing) is not None or not isinstance(thing, list | tuple) or len(thing) <= 2:
        return False
    tables = [pairs_of(rebuilt(item)) for item in thing]
    return all(tables) and len(tables[0]) <= CELLS and not any(map(has_names, tables))


def _is_by_side(pairs: Any) -> bool:
    """Whether a mapping has a table, or an agent, for each of two marks."""
    return len(pairs) <= 2 and all(_is_big(rebuilt(value)) for _, value in pairs)


def _is_big(item: Any) -> bool:
    """Whether this is too big to be one entry of a table, or is an object with such a thing."""
    pairs = pairs_of(item)
    if pairs is not None and has_names(pairs):
        return any(_length(rebuilt(value)) > BIG for _, value in pairs)
    return _length(item) > BIG


def _length(thing: Any) -> int:
    """The length of a sequence, an array or a mapping, and 0 for anything else."""
    if isinstance(thing, np.ndarray):
        return len(thing) if thing.ndim else 0
    is_container = isinstance(thing, list | tuple) or pairs_of(thing) is not None
    return len(thing) if is_container else 0


def _parallel(members: dict[str, Any]) -> tuple[list[str], list[tuple[str, Any]]]:
    """Find members of equal length that are the columns of one table.

    Return the members' names, and the named columns. Both are empty if there is no such table.
    """
    if members.keys() >= {"columns", "data"} and _length(members["data"]):
        return [key for key in ("index", "columns", "data") if key in members], _split(members)

    lengths = [_length(thing) for thing in members.values()]
    commonest = Counter(each for each in lengths if BIG < each <= MAX_ENTRIES).most_common(1)
    rows, how_many = commonest[0] if commonest else (0, 0)
    if how_many < 2:
        return [], []
    alike = {name: thing for name, thing in members.items() if _length(thing) == rows}
    mappings = {name: pairs_of(thing) for name, thing in alike.items() if pairs_of(thing)}
    if len(mappings) == len(alike):
        columns = _of_frame(mappings)
        return (list(alike), columns) if columns else ([], [])
    lists = {name: thing for name, thing in alike.items() if name not in mappings}
    return (list(lists), list(lists.items())) if len(lists) > 1 else ([], [])


def _split(members: dict[str, Any]) -> list[tuple[str, Any]]:
    """Return the columns of a DataFrame that was saved by `to_json(orient="split")`."""
    names = members["columns"]
    data = members["data"]
    width = _length(names)
    if pairs_of(names) is not None or set(map(_length, data)) != {width} or width > MAX_PARTS:
        return [("data", data)]
    columns = zip(*data, strict=True)
    named = [(name_of(name), column) for name, column in zip(names, columns, strict=False)]
    if _length(members.get("index")) == len(data):
        return [("index", members["index"]), *named]
    return named


def _of_frame(mappings: dict[str, Any]) -> list[tuple[str, Any]]:
    """Return the columns of a DataFrame that was saved by `to_json` or `to_dict`."""
    keys = [[key for key, _ in pairs] for pairs in mappings.values()]
    index = keys[0]
    are_simple = all(set(map(type, each)) <= {str, int} for each in keys)
    if not are_simple or any(each != index for each in keys):
        return []
    are_row_numbers = all(name_of(key) == str(row) for row, key in enumerate(index))
    if not are_row_numbers and len(mappings) < CELLS:
        return []

    columns = [(name, [value for _, value in pairs]) for name, pairs in mappings.items()]
    if are_row_numbers and len(index) != ARRANGEMENTS:  # so many would be the states
        return columns
    return [("index", index), *columns]


def main_table(parts: list[Part], given: Layout) -> tuple[str | None, Entries]:
    """Return the table's name, if there was a choice, and its entries."""
    tables = _most_telling(_tables(_candidates(parts, given), given), parts)
    chosen = given.table
    shared = one_for_each_side(list(tables.values()))
    if not shared:  # they are rivals, so go by their names
        usual = [part.name for part in parts if part.name in tables and part.has_usual_name]
        if usual:
            tables = {name: tables[name] for name in usual}
        if len(usual) == 1:
            chosen = usual[0]
        shared = one_for_each_side(list(tables.values()))
    if not shared:
        readings = [replace(given, table=name) for name in tables]
        raise ambiguous(f"it holds {len(tables)} tables", readings)

    used = set(tables)
    for part in parts:
        if part.name in tables:
            used.update(part.joins)
    unused = [part.label for part in parts if part.name not in used and not part.joins]
    entries = joined(shared)
    return chosen, replace(entries, left_out=(*entries.left_out, *unused))


def _most_telling(tables: dict[str, Entries], parts: list[Part]) -> dict[str, Entries]:
    """Keep the tables that say most about the agent's play, among those that are not tiny."""
    largest = max(len(entries.values) for entries in tables.values())
    # A list of entries beside a mapping or an array of them is likelier to be a log.
    lists = {part.name for part in parts if isinstance(part.thing, list) and not part.is_mapping}
    ranks = {}
    for name, entries in tables.items():
        if len(entries.values) * MUCH_BIGGER > largest:
            ranks[name] = (_rank(entries), name not in lists)
    return {name: tables[name] for name, rank in ranks.items() if rank == max(ranks.values())}


def _candidates(parts: list[Part], given: Layout) -> list[Part]:
    """List the parts to try, the likeliest first, so that a big log cannot use up the limits."""
    if given.table is not None:
        return [_part_named(given.table, parts)]
    candidates = [part for part in parts if part.size and not part.is_named_as_log]
    if not candidates:
        logs = [part.name for part in parts if part.size]
        held = f"holds only a log of games, {logs[0]}" if logs else "is empty or has only settings"
        raise NoTable(f"no 3x3 table was found, as it {held}")
    return sorted(candidates, key=lambda part: (not part.has_usual_name, not part.is_mapping))


def _part_named(name: str, parts: list[Part]) -> Part:
    """The part with this name, or else the first whose name ends in it."""
    named = [part for part in parts if part.name == name]
    named += [part for part in parts if part.name.endswith(f".{name}")]
    if named:
        return named[0]
    names = [quoted(part.name) for part in parts if part.size and part.name][:MAX_TABLES]
    advice = f"its parts are {listed(names)}" if names else "leave table= out"
    raise Unreadable(f"it has no part named {quoted(name)}", advice)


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
    if isinstance(part.thing, Opaque):
        return part.has_usual_name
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
    is_of_moves = entries.moves.shape[1] > 0
    if are_counts(entries.values):
        return 1 if is_of_moves else 0
    return 4 if is_of_moves else 2


def one_for_each_side(tables: list[Entries]) -> list[Entries]:
    """Return the tables without one another's states, or nothing if they learned the same ones."""
    if len(tables) == 1:
        return tables
    if len({symbol for table in tables for symbol in table.symbols}) > 3:
        return []
    halves = _split_by_turn(tables) if len(tables) == 2 else []
    if halves:
        return halves

    learned = [set(_keys(table)[informative(table.values)].tolist()) for table in tables]
    if any(first & second for first, second in combinations(learned, 2)):
        return []
    learned_by_any = set().union(*learned)
    apart = []
    for table, own in zip(tables, learned, strict=True):
        is_anothers = np.isin(_keys(table), list(learned_by_any - own))
        apart.append(table.select(~is_anothers))
    return apart


def _keys(table: Entries) -> Ints:
    """(values,): a number for each value's state that is the same in any table of these symbols."""
    in_order = sorted(table.symbols, key=str)
    ranks = np.array([in_order.index(symbol) for symbol in table.symbols])
    return encode(ranks[table.states])[table.row]


def _split_by_turn(tables: list[Entries]) -> list[Entries]:
    """Split two tables into the first player's and the second's, or return nothing."""
    halves = []
    turns = set()
    for table in tables:
        is_equal = _has_equal_counts(table)
        is_learned = informative(table.values)
        for turn, is_at_turn in (("first", is_equal), ("second", ~is_equal)):
            if (is_at_turn & is_learned).sum() > MOSTLY * is_learned.sum():
                halves.append(table.select(is_at_turn))
                turns.add(turn)
    return halves if len(turns) == 2 else []


def _has_equal_counts(table: Entries) -> Bools:
    """(values,): whether the value's board has equal numbers of both marks."""
    ahead = mark_differences(table.states)[:, table.row]  # (3, values) by the empty symbol
    is_possible = abs(ahead[:, informative(table.values)]) <= 1
    empty_symbol = is_possible.sum(axis=1).argmax()
    return np.asarray(ahead[empty_symbol] == 0)
