"""4x4: whole commands against plain pandas. Needs 3 GB of disk.

python benchmarks/big_boards.py            # generate, verify and move: 2 minutes
python benchmarks/big_boards.py exports    # moves, json and sqlite: 1 minute
python benchmarks/big_boards.py diff       # two tables that differ all over: 1 minute
python benchmarks/big_boards.py others     # 4 in a row, and the classic method: 2 minutes
"""

import filecmp
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import print_machine, print_ratio, qttt, run

GENERATE = "generate --board 4x4 --win 3"
TABLES = ["q-table-x.csv", "q-table-o.csv"]
PANDAS = """
import time, pandas, qttt
frame = qttt.generate(method="exact", board="4x4", win=3).to_frame()
open("states", "w").write("\\n".join(frame.sample(20_000, random_state=0).index) + "\\n")
started = time.perf_counter()
frame.to_csv("baseline.csv", float_format="%.6f")
written = time.perf_counter()
pandas.read_csv("baseline.csv")
print(written - started, time.perf_counter() - written)
"""


def same_tables(folder: str, first: str, second: str) -> bool:
    return filecmp.cmpfiles(Path(folder, first), Path(folder, second), TABLES, False)[0] == TABLES


def main_job(folder: str) -> None:
    baseline = run([sys.executable, "-c", PANDAS], folder)
    to_csv, read_csv = (replace(baseline, seconds=float(s)) for s in baseline.output.split())
    print(f"to_csv {to_csv.seconds:.1f} s, read_csv {read_csv.seconds:.1f} s")
    print_ratio("generate", run(qttt(GENERATE), folder), to_csv, "to_csv")
    for name in ("verify", "move x----o----------", "move -"):
        print_ratio(name, run(qttt(name), folder, stdin="states"), read_csv, "read_csv")


def exports(folder: str) -> None:
    base = run(qttt(GENERATE), folder)
    for kind in ("moves", "json", "sqlite"):
        cost = run(qttt(f"export {kind} --out exported"), folder)
        print_ratio(f"export {kind}", cost, base, "generate")
        Path(folder, "exported").unlink()


def diff(folder: str) -> None:
    run(qttt(f"{GENERATE} --out old"), folder)
    run(qttt(f"{GENERATE} --out new --episodes 1e7"), folder)
    base = run(qttt("verify old"), folder)
    print_ratio("verify", base, base, "verify")
    print_ratio("diff", run(qttt("diff old new"), folder, ok=(1,)), base, "verify")


def others(folder: str) -> None:
    base = run(qttt(GENERATE), folder)
    print_ratio("classic", run(qttt(f"{GENERATE} --method classic"), folder), base, "tuned")
    four = "generate --board 4x4 --win 4"
    print_ratio(four, run(qttt(f"{four} --out learned"), folder), base, "--win 3")
    print_ratio("verify", run(qttt("verify learned"), folder), base, "generate --win 3")
    run(qttt(f"{four} --method exact --out solved --quiet"), folder)
    print(f"the learned files equal the fixed point: {same_tables(folder, 'learned', 'solved')}")


if __name__ == "__main__":
    parts = {"": main_job, "exports": exports, "diff": diff, "others": others}
    part = parts.get("".join(sys.argv[1:]))
    if part is None:
        raise SystemExit(__doc__)
    print_machine()
    with TemporaryDirectory() as scratch:
        part(scratch)
