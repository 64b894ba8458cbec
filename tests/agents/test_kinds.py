"""Ordinary files that are easy to misread, and files that are named for what they are."""

import io
import json
import pickle
import random
import zipfile
import zlib
from collections import Counter, namedtuple
from pathlib import Path
from types import SimpleNamespace

import dill
import numpy as np
import pandas as pd
import pytest

import qttt
from qttt.agents.columns.entries import UNTRAINED
from tests.agents.layouts import (
    AFTER,
    EVERY,
    MOVES,
    Q,
    V,
    as_csv,
    cells,
    frame,
    matrix,
    nine,
    number,
    only,
    saved,
    text,
    write,
)
from tests.agents.learners import counts, counts_in, learned
from tests.helpers import DATA, sampled
from tests.reference import GAME, STATES, legal, play, turn

Move = namedtuple("Move", "row col mark")
WHOLE = {text(state): row for state, row in Q.items()}
PERFECT = {state: {GAME.best(state)[0] - 1: 1} for state in STATES}


def result(state):
    return max(GAME.outcome(state, cell)[0] for cell in legal(state))


def from_python_2(table):
    """Its strings are bytes, and so are the names of its attributes."""
    return pickle.dumps({b"alpha": 0.4, b"q": {s.encode(): row for s, row in table.items()}}, 2)


def with_dill():
    class Agent:
        def __init__(self):
            self.q, self.decay = WHOLE, lambda epsilon: 0.99 * epsilon

    return dill.dumps(Agent())


def transposed():
    tensor = matrix(number).reshape(3**9, 3, 3)
    return pickle.dumps(np.ascontiguousarray(tensor.transpose(1, 2, 0)).transpose(2, 0, 1), 5)


def with_spare_rows():
    rows = np.zeros((20_000, 10))
    rows[: 3**9, 1:] = matrix(number)
    return saved(np.save, rows)


def memory():
    return [(text(s), c, -0.1) for s, c, _ in random.Random(0).choices(MOVES, k=20_000)]


UNPLAYABLE = [
    "10,730 entries of positions that no game reaches",
    "2,907 entries of the opponent's turn, or of games that the other mark opened",
    "1,526 entries of finished games",
]
EMPTY_BOARD = "1 entry of the empty board, which no move leads to"
# Each is the content of a file, what is left out of it, and the rows that it stands for if not Q.
FILES = {
    "a Counter": lambda: (repr(Counter({(text(s), c): v for s, c, v in MOVES})), []),
    "dill": lambda: (with_dill(), ["decay"]),
    "Python 2": lambda: (from_python_2(WHOLE), ["alpha"]),
    "Python 2 on Windows": lambda: (pickle.dumps(WHOLE, 0).replace(b"\n", b"\r\n"), []),
    "savetxt": lambda: (saved(np.savetxt, matrix(number)), UNPLAYABLE, EVERY),
    "a transposed array": lambda: (transposed(), UNPLAYABLE, EVERY),
    "spare rows and a column 0": lambda: (
        with_spare_rows(),
        ["column 1", "317 entries whose number is no board", *UNPLAYABLE],
        EVERY,
    ),
    "the best move last": lambda: (
        frame().assign(best=frame().idxmax(axis=1)).to_csv(),
        ["column best"],
    ),
    "a frame, split": lambda: (frame().to_json(orient="split", double_precision=15), []),
    "a frame, by columns": lambda: (frame().add_prefix("go").assign(n=3).to_json(), ["column n"]),
    "a workbook": lambda: (saved(lambda file: frame().to_excel(file, engine="openpyxl")), []),
    "JSON in a Markdown fence": lambda: (f"```json\n{json.dumps(WHOLE)}\n```\n", []),
    "CSV in a Markdown fence": lambda: (f"```csv\n{frame().to_csv()}```\n", []),
    "the state last": lambda: (
        frame().add_prefix("q").assign(state=frame().index).to_csv(index=False),
        [],
    ),
    "JSON lines": lambda: ("\n".join(json.dumps({s: r}) for s, r in WHOLE.items()), []),
    "two dumps and a number": lambda: (
        b"".join(map(pickle.dumps, (only("x"), only("o"), 0.1))),
        ["pickle 3"],
    ),
    "an agent for each mark": lambda: (
        pickle.dumps({mark: SimpleNamespace(q=only(mark), rate=0.4) for mark in "xo"}),
        ["x.rate", "o.rate"],
    ),
    "a log with no name": lambda: (pickle.dumps((WHOLE, memory())), ["item 1"]),
    "more results than the limit": lambda: (
        pickle.dumps({"table": WHOLE, "results": ["win", "draw"] * 250_000}),
        ["results"],
    ),
    "states beside values": lambda: (
        saved(np.savez, states=list(map(cells, Q)), values=list(map(nine, Q.values()))),
        [],
    ),
    "values beside visits": lambda: (
        as_csv([text(s), *nine(dict.fromkeys(r, 3), 0), *nine(r)] for s, r in Q.items()),
        [f"column {n}" for n in range(2, 11)],
    ),
    "a list with a mapping for each move": lambda: (
        pickle.dumps([{s: r[c] for s, r in Q.items() if c in r} for c in range(9)]),
        [],
    ),
    "repeated boards": lambda: (
        as_csv([text(s), *row] for s, r in Q.items() for row in (nine(r), nine({}))),
        [f"{len(Q):,} entries repeated"],
    ),
    "a record for the move": lambda: (
        pickle.dumps({(text(s), Move(*divmod(c, 3), turn(s))): v for s, c, v in MOVES}),
        [],
    ),
    "the next state for the move": lambda: (
        pickle.dumps({(s, play(s, c + 1)): v for s, c, v in MOVES}),
        [],
    ),
    "nine values by columns": lambda: (
        json.dumps({s: np.reshape(nine(r), (3, 3)).T.tolist() for s, r in WHOLE.items()}),
        [],
    ),
    "O minimises, in our spelling": lambda: (
        pd.DataFrame(
            [
                [
                    s,
                    *(
                        r.get(c, 0) * (-1) ** (turn(s) == "o") if s[c] == "-" else "-"
                        for c in range(9)
                    ),
                ]
                for s, r in Q.items()
            ],
            columns=["State", *(f"A{cell}" for cell in range(1, 10))],
        ).to_csv(index=False),
        [],
    ),
    "a minimax memo": lambda: (
        pickle.dumps({s: result(s) * (-1) ** (turn(s) == "o") for s in STATES}),
        [EMPTY_BOARD],
        PERFECT,
    ),
    "a negamax memo": lambda: (
        pickle.dumps({cells(s): result(s) for s in STATES}),
        [EMPTY_BOARD],
        PERFECT,
    ),
    "a move and its result": lambda: (
        pickle.dumps({s: (GAME.best(s)[0] - 1, result(s)) for s in STATES}),
        ["column value.2"],
        PERFECT,
    ),
    "X's positions, with the games that it lost": lambda: (
        pickle.dumps({s: v for s, v in V.items() if turn(s) == "o" or GAME.won(s)}),
        [f"{sum(turn(s) == 'x' and GAME.won(s) for s in V)} entries {UNTRAINED}"],
        AFTER,
        "x",
    ),
}


@pytest.mark.parametrize("name", sampled(FILES, every=3))
def test_a_file_gives_the_true_counts_and_names_what_it_leaves_out(cli, name):
    content, left_out, *truth = FILES[name]()
    report = qttt.verify(write("q", content))
    assert (counts_in(report), report.left_out) == (counts(*truth or [Q]), left_out)


def test_a_folder_is_a_table_for_each_side(cli):
    Path("agent").mkdir()
    for side in "xo":
        write(f"agent/policy_{side}", pickle.dumps(only(side)))
    write("agent/curve.png", b"\x89PNG\r\n\x1a\n\0")
    assert counts_in(qttt.verify("agent")) == counts(Q)
    assert "Left out: curve.png." in cli("verify", "agent").out


def test_values_that_the_owner_put_on_occupied_cells_are_still_judged():
    turned = learned(bug="turns the board and not the move")
    assert counts_in(qttt.verify(turned)) == counts(turned)


def zipped(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, b"")
    return file.getvalue()


def noise(cells):
    rng = random.Random(0)
    return {(tuple(rng.choices((0, 1, 2), k=cells)), 3): rng.random() for _ in range(300)}


REFUSED = {
    "a PyTorch file": lambda: zipped("model/data.pkl"),
    "a Keras or HDF5 file": lambda: zipped("config.json", "model.weights.h5"),
    "a MATLAB file": lambda: b"MATLAB 5.0 MAT-file" + bytes(200),
    "as joblib does it": lambda: zlib.compress(pickle.dumps(WHOLE), 3),
    "a joblib file": lambda: b"\x80\2cjoblib.numpy_pickle\nNumpyArrayWrapper\n",
    "a pickled DataFrame": lambda: pickle.dumps(frame()),
    "a 4x4 board": lambda: pickle.dumps(noise(16)),
    "a 5x5 board": lambda: json.dumps(
        {"".join("XO-"[n] for n in s): v for (s, _), v in noise(25).items()}
    ),
    "such as hash() gives": lambda: pickle.dumps({hash(cells(s)): nine(r) for s, r in Q.items()}),
    "in no usual coding": lambda: pickle.dumps(dict(enumerate(map(nine, Q.values())))),
    "only a log of games": lambda: pickle.dumps({"memory": memory(), "epsilon": 0.1}),
    "8 numbers beside each": lambda: frame().sort_index(axis=1).drop(columns=8).to_csv(),
    "'about' stands where": lambda: frame().fillna(0).to_csv().replace(",0.0,", ",about 0,", 1),
    "totals and counts": lambda: json.dumps({s: [round(v * 40), 50] for s, v in V.items()}),
    "column=3 or --layout column=4": lambda: as_csv((s, c, v, v / 3 + 0.1) for s, c, v in MOVES),
    "moves=from-0,cells=234567891": lambda: pickle.dumps(
        {(s, (c - 1) % 9): v for s, c, v in MOVES}
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_named(cli, cause):
    assert cli("verify", write("q", REFUSED[cause]())).refused(cause)


def test_a_refusal_shows_an_entry_and_a_way_forward(cli):
    write("q", pickle.dumps({-(10**18) - n: [0.5] * 9 for n in range(20)}))
    assert cli("verify", "q").refused("entry 11 is -1000000000000000010: [0.5, 0.5", "--function")


def test_a_layout_does_not_get_round_an_unfinished_run(cli, tables):
    (tables / "q-table-unfinished.txt").touch()
    for source in (".", "q-table-x.csv"):
        assert cli("verify", source, "--layout", "seat=alternate").refused("q-table-unfinished.txt")


def test_a_layout_that_is_not_used_is_warned_of():
    with pytest.warns(qttt.QtttWarning, match="layout .*is not used"):
        qttt.verify(DATA, layout="seat=mover")
