"""One agent, saved in many ways."""

import csv
import gzip
import io
import json
import pickle
from collections import OrderedDict, defaultdict, namedtuple
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

from tests.agents.learners import learned, values_after
from tests.helpers import HEADER
from tests.reference import STATES, SWAP, legal, play, turn

Q = learned(1_200)
V = values_after(Q)
MOVES = [(state, cell, value) for state, row in Q.items() for cell, value in row.items()]
AFTER = {
    s: {c - 1: (1 if turn(s) == "x" else -1) * V[a] for c in legal(s) if (a := play(s, c)) in V}
    for s in STATES
}
EVERY = {state: Q.get(state) or {legal(state)[0] - 1: 0} for state in STATES}
Key = namedtuple("Key", "board action")


def cells(state, marks=(1, -1, 0)):
    return tuple(marks["xo-".index(mark)] for mark in state)


def text(state, marks="XO "):
    return "".join(map(str, cells(state, marks)))


def movers(state):
    return state if turn(state) == "x" else state.translate(SWAP)


def nine(row, absent=0.0):
    return [row.get(cell, absent) for cell in range(9)]


def number(state, marks=(1, 2, 0)):
    return int(text(state, marks), 3)


def matrix(spell):
    rows = np.zeros((3**9, 9))
    for state, row in Q.items():
        rows[spell(state)] = nine(row)
    return rows


def as_csv(rows, **options):
    csv.writer(file := io.StringIO(), **options).writerows(rows)
    return file.getvalue()


def saved(save, *content, **named):
    save(file := io.BytesIO(), *content, **named)
    return file.getvalue()


def only(side, table=Q):
    return {state: row for state, row in table.items() if turn(state) == side}


def agent():
    visits = {(text(s), c): 3 for s, c, _ in MOVES}
    made = SimpleNamespace(name="mine", q=OrderedDict({(text(s), c): v for s, c, v in MOVES}))
    made.visits, made.history, made.game = visits, [0.5] * 900, SimpleNamespace(players=[made])
    return made


def frame():
    return pd.DataFrame.from_dict({text(s): row for s, row in Q.items()}, orient="index")


# Each is the content of a file, the rows that it stands for, and its sides.
LAYOUTS = {
    "long csv from 1": lambda: as_csv(
        [("s", "a", "q"), *((text(s, "XO_"), c + 1, v) for s, c, v in MOVES)]
    ),
    "long csv with an index and visits": lambda: as_csv(
        (n, list(cells(s)), c, 40 + n % 9, v) for n, (s, c, v) in enumerate(MOVES)
    ),
    "the state last, and a Unicode minus": lambda: as_csv(
        (str(v).replace("-", "\u2212"), c, text(s)) for s, c, v in MOVES
    ),
    "the value first": lambda: as_csv((v, text(s), c) for s, c, v in MOVES),
    "a literal with a comment": lambda: f"# Trained for a while\nq = {Q!r}",
    "a column for each cell": lambda: as_csv([*cells(s), *nine(r)] for s, r in Q.items()),
    "semicolons and decimal commas": lambda: as_csv(
        ([text(s, "120"), *(f"{v!r}".replace(".", ",") for v in nine(r))] for s, r in Q.items()),
        delimiter=";",
    ),
    "digits that lost their zeros": lambda: as_csv(
        [int(text(s, "120")), *nine(r)] for s, r in Q.items()
    ),
    "a DataFrame with shuffled columns": lambda: frame().to_csv(),
    "a DataFrame with a column for each state": lambda: frame().T.to_csv(),
    "a header like ours": lambda: as_csv(
        [HEADER.split(","), *([text(s, "120"), *nine(r)] for s, r in Q.items())]
    ),
    "pairs along a row": lambda: as_csv(
        [s, *(x for p in r.items() for x in p)] for s, r in Q.items()
    ),
    "printed lines": lambda: "".join(f"{cells(s)}: {nine(r)}\n" for s, r in Q.items()),
    "json in utf-16": lambda: json.dumps({text(s): r for s, r in Q.items()}).encode("utf-16"),
    "json with printed pairs for keys": lambda: json.dumps(
        {str((cells(s, "XO "), divmod(c, 3))): v for s, c, v in MOVES}, indent=1
    ),
    "json with the move after the state": lambda: json.dumps({f"{s}_{c}": v for s, c, v in MOVES}),
    "json records beside settings": lambda: json.dumps(
        {"alpha": 0.4, "rows": [{"state": text(s), "move": c, "q": v} for s, c, v in MOVES]}
    ),
    "json of printed grids": lambda: json.dumps(
        {
            str(np.reshape(cells(s), (3, 3)) * 1.0): np.reshape(nine(r), (3, 3)).tolist()
            for s, r in Q.items()
        }
    ),
    "json of the legal moves' values": lambda: json.dumps(
        {text(s, (1, -1, 0)): [r.get(c - 1, 0.0) for c in legal(s)] for s, r in Q.items()}
    ),
    "a printed defaultdict": lambda: repr(
        defaultdict(float, {(text(s), c): np.float64(v) for s, c, v in MOVES})
    ),
    **{
        f"an agent in protocol {protocol}": lambda p=protocol: pickle.dumps(agent(), p)
        for protocol in (0, 2, 4)
    },
    **{
        f"arrays in protocol {protocol}": lambda p=protocol: pickle.dumps(
            {cells(movers(s), (2, 1, 0)): np.array(nine(r, 0), ">f8") for s, r in Q.items()}, p
        )
        for protocol in (1, 5)
    },
    "a table for each move": lambda: pickle.dumps(
        {c: {movers(s).translate(SWAP): v for s, at, v in MOVES if at == c} for c in range(9)}
    ),
    "named tuples of bytes, gzipped": lambda: gzip.compress(
        pickle.dumps(
            {Key(np.array(cells(s), float).tobytes(), np.int64(c)): v for s, c, v in MOVES}
        )
    ),
    "a table for each side": lambda: pickle.dumps(
        [{cells(s, ("X", "O", None)): r for s, r in only(side).items()} for side in "xo"]
    ),
    "keyed by the mark to move": lambda: pickle.dumps(
        {(cells(s), 1 if turn(s) == "x" else -1): nine(r) for s, r in Q.items()}
    ),
    "O opens": lambda: pickle.dumps({text(s, "OX "): r for s, r in Q.items()}),
    "column before row": lambda: pickle.dumps({(text(s), (c % 3, c // 3)): v for s, c, v in MOVES}),
    "O minimises": lambda: pickle.dumps({(s, c): v if turn(s) == "x" else -v for s, c, v in MOVES}),
    "minus infinity when occupied": lambda: pickle.dumps(
        {
            cells(s): [r.get(c, 0 if s[c] == "-" else -np.inf) for c in range(9)]
            for s, r in Q.items()
        }
    ),
    "a dict in an npy": lambda: saved(np.save, {number(s): r for s, r in Q.items()}),
    "a matrix": lambda: (saved(np.save, matrix(lambda s: number(s[::-1], (2, 0, 1)))), EVERY),
    "a tensor in an npz": lambda: (
        saved(np.savez_compressed, q=matrix(lambda s: number(movers(s))).reshape((3,) * 11)),
        EVERY,
    ),
    "a matrix in json": lambda: (json.dumps(matrix(number).tolist()), EVERY),
    "first player only": lambda: (
        json.dumps({text(s, "210"): r for s, r in only("x").items()}),
        Q,
        "x",
    ),
    "second player only": lambda: (
        json.dumps({text(s, "120"): r for s, r in only("o").items()}),
        Q,
        "o",
    ),
    "positions for X": lambda: (pickle.dumps({cells(s): v for s, v in V.items()}), AFTER),
    "positions for O, with visits": lambda: (
        as_csv((text(s), -v, 12) for s, v in V.items()),
        AFTER,
    ),
    "positions for who just moved": lambda: (
        json.dumps(
            {
                text(movers(s).translate(SWAP), "120"): -v if turn(s) == "x" else v
                for s, v in V.items()
            }
        ),
        AFTER,
    ),
    "positions of the second player": lambda: (
        pickle.dumps({str(np.array(cells(s), float)): -v for s, v in only("x", V).items()}),
        AFTER,
        "o",
    ),
}


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name
