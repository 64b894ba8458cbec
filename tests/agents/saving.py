"""Any agent, saved in a seeded combination of the choices that people make."""

import gzip
import json
import pickle
import random
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from tests.agents.layouts import as_csv, cells, movers, saved, text
from tests.agents.learners import counts, learned
from tests.reference import STATES, legal, play, turn

BUGS = [None] * 4 + ["adds the opponent's value", "updates only the last move", "punishes wins"]
LETTERS = ["XO ", "XO-", "xo_", "OX.", "XO0"]
NUMBERS = [(1, -1, 0), (1, 2, 0), (2, 1, 0), (-1, 1, 0), (0, 1, 2), (1, 0, -1)]
DIGITS = [marks for marks in NUMBERS if -1 not in marks]
KEYPAD = [7, 8, 9, 4, 5, 6, 1, 2, 3]
WORDS = ["nw", "north", "ne", "west", "centre", "east", "sw", "south", "se"]


def bits(state, mark):
    return sum(1 << cell for cell in range(9) if state[cell] == mark)


# The marks to choose from, and the key of a state.
SPELLINGS = {
    "a string": (LETTERS + DIGITS, text),
    "a tuple": (LETTERS + NUMBERS, cells),
    "a grid": (NUMBERS, lambda s, m: tuple(cells(s, m)[at : at + 3] for at in (0, 3, 6))),
    "a printed array": (NUMBERS, lambda s, m: str(np.array(cells(s, m), float))),
    "rows between bars": (LETTERS, lambda s, m: "|".join(text(s[n : n + 3], m) for n in (0, 3, 6))),
    "base 3": (DIGITS, lambda s, m: int(text(s, m), 3)),
    "base 3 from the low end": (DIGITS, lambda s, m: int(text(s, m)[::-1], 3)),
    "balanced base 3": (
        NUMBERS[:1],
        lambda s, m: sum(mark * 3 ** (8 - at) for at, mark in enumerate(cells(s, m))),
    ),
    "two bitboards": (DIGITS[:1], lambda s, m: (bits(s[::-1], "x"), bits(s[::-1], "o"))),
    "own index": (["XO-"], lambda s, m: tuple(n if c == "-" else c for n, c in enumerate(s))),
    "planes": (DIGITS[:1], lambda s, m: tuple(int(c == mark) for mark in "xo" for c in s)),
}
TURNS = {  # spellings that say who is to move
    "the turn first": (NUMBERS, lambda s, m: (m[turn(s) == "o"], *cells(s, m))),
    "the turn last": (LETTERS, lambda s, m: text(s, m) + m[turn(s) == "o"]),
    "a turn bit below": (DIGITS, lambda s, m: 2 * int(text(s, m), 3) + (turn(s) == "o")),
    "a turn bit above": (DIGITS, lambda s, m: int(text(s, m), 3) + 3**9 * (turn(s) == "o")),
    "bitboards and a turn": (
        DIGITS[:1],
        lambda s, m: (bits(s[::-1], "x"), bits(s[::-1], "o"), turn(s) == "x"),
    ),
}
MOVES = {
    "from 0": lambda cell: cell,
    "from 1": lambda cell: cell + 1,
    "row and column": lambda cell: divmod(cell, 3),
    "column and row from 1": lambda cell: (cell % 3 + 1, cell // 3 + 1),
    "a keypad": KEYPAD.__getitem__,
    "columns first": lambda cell: cell % 3 * 3 + cell // 3,
    "a word": WORDS.__getitem__,
    "a bit": lambda cell: 1 << cell,
    "one-hot": lambda cell: tuple(int(at == cell) for at in range(9)),
}


@dataclass
class Saved:
    choices: dict
    data: bytes
    counts: dict
    left_out: list  # words that the report must have


@dataclass
class Table:
    rows: dict  # state -> cell -> value
    key: object
    move: object
    rng: random.Random

    def entries(self):
        return [(s, c, v) for s, row in self.rows.items() for c, v in row.items()]


def nested(table):
    return {table.key(s): {table.move(c): v for c, v in r.items()} for s, r in table.rows.items()}


def pair_keys(table):
    return {(table.key(s), table.move(c)): v for s, c, v in table.entries()}


def nine_values(table):
    return {table.key(s): [r.get(c, 0.0) for c in range(9)] for s, r in table.rows.items()}


def long_records(table):
    return [{"state": table.key(s), "action": table.move(c), "q": v} for s, c, v in table.entries()]


def wide_records(table):
    order = table.rng.sample(range(9), 9)
    return [
        {"state": table.key(s), **{f"q{c}": r.get(c, 0.0) for c in order}}
        for s, r in table.rows.items()
    ]


def best_move(table):
    return {table.key(s): table.move(max(r, key=r.get)) for s, r in table.rows.items()}


def positions(table):
    return {table.key(play(s, c + 1)): v for s, c, v in table.entries()}


SHAPES = [nested, pair_keys, nine_values, long_records, wide_records, best_move, positions]
SPARES = {
    "visits": lambda rng: rng.randint(1, 60),
    "reward": lambda rng: rng.choice([-0.1, 1.0, 0.5]),
    "note": lambda rng: rng.choice(["ok", "check", "new one", "seen"]),
}


def with_text_keys(thing):
    if isinstance(thing, dict):
        return {str(key): with_text_keys(value) for key, value in thing.items()}
    return thing


def in_csv(records, rng):
    rows = [list(records[0]), *(record.values() for record in records)]
    return as_csv(rows, delimiter=rng.choice(",;\t")).encode()


CONTAINERS = {
    "pickle": lambda thing, rng: pickle.dumps(thing, rng.randrange(6)),
    "gzipped pickle": lambda thing, rng: gzip.compress(pickle.dumps(thing), 1),
    "npy": lambda thing, rng: saved(np.save, thing),
    "json": lambda thing, rng: json.dumps(with_text_keys(thing)).encode(),
    "literal": lambda thing, rng: repr(thing).encode(),
}
SURROUNDINGS = {
    "nothing": (lambda table: table, []),
    "settings": (lambda table: {"epsilon": 0.1, "table": table}, ["epsilon"]),
    "results": (lambda table: {"results": [1, 0, -1] * 7_000, "Q": table}, ["results"]),
    "a tuple": (lambda table: (0.3, table), ["item 0"]),
    "an agent": (
        lambda table: SimpleNamespace(weights=table, memory=[("XO       ", 2, 0.0)] * 3_000),
        ["memory"],
    ),
}


def truth_of(rows, shape):
    """What the agent that looks its moves up in such a file sees."""
    if shape is best_move:
        return {s: {max(r, key=r.get): 1} for s, r in rows.items()}
    if shape is not positions:
        return rows
    after = {play(s, c + 1): v for s, r in rows.items() for c, v in r.items()}
    return {s: {c - 1: after[a] for c in legal(s) if (a := play(s, c)) in after} for s in STATES}


def saved_agent(seed):
    rng, made = random.Random(seed), {}

    def choose(name, options):
        made[name] = rng.choice(list(options))
        return made[name]

    shape = choose("shape", SHAPES)
    # Values of positions show no move that is turned or punished: that is another agent's table.
    bug = choose("bug", BUGS[:4] if shape in (best_move, positions) else BUGS)
    sides = choose("sides", ["xo", "xo", "x", "o"])
    trained = learned(choose("episodes", [300, 1_500]), bug, choose("seed", range(3)))
    rows = {state: row for state, row in trained.items() if turn(state) in sides}
    seat = choose("seat", ["alternate"] + ["alternate", "mover"] * (shape is not positions))
    spellings = SPELLINGS | (TURNS if seat == "alternate" else {})
    mark_sets, spell = spellings[choose("spelling", spellings)]
    marks = choose("marks", mark_sets)
    if shape is positions and "low end" in made["spelling"]:  # which is the board turned round
        spell = SPELLINGS["base 3"][1]
    move = MOVES[choose("moves", MOVES)]
    table = Table(rows, lambda s: spell(movers(s) if seat == "mover" else s, marks), move, rng)
    content, left_out = shape(table), []
    if isinstance(content, list) and (spare := choose("spare", [None, *SPARES])):
        first, left_out = rng.random() < 0.5, [spare]
        extras = [{spare: SPARES[spare](rng)} for _ in content]
        content = [a | b if first else b | a for a, b in zip(extras, content, strict=True)]
    container = choose("container", [*CONTAINERS, *["csv"] * 4 * isinstance(content, list)])
    if container == "csv":
        data = in_csv(content, rng)
    else:
        allowed = list(SURROUNDINGS)[: {"npy": 3, "json": 3, "literal": 4}.get(container)]
        surround, names = SURROUNDINGS[choose("surroundings", allowed)]
        data, left_out = CONTAINERS[container](surround(content), rng), left_out + names
    return Saved(made, data, counts(truth_of(rows, shape), sides), left_out)
