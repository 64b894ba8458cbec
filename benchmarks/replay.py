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
open({path!r}, "w").write(text_of(rows[:{lines}]))
"""
READ = "import pandas, timeit; print(timeit.timeit(lambda: pandas.read_csv('log.csv'), number=1))"


def main() -> None:
    print_machine()
    for bug, lines in ((None, 100_000), (None, 1_000_000), ("no gamma", 1_000_000)):
        with TemporaryDirectory() as folder:
            write = WRITE.format(bug=bug, lines=lines, path=str(Path(folder, "log.csv")))
            run([sys.executable, "-c", write], Path(__file__).parent.parent)
            reading = Cost(float(run([sys.executable, "-c", READ], folder).output), 0, "")
            cost = run(qttt("replay log.csv"), folder, ok=(int(bool(bug)),))
            print_ratio(f"{lines:,} lines, {bug or 'sound'}", cost, reading, "read_csv")


if __name__ == "__main__":
    main()
