"""How often the findings of `verify` are right: on mutants, on sound learners, on planted bugs.

python benchmarks/findings.py [FIRST_SEED]
"""

import sys
from collections import Counter
from multiprocessing import Pool

from learners import HELD_OUT, SHARED, SOURCES, Run, settings_for
from mutants import mutants_of
from students import BUGS, STYLES, Learner, Student, student
from truth import score, true_findings

import qttt

FIRST_SEED = 3_000  # the laws were tuned on lower seeds
SOUND = 36  # learners of each style
PLANTED = 3  # seeds for each bug, in each style that it can be written in
HARM = 0.15  # less than its sound twin, in wins less losses: more than two seeds differ by
# A mutant's style, its source, its seed, and the score of the sound learner with that seed.
Mutant = tuple[str, str, int, float]


def report_on(table: dict, layout: str = "") -> qttt.Report | None:
    try:
        return qttt.verify(table, layout=layout)
    except qttt.InputError:
        return None


def sound_result(style: str, seed: int) -> tuple[float, str]:
    """Return a sound learner's score, and what was said of it."""
    run = Run(SHARED + SOURCES[style], settings_for(style, seed))
    report = report_on(run.saved())
    return score(run), "refused" if not report else "accused" if report.likeliest_bug else "cleared"


def harmful_run(style: str, source: str, seed: int, twin: float) -> Run | None:
    """Train a mutant. Return None if it crashes, or plays about as well as its twin."""
    try:
        run = Run(source, settings_for(style, seed))
    except Exception:
        return None
    return run if score(run) < twin - HARM else None


def mutant_result(*mutant: *Mutant) -> str | None:
    if (run := harmful_run(*mutant)) is None:
        return None
    truth = {side: true_findings(run, side) for side in "xo"}
    return what_was_said(report_on(run.saved()), truth)


def what_was_said(report: qttt.Report | None, truth: dict[str, set[str]]) -> str:
    if report is None:
        return "refused"
    if any(finding.code in truth[finding.side] for finding in report.findings):
        return "a true finding"
    if report.likeliest_bug:
        return "a false finding"
    return "more episodes" if "more episodes" in (report.next_step or "") else "other advice"


def planted_result(settings: Student) -> str:
    layout = "side=both" * (settings.bug == "trains one side")
    report = report_on(Learner(settings).train(), layout)
    return "named first" if report and report.likeliest_bug == BUGS[settings.bug][0] else "not"


def planted(first: int) -> list[Student]:
    return [
        student(seed, style, bug)
        for seed in range(first, first + PLANTED)
        for bug, (_, impossible) in BUGS.items()
        for style in STYLES
        if style not in impossible
    ]


def mutants(style: str, first: int, twins: list[float]) -> list[Mutant]:
    """Give the mutants of a style the settings of its sound learners, in turn."""
    sources = mutants_of(SHARED + SOURCES[style])
    return [(style, text, first + n % SOUND, twins[n % SOUND]) for n, text in enumerate(sources)]


def show(title: str, tally: Counter) -> None:
    parts = (f"{what} {n} ({n / tally.total():.1%})" for what, n in tally.most_common())
    print(f"{title}, of {tally.total()}: {', '.join(parts)}", flush=True)


def main(first: int = FIRST_SEED) -> None:
    all_sound, all_harmful = Counter(), Counter()
    with Pool() as pool:
        for style in SOURCES:
            seeds = [(style, seed) for seed in range(first, first + SOUND)]
            twins, sound = zip(*pool.starmap(sound_result, seeds, chunksize=1), strict=True)
            results = pool.starmap(mutant_result, mutants(style, first, twins), chunksize=1)
            harmful = Counter(filter(None, results))
            name = f"{style}, which is held out" if style == HELD_OUT else style
            show(f"Sound learners, {name}", Counter(sound))
            show(f"Harmful mutants, {name}", harmful)
            all_sound, all_harmful = all_sound + Counter(sound), all_harmful + harmful
        print()
        show("All sound learners", all_sound)
        show("All harmful mutants", all_harmful)
        show("Planted bugs", Counter(pool.imap(planted_result, planted(first))))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
