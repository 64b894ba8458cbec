"""A report in words and pictures: one screen, or in full."""

import re
from collections.abc import Iterator
from textwrap import indent, wrap

from qttt.errors import capital, counted, listed, printable, short_number
from qttt.game.board import SIDE_NAMES, SIDES, Board
from qttt.game.notation import draw
from qttt.game.state import replay, shown, to_states
from qttt.judge.chances import Rates
from qttt.judge.results import Finding, Results, SideReport
from qttt.table.saved import left_out_line

WIDTH = 100  # characters, at which every command's screen wraps
HOW_MOVES_ARE_WRITTEN = "Here X is the side that opens, and cells count from 1, row by row."
_LAYOUT_ADVICE = re.compile(r"--layout|layout=|the layout|To swap the marks|column= out")


def screen(report: Results, in_full: bool = False) -> str:
    """The text that `qttt verify` prints. Unless it is in full, it shows one finding and game."""
    board = Board.parse(report.board, report.win)
    groups = _by_code(report.findings)
    limit = None if in_full else 1

    paragraphs = [
        [*_headline(report, board), *_verdicts(report, in_full), *_slow(report)],
        list(_reading(report)),
    ]
    for group in groups[:limit]:
        paragraphs.append(_finding(group, report, board))
    for letter in list(report.losing_games)[:limit]:
        paragraphs.append(_losing_game(report, letter, board))
    if in_full:
        paragraphs += _examples(report, board)

    lines = ["\n\n".join("\n".join(paragraph) for paragraph in paragraphs if paragraph)]
    if report.first_mistake:
        lines.append(f"First mistake: {printable(report.first_mistake)}.")
    if report.next_step:
        lines += _wrapped(f"Next: {report.next_step}")
    if not in_full and not report.perfect:
        unshown = [group[0].code for group in groups[1:]]
        more = f"{listed(unshown)}, and " if unshown else ""
        lines.append(f"`qttt verify --all` also shows {more}the wrong positions by kind.")
    return "\n".join(lines)


def _verdicts(report: Results, in_full: bool) -> Iterator[str]:
    """Yield the lines about each side."""
    for letter, name in zip(SIDES, report.side_names, strict=True):
        side = getattr(report, letter)
        if side:
            yield from _side(name, side, in_full or bool(report.perfect))
        else:
            yield from _absent(report, letter, name)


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
    if report.layout:  # it is a saved table, and its other readings are for whoever grades it
        sentences += [note for note in report.notes if not _LAYOUT_ADVICE.search(note)]
        if report.first_mistake:
            sentences.append(HOW_MOVES_ARE_WRITTEN)
    else:
        sentences += report.notes
    if report.next_step:
        sentences.append(report.next_step)
    return for_a_student(" ".join(sentences))


def for_a_student(text: str) -> str:
    """The text without its advice about layouts, which only the grader can follow."""
    clauses = re.split(r"(?<=[.;:]) ", text)
    kept: list[str] = []
    for clause in clauses:
        if not _LAYOUT_ADVICE.search(clause):
            kept.append(clause)
        elif kept and clause.endswith("."):
            kept[-1] = kept[-1].rstrip(".;:") + "."
    return " ".join(kept)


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
    if report.unasked:
        counts += f", {report.unasked:,} not asked"
    yield f"{_verdict(report)}: {counted(report.positions, 'position')} on {board}, {counts}."


def _verdict(report: Results) -> str:
    if report.wrong or report.missing:
        return "Not perfect"
    if report.unsettled:
        return "Not known to be perfect"
    if report.failures:
        return "Perfect as X only" if report.x else "Perfect as O only"
    return "Perfect"


def _absent(report: Results, letter: str, name: str) -> list[str]:
    if letter in report.failures:
        return []
    if report.unasked > sum(side.unasked for side in (report.x, report.o) if side):
        return [f"{capital(name)} was not asked in time."]
    return [f"{capital(name)} is absent: it has no answer for that side."]


def _beaten_by_ties(report: Results) -> list[str]:
    sides = zip(report.side_names, (report.x, report.o), strict=True)
    return [name for name, side in sides if side and side.loses_only_by_ties]


def _side(name: str, side: SideReport, in_full: bool) -> Iterator[str]:
    if side.even_ties is None:
        verdict = "can be beaten" if side.losing_line else "is not settled, as time ran out"
        yield f"{capital(name)} {verdict}."
        return
    verdict = f"{capital(name)} {_strength(name, side)}."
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


def _strength(name: str, side: SideReport) -> str:
    if side.unbeatable:
        return "is unbeatable"
    if side.loses_only_by_ties:
        return "can be beaten through a tie"
    if side.lost_by_force:
        return f"can be beaten, as any {name.removeprefix('the ')} can on this board"
    return "can be beaten"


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
    yield from _counts_by_kind(side.reached, "its own play can meet")
    yield from _counts_by_kind(side.unreached, "it never reaches")
    if side.missing:
        yield f"  {counted(side.missing, 'missing position')}, where it may play any move."

    worth = side.worth
    named_values = {
        "a win": worth.win,
        "a draw": worth.draw,
        "a loss": worth.loss,
        "a move never tried": worth.start,
    }
    known = [
        f"{name} {short_number(value)}" for name, value in named_values.items() if value is not None
    ]
    if known:
        yield f"  What it takes things to be worth: {', '.join(known)}."


def _counts_by_kind(kinds: dict[str, int], where: str) -> Iterator[str]:
    total = sum(kinds.values())
    if total:
        parts = [f"{kind.replace('_', ' ')} {count:,}" for kind, count in kinds.items() if count]
        yield f"  {counted(total, 'wrong position')} that {where}: {', '.join(parts)}."


def _slow(report: Results) -> Iterator[str]:
    slow = sum(side.slow for side in (report.x, report.o) if side)
    if slow:
        yield f"It may win later than it could in {counted(slow, 'position')}, which is not wrong."


def _reading(report: Results) -> Iterator[str]:
    """Yield the lines that say how the source was read or asked."""
    if report.account:
        for line in report.account.split("\n"):
            if line.startswith(("Read ", "Left out")):
                yield from _wrapped(printable(line))
            else:  # a row of the file, or of a drawn board
                yield printable(line)
    elif report.left_out:
        yield printable(left_out_line(report.left_out))
    for note in report.notes:
        words, use, option = note.partition(": use ")  # which stays on one line, to be copied
        *lines, last = wrap(words, WIDTH, break_on_hyphens=False)
        yield from lines
        yield last + use + option


def _wrapped(text: str) -> list[str]:
    return wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False)


def _by_code(findings: list[Finding]) -> list[list[Finding]]:
    codes = dict.fromkeys(finding.code for finding in findings)
    return [[finding for finding in findings if finding.code == code] for code in codes]


def _finding(group: list[Finding], report: Results, board: Board) -> list[str]:
    """The lines for findings of one code. It is said once, with the first side's numbers."""
    name_of = dict(zip(SIDES, report.side_names, strict=True))
    first = group[0]
    sides = _sides_in_words([name_of[finding.side] for finding in group])
    whose = f" As {name_of[first.side]}:" if len(group) > 1 else ""
    return _drawn(f"Found {first.code}, as {sides}.{whose} {first.text}", first.example, board)


def _losing_game(report: Results, letter: str, board: Board) -> list[str]:
    name = report.side_names[list(SIDES).index(letter)]
    cells = [cell - 1 for cell in getattr(report, letter).losing_line]
    final = to_states(replay(cells, board)[None])[0]
    opener = "" if name in SIDE_NAMES.values() else ", with X the side that opens"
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


def _sides_in_words(names: list[str]) -> str:
    if len(names) > 1 and names != list(SIDE_NAMES.values()):
        return "both players"
    return listed(names)
