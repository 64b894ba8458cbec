"""`qttt replay` on a long log, against reading that log with pandas.

python benchmarks/replay.py
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Cost, print_machine, print_ratio, qttt, run

WRITE = """
from tests.agents.loggers import Logger, text_of
rows = Logger(bug={bug!r}, episodes={lines} // 3).log()
header, *lines = text_of(rows[:{lines}]).splitlines(keepends=True)
if {repeats}:  # before each episode
    lines = [header + line if line.startswith("-" * 9) else line for line in lines]
open({path!r}, "w").write(header + "".join(lines))
"""
READ = "import pandas, timeit; print(timeit.timeit(lambda: pandas.read_csv('log.csv'), number=1))"


LOGS = (  # its lines, its bug, and whether it repeats its header
    (100_000, None, False),
    (1_000_000, None, False),
    (1_000_000, "no gamma", False),
    (1_000_000, None, True),
)


def main() -> None:
    print_machine()
    for lines, bug, repeats in LOGS:
        with TemporaryDirectory() as folder:
            path = str(Path(folder, "log.csv"))
            write = WRITE.format(bug=bug, lines=lines, path=path, repeats=repeats)
            run([sys.executable, "-c", write], Path(__file__).parent.parent)
            reading = Cost(float(run([sys.executable, "-c", READ], folder).output), 0, "")
            cost = run(qttt("replay log.csv"), folder, ok=(int(bool(bug)),))
            name = "many headers" if repeats else bug or "sound"
            print_ratio(f"{lines:,} lines, {name}", cost, reading, "read_csv")


if __name__ == "__main__":
    main()
