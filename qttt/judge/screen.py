"""A report in words and pictures: one screen, or in full."""

from collections.abc import Iterator
from textwrap import indent, wrap

from qttt.errors import counted, listed, printable, short_number
from qttt.game.board import SIDES, Board
from qttt.game.notation import draw
from qttt.game.state import replay, shown, to_states
from qttt.judge.chances import Rates
from qttt.judge.results import Finding, Results, SideReport
from qttt.table.values import OUR_NAMES, left_out_line

WIDTH = 100


def screen(report: Results, in_full: bool = False) -> str:
    board = Board.parse(report.board, report.win)
    sides = dict(zip(report.side_names, (report.x, report.o), strict=True))
    verdicts = [
        line
        for letter, (name, side) in zip(SIDES, sides.items(), strict=True)
        for line in (
            _side(name, side, in_full or bool(report.perfect))
            if side
            else _absent(report, letter, name)
        )
    ]
    groups = _by_code(report.findings)
    paragraphs = [
        [*_headline(report, board), *verdicts, *_slow(report)],
        list(_reading(report)),
        *(_finding(group, report, board) for group in groups[: None if in_full else 1]),
        *(
            _losing_game(report, letter, board)
            for letter in list(report.losing_games)[: None if in_full else 1]
        ),
        *(_examples(report, board) if in_full else []),
    ]
    text = "\n\n".join("\n".join(lines) for lines in paragraphs if lines)
    if report.first_mistake:
        text += f"\nFirst mistake: {printable(report.first_mistake)}."
    if report.next_step:
        text += "\n" + "\n".join(_wrapped(f"Next: {report.next_step}"))
    if in_full or report.perfect:
        return text
    more = f"{listed(group[0].code for group in groups[1:])}, and " if groups[1:] else ""
    return f"{text}\n`qttt verify --all` also shows {more}the wrong positions by kind."


def feedback_on(report: Results) -> str:
    """The report as one paragraph, to send back to whoever made the agent."""
    board = Board.parse(report.board, report.win)
    sentences = list(_headline(report, board))
    for letter, name in zip(SIDES, report.side_names, strict=True):
        if getattr(report, letter) is None:
            sentences += _absent(report, letter, name)
        elif letter in report.losing_games:
            sentences.append(f"It can lose as {name}: {report.losing_games[letter]}.")
    if report.first_mistake:
        sentences.append(f"First mistake: {report.first_mistake}.")
    if report.findings:
        sentences.append(report.findings[0].text)
    sentences += report.notes
    if report.next_step:
        sentences.append(report.next_step)
    return " ".join(sentences)


def _headline(report: Results, board: Board) -> Iterator[str]:
    if report.rule:
        words = {
            True: "Passed: it is",
            False: "Not passed: it must be",
            None: "Not settled: it must be",
        }
        yield f"{words[report.passed]} {report.rule}."
    for letter, cause in report.failures.items():
        yield f"Fails as {letter.upper()}: {cause}."
    if report.unbeatable and not report.perfect:
        sides = zip(report.side_names, (report.x, report.o), strict=True)
        names = _sides_in_words([name for name, side in sides if side])
        yield f"Unbeatable as {names}: no opponent can lead it to a fault that loses."
    if ties := _beaten_by_ties(report):
        yield from _wrapped(
            f"It depends on ties: as {_sides_in_words(ties)} it is unbeatable if it takes the "
            "first of its equal best moves, as argmax does, and can be beaten if it may take any."
        )
    counts = f"{report.wrong:,} wrong, {report.missing:,} missing"
    counts += f", {report.unasked:,} not asked" if report.unasked else ""
    yield f"{_verdict(report)}: {counted(report.positions, 'position')} on {board}, {counts}."


def _verdict(report: Results) -> str:
    if report.wrong or report.missing:
        return "Not perfect"
    if report.unsettled:
        return "Not known to be perfect"
    return f"Perfect as {'X' if report.x else 'O'} only" if report.failures else "Perfect"


def _absent(report: Results, letter: str, name: str) -> list[str]:
    if letter in report.failures:
        return []
    if report.unasked > sum(side.unasked for side in (report.x, report.o) if side):
        return [f"{_capital(name)} was not asked in time."]
    return [f"{_capital(name)} is absent: it has no answer for that side."]


def _beaten_by_ties(report: Results) -> list[str]:
    sides = zip(report.side_names, (report.x, report.o), strict=True)
    return [name for name, side in sides if side and side.loses_only_by_ties]


def _side(name: str, side: SideReport, in_full: bool) -> Iterator[str]:
    if side.even_ties is None:
        verdict = "can be beaten" if side.losing_line else "is not settled, as time ran out"
        yield f"{_capital(name)} {verdict}."
        return
    why = f", as any {name.removeprefix('the ')} can on this board" if side.lost_by_force else ""
    why = " through a tie" if side.loses_only_by_ties else why
    verdict = _capital(name) + (" is unbeatable." if side.unbeatable else f" can be beaten{why}.")
    if not in_full:
        yield from _against_random(verdict, side.even_ties, side.first_top or side.even_ties)
        return
    yield verdict
    yield f"  Against a random opponent, with ties broken evenly, it {_rates(side.even_ties)}."
    first_top = side.first_top
    if first_top and _rates(first_top) not in (_rates(side.even_ties), _rates(side)):
        yield f"  Taking the first of its best moves, it {_rates(first_top)}."
    yield f"  As `qttt move` plays it, it {_rates(side)}."
    if side.wrong or side.missing:
        yield from _faults(side)


def _against_random(verdict: str, even_ties: Rates, first_top: Rates) -> Iterator[str]:
    """A side's verdict and its rates. Where the rule for ties changes the rates, both are given."""
    if _rates(even_ties) == _rates(first_top):
        yield f"{verdict} Against random play it {_rates(even_ties)}."
        return
    yield f"{verdict} Against random play:"
    yield (
        f"  Ties broken evenly: wins {even_ties.win:.2%}, loses {even_ties.loss:.2%}. "
        f"First of its best: wins {first_top.win:.2%}, loses {first_top.loss:.2%}."
    )


def _faults(side: SideReport) -> Iterator[str]:
    for where, kinds in (
        ("its own play can meet", side.reached),
        ("it never reaches", side.unreached),
    ):
        if count := sum(kinds.values()):
            parts = ", ".join(f"{kind.replace('_', ' ')} {n:,}" for kind, n in kinds.items() if n)
            yield f"  {counted(count, 'wrong position')} that {where}: {parts}."
    if side.missing:
        yield f"  {counted(side.missing, 'missing position')}, where it may play any move."
    names = {"win": "a win", "draw": "a draw", "loss": "a loss", "start": "a move never tried"}
    worths = [f"{names[k]} {short_number(v)}" for k, v in vars(side.worth).items() if v is not None]
    if worths:
        yield f"  What it takes things to be worth: {', '.join(worths)}."


def _slow(report: Results) -> Iterator[str]:
    if slow := sum(side.slow for side in (report.x, report.o) if side):
        yield f"It may win later than it could in {counted(slow, 'position')}, which is not wrong."


def _reading(report: Results) -> Iterator[str]:
    if report.account:
        for line in report.account.split("\n"):
            is_prose = line.startswith(("Read ", "Left out"))
            yield from _wrapped(printable(line)) if is_prose else [printable(line)]
    elif report.left_out:
        yield printable(left_out_line(report.left_out))
    for note in report.notes:
        words, use, option = note.partition(": use ")  # which stays on one line, to be copied
        *lines, last = wrap(words, WIDTH, break_on_hyphens=False)
        yield from (*lines, last + use + option)


def _wrapped(text: str) -> list[str]:
    return wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False)


def _by_code(findings: list[Finding]) -> list[list[Finding]]:
    codes = dict.fromkeys(finding.code for finding in findings)
    return [[finding for finding in findings if finding.code == code] for code in codes]


def _finding(group: list[Finding], report: Results, board: Board) -> list[str]:
    """What holds for both sides is said once, with the first side's numbers."""
    name_of = dict(zip(SIDES, report.side_names, strict=True))
    first, sides = group[0], _sides_in_words([name_of[finding.side] for finding in group])
    whose = f" As {name_of[first.side]}:" if len(group) > 1 else ""
    return _drawn(f"Found {first.code}, as {sides}.{whose} {first.text}", first.example, board)


def _losing_game(report: Results, letter: str, board: Board) -> list[str]:
    name, line = report.side_names[letter == "o"], getattr(report, letter).losing_line
    final = to_states(replay([cell - 1 for cell in line], board)[None])[0]
    opener = "" if name in OUR_NAMES.values() else ", with X the side that opens"
    return _drawn(f"A losing game as {name}{opener}: {report.losing_games[letter]}", final, board)


def _examples(report: Results, board: Board) -> Iterator[list[str]]:
    for fault in report.wrong_examples:
        played = f"in {shown(fault.state)} it may play {fault.move} (a {fault.outcome})"
        better = f"{listed(fault.optimal, 'or')} is a {fault.optimal_outcome}"
        yield _drawn(f"Wrong: {played}, but {better}.", fault.state, board)
    for state in report.missing_examples:
        yield _drawn(f"Missing: {shown(state)} has no values.", state, board)


def _drawn(caption: str, state: str, board: Board) -> list[str]:
    return [*_wrapped(caption), indent(draw(state, board), "  ")]


def _rates(rates: Rates | SideReport) -> str:
    return f"wins {rates.win:.2%}, draws {rates.draw:.2%} and loses {rates.loss:.2%}"


def _capital(name: str) -> str:
    return name[0].upper() + name[1:]


def _sides_in_words(names: list[str]) -> str:
    return "both players" if len(names) > 1 and names != list(OUR_NAMES.values()) else listed(names)
