"""4x4: whole commands against pandas merely writing the rows. Needs 2 GB of disk, and minutes.

python benchmarks/big_boards.py
"""

import filecmp
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import medians, print_machine, print_ratio, qttt, run

TO_CSV = """
import time, qttt
frame = qttt.generate(method="exact", board="4x4", win=3).to_frame()
started = time.perf_counter()
frame.to_csv("baseline.csv", float_format="%.6f")
print(time.perf_counter() - started)
"""


def main() -> None:
    print_machine()
    with TemporaryDirectory() as folder:
        baseline = run([sys.executable, "-c", TO_CSV], folder)
        base = replace(baseline, seconds=float(baseline.output))
        base_name = "to_csv"
        print_ratio("to_csv of the rows of 4x4, 3", base, base, base_name)
        for win in (3, 4):
            board = f"--board 4x4 --win {win}"
            generate = run(qttt(f"generate {board} --out learned"), folder)
            print_ratio(f"generate {board}", generate, base, base_name)
            print_ratio("verify", run(qttt("verify learned"), folder), generate, "generate")
            run(qttt(f"generate {board} --method exact --out other --quiet"), folder)
            names = ["q-table-x.csv", "q-table-o.csv"]
            equal = filecmp.cmpfiles(Path(folder, "learned"), Path(folder, "other"), names, False)
            print(f"the learned files equal the fixed point: {equal[0] == names}")
            if win == 3:
                classic = run(qttt(f"generate {board} --method classic --out other"), folder)
                print_ratio("generate --method classic", classic, generate, "generate")
            base, base_name = generate, "that with 3 in a row"
        run(qttt("generate --out small"), folder)
        moves = {
            "3x3": qttt("move x---o---- --from small"),
            "4x4": qttt("move x----o---------- --from learned"),
        }
        costs = medians(moves, folder, repeats=11)
        print_ratio("move on 4x4", costs["4x4"], costs["3x3"], "move on 3x3")


if __name__ == "__main__":
    main()
