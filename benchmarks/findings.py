"""The bug that was planted in each student's learner, against the first one that `verify` names.

python benchmarks/findings.py [FIRST_SEED [SEEDS]]
"""

import sys
from collections import Counter, defaultdict
from multiprocessing import Pool

from students import BUGS, STYLES, Learner, Student, student

import qttt

FIRST_SEED, SEEDS = 2_000, 6  # the findings were tuned on lower seeds
SOUND = 6  # learners in each style, for each seed


def class_of(seed: int) -> list[Student]:
    buggy = [(seed, style, bug) for bug in BUGS for style in STYLES if style not in BUGS[bug][1]]
    sound = [(seed * SOUND + n, style, None) for style in STYLES for n in range(SOUND)]
    return [student(*each) for each in buggy + sound]


def named(settings: Student) -> str:
    try:
        return (
            qttt.verify(
                Learner(settings).train(), layout="side=both" * (settings.bug == "trains one side")
            ).likeliest_bug
            or "no bug"
        )
    except qttt.InputError:
        return "refused"


def main(first: int = FIRST_SEED, seeds: int = SEEDS) -> None:
    students = [each for seed in range(first, first + seeds) for each in class_of(seed)]
    tallies = defaultdict(Counter)
    with Pool() as pool:
        for settings, code in zip(students, pool.imap(named, students), strict=True):
            tallies[settings.bug][code] += 1
    for bug, tally in tallies.items():
        print(f"{bug or 'sound':36}", ", ".join(f"{code} {n}" for code, n in tally.most_common()))
    sound = tallies.pop(None)
    right = sum(tally[BUGS[bug][0]] for bug, tally in tallies.items())
    print(f"\nNamed first: {right} of {len(students) - sound.total()} planted bugs.")
    accused = sound.total() - sound["no bug"] - sound["refused"]
    print(f"Accused: {accused} of {sound.total()} sound learners.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
