"""Any file either loads or raises our own error, soon, and nothing in it ever runs."""

import gzip
import json
import os
import pickle
import random
import re
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import qttt
from tests.agents.layouts import as_csv, cells, nine, saved, text
from tests.agents.learners import learned
from tests.helpers import posix, run_after, sampled, slow

MUTATIONS = 150
SMALL = learned(40)


class Runs:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def doubling(make, times):
    thing = 0.5
    for _ in range(times):
        thing = make(thing)
    return thing


def endless():
    table = {}
    table["---------"] = [table]
    return table


def test_nothing_in_a_pickle_runs_or_is_imported(cli):
    content = {"q": learned(), "extra": Runs()}
    for data in (*(pickle.dumps(content, p) for p in (0, 2, 5)), saved(np.save, content)):
        Path("q").write_bytes(data)
        assert cli("verify", "q").status == 1
    Path("q").write_bytes(b"\x80\2cthis\ns\n.")
    assert cli("verify", "q").refused("no 3x3 table")
    Path("q").write_text("{'---------': __import__('os').mkdir('ran')}")
    assert cli("verify", "q").status == 2
    assert not Path("ran").exists() and "this" not in sys.modules


BOMBS = {
    "doubling lists": lambda: pickle.dumps({"x--------": doubling(lambda t: [t] * 9, 30)}),
    "doubling dicts": lambda: pickle.dumps(doubling(lambda t: dict.fromkeys(range(9), t), 30)),
    "doubling attributes": lambda: pickle.dumps(doubling(lambda t: {"left": t, "right": t}, 30)),
    "a key that takes for ever to hash": lambda: b"\x80\2})" + b"2\x86" * 200 + b"K\1s.",
    "a cycle": lambda: pickle.dumps(endless()),
    "deep tuples": lambda: b"\x80\2)" + b"\x85" * 1_000_000 + b".",
    "a huge memo": lambda: b"\x80\2]r\xff\xff\xff\x7f.",
    "a memo that collides": lambda: (
        b"\x80\2]" + b"".join(b"p%d\n" % (n * (2**61 - 1)) for n in range(400_000))
    ),
    "a huge bytearray": lambda: b"\x80\5\x96" + (2**40).to_bytes(8, "little") + b".",
    "many containers": lambda: b"\x80\2" + b"}" * 8_000_000 + b".",
    "a huge array": lambda: saved(np.save, np.zeros((1, 9))).replace(
        b"(1, 9), }      ", b"(9999999, 9), }"
    ),
    "deep json": lambda: b"[" * 1_000_000,
    "a deep literal": lambda: b"{1:" * 50_000 + b"1" + b"}" * 50_000,
    "a long literal": lambda: b"{" + b"(1,2):3,            " * 300_000 + b"}",
    "many lines": lambda: b"a\n" * 8_000_000,
    "a gzip of zeros": lambda: gzip.compress(bytes(200 << 20), 1),
    "a long file": lambda: b"\x80\2" + b"N" * (65 << 20),
}
CAUSES = {
    "doubling lists": "6,000,000 items",
    "doubling dicts": "400,000 entries",
    "doubling attributes": "no 3x3 table",
    "a key that takes for ever to hash": "32 deep",
    "a cycle": "32 deep",
    "deep tuples": "32 deep",
    "a huge memo": "damaged pickle",
    "a memo that collides": "damaged pickle",
    "a huge bytearray": "damaged pickle",
    "many containers": "runs of pickle opcodes",
    "a huge array": "damaged .npy",
    "deep json": "nested too deep",
    "a deep literal": "nested too deep",
    "a long literal": "4 MiB",
    "many lines": "400,000 lines",
    "a gzip of zeros": "64 MiB",
    "a long file": "64 MiB",
}


@posix
@pytest.mark.parametrize("name", BOMBS)
@slow
def test_a_file_past_the_limits_is_refused_within_a_cap_on_memory_and_time(tmp_path, name):
    (tmp_path / "q").write_bytes(BOMBS[name]())
    caps = (
        "import resource as r; r.setrlimit(r.RLIMIT_CPU, (60, 60))\n"
        "r.setrlimit(r.RLIMIT_DATA, (1 << 30, 1 << 30))\n"
        "import qttt.cli.display as d; d.QUIET_START = 1e9"
    )
    done = run_after(caps, ["verify", "q"], tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr[-500:]
    assert CAUSES[name] in done.stderr


SEEDS = {
    "pickle": pickle.dumps({cells(s): np.array(nine(r)) for s, r in SMALL.items()}),
    "old pickle": pickle.dumps(
        {(s, c): np.float32(v) for s, r in SMALL.items() for c, v in r.items()}, 0
    ),
    "npy": saved(np.save, SMALL),
    "npz": saved(np.savez, q=np.array([[*cells(s), *nine(r)] for s, r in SMALL.items()])),
    "json": json.dumps({text(s): r for s, r in SMALL.items()}).encode(),
    "positions": json.dumps({text(s, "120"): max(r.values()) for s, r in SMALL.items()}).encode(),
    "literal": repr({cells(s): nine(r) for s, r in SMALL.items()}).encode(),
    "csv": as_csv(
        (list(cells(s)), divmod(c, 3), v) for s, r in SMALL.items() for c, v in r.items()
    ).encode(),
    "pairs": as_csv([s, *(x for p in r.items() for x in p)] for s, r in SMALL.items()).encode(),
}


@pytest.mark.parametrize("name", sampled(SEEDS, every=7))
def test_a_mutated_file_loads_or_raises_our_own_error(tmp_path, name):
    rng, loaded = random.Random(name), 0
    for _ in range(MUTATIONS):
        data = bytearray(SEEDS[name])
        for _ in range(rng.randint(1, 3)):
            at, other = (rng.randrange(rng.choice([200, len(data) + 1])) for _ in range(2))
            choices = [
                rng.randbytes(1),
                data[other : other + rng.randint(1, 20)],
                b"",
                b"9",
                b"e999",
            ]
            data[at : at + rng.choice([0, 1, 1, 1, 10, 10_000])] = rng.choice(choices)
        (tmp_path / "q").write_bytes(data)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", qttt.QtttWarning)
            try:
                loaded += len(qttt.load(tmp_path / "q")) > 0
            except qttt.InputError as error:
                cause = str(error).removeprefix(str(tmp_path / "q"))
                assert re.fullmatch(r"(:|,| is) [^\n]{10,}", cause), error
    assert loaded or name == "npz"  # whose checksum catches every change
