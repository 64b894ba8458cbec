"""The largest foreign files that the limits allow, against verifying our own table.

python benchmarks/reading.py
"""

import sys
from tempfile import TemporaryDirectory

from measure import print_machine, print_ratio, qttt, run

# Every cell of every arrangement of marks: no 3x3 table has more entries.
PREPARE = """
import functools, itertools, json, pickle, random, numpy, qttt
qttt.save(qttt.generate(), ".")
rng = random.Random(0)
states = list(itertools.product("XO-", repeat=9))
every = {(state, cell): rng.random() for state in states for cell in range(9)}
small = dict(itertools.islice(every.items(), 50_000))
memory = [(numpy.zeros(9), 3, 0.5, numpy.zeros(9), False) for _ in range(100_000)]
open("every.pkl", "wb").write(pickle.dumps({k: numpy.float64(v) for k, v in every.items()}))
open("every.json", "w").write(json.dumps({str(key): value for key, value in every.items()}))
open("every.csv", "w").writelines(f'"{s}",{c},{v}\\n' for (s, c), v in every.items())
open("literal.txt", "w").write(repr(small))
open("memory.pkl", "wb").write(pickle.dumps({"q": small, "memory": memory}))
nested = functools.reduce(lambda inner, _: [inner] * 9, range(30), 0.5)
open("crafted.pkl", "wb").write(pickle.dumps({"X--------": nested}))
open("words.txt", "w").writelines(f"w{n} a b c d e f g h i j k l m\\n" for n in range(390_000))
"""
FILES = [
    "every.pkl",
    "every.json",
    "every.csv",
    "literal.txt",
    "memory.pkl",
    "crafted.pkl",
    "words.txt",
]


def main() -> None:
    print_machine()
    with TemporaryDirectory() as folder:
        run([sys.executable, "-c", PREPARE], folder)
        own = run(qttt("verify"), folder)
        for name in FILES:
            print_ratio(name, run(qttt(f"verify {name}"), folder, (1, 2)), own, "verify")


if __name__ == "__main__":
    main()
