"""What the steps of a log mean in the game. X is the first mark of the layout.

A log of moves has a value for each move. A log of boards has one for each board, and no moves. A
next state may be logged as any of its rotations and reflections.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from qttt.agents.evidence import NEARLY_ALL, ODD_SHARE
from qttt.agents.numbering import NO_CELL
from qttt.agents.orient.decoded import BOARD_3X3 as BOARD
from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, O, X, lead, other, swapped

# How a next state follows from the state: by one move, by two, or as the end of a longer game.
NO_NEXT, ONE_MOVE, TWO_MOVES, GAME_END, UNRELATED = range(5)
RESULTS = ("other", "win", "draw", "loss", "unshown")  # the last is an end that could be several
OTHER, WIN, DRAW, LOSS, UNSHOWN = range(len(RESULTS))
# The rules of the game that a step may break. It is said to break only the first that it does.
BROKEN = ("", "finished_state", "illegal_move", "impossible_state", "plays_on", "wrong_next_state")
RARE = 0.2  # of the lines: even of two learners in one log, each has about half
FEW_LINES = 0.05  # likewise, of the lines that one side has


@dataclass(frozen=True)
class Logged:
    """The steps as the log has them, in a layout."""

    marks: Ints  # (steps, 9)
    cells: Ints | None  # (steps,) from 0, or NO_CELL for a move off the board; None for boards
    next_marks: Ints  # (steps, 9), empty where there is no next state
    has_next: Bools  # (steps,)
    tables: Ints  # (steps,) a number for each table that the log names
    counts: Ints  # (steps,) its number of lines
    rewards: Floats  # (steps,) on its first line


@dataclass(frozen=True)
class Steps(Logged):
    """The steps, and what the rules say of them. Every array has a row for each step."""

    movers: Ints  # the side to move in the state
    links: Ints  # how the next state follows
    results: Ints  # places in RESULTS: for the mover, or in a log of boards for X
    may_end: Bools  # whether the game may be over after the move and one reply
    broken: Ints  # places in BROKEN
    is_punished: Bools  # whether it is an illegal move that the learner allows, and punishes
    is_unsure: Bools  # whether the other side may be the mover

    def __len__(self) -> int:
        return len(self.marks)

    def head(self, count: int) -> "Steps":
        """The first so many steps."""
        arrays = {each.name: getattr(self, each.name) for each in fields(self)}
        return Steps(**{name: a if a is None else a[:count] for name, a in arrays.items()})  # type: ignore[arg-type]

    @property
    def has_moves(self) -> bool:
        return self.cells is not None

    @cached_property
    def is_sound(self) -> Bools:
        """Whether the step is a move of a real game, by a known side."""
        return np.asarray((self.broken == 0) & ~self.is_punished & ~self.is_unsure)

    @cached_property
    def has_future(self) -> Bools:
        """Whether the value of the next state belongs in the sum."""
        is_near = np.isin(self.links, (ONE_MOVE, TWO_MOVES)) & (self.broken == 0)
        # A log of boards may have given finished boards their values beforehand.
        return np.asarray(is_near & (self.results == OTHER) if self.has_moves else is_near)

    @cached_property
    def bootstraps(self) -> bool:
        """Whether any value is learned from that of an unfinished game, unlike in Monte Carlo."""
        return bool((self.has_future & (self.results == OTHER)).any())

    @property
    def ends_too_soon(self) -> Bools:
        """Whether the step has no future though its game cannot be over, outside Monte Carlo."""
        return np.asarray(self.is_sound & ~self.has_next & ~self.may_end & self.bootstraps)

    @property
    def next_movers(self) -> Ints:
        return np.where(self.links == ONE_MOVE, other(self.movers), self.movers)

    def share(self, flags: Bools, among: Bools) -> float:
        """The share of the lines of the steps in `among` that are flagged."""
        return float(self.counts[flags & among].sum() / max(1, self.counts[among].sum()))


def is_over(marks: Ints) -> Bools:
    return np.asarray(_is_won(marks) | marks.all(axis=1))


def played(marks: Ints, cells: Ints, movers: Ints) -> Ints:
    """(steps, 9): the boards after these moves."""
    return np.where(np.arange(BOARD.cells) == cells[:, None], movers[:, None], marks)


def can_win(marks: Ints, sides: Ints) -> Bools:
    """(steps,): whether the game goes on, and the side has a move that wins."""
    return np.asarray(BOARD.winning_moves(marks, sides).any(axis=1) & ~is_over(marks))


def has_o_opened(steps: Steps) -> Bools:
    """(steps,): whether the mover is not the one that it would be if X had opened."""
    return np.asarray(steps.is_sound & (lead(steps.marks) != (steps.movers == O)))


def steps_of_moves(logged: Logged, cells: Ints, is_relative: bool) -> Steps:
    """Judge a log of moves. With `is_relative`, X is always the mover."""
    steps = _with_learners([X] if is_relative else [X, O], logged, cells, is_relative)
    # If one side moves on only a few lines, those are the other side's, in a game gone wrong.
    for side in (X, O):
        if 0 < steps.share(steps.movers == side, among=steps.is_sound) < FEW_LINES:
            return _with_learners([other(side)], logged, cells, is_relative)
    return steps


def _with_learners(sides: list[int], logged: Logged, cells: Ints, is_relative: bool) -> Steps:
    """Judge a log of moves in which only these sides move."""
    marks = logged.marks
    may_move = {
        X: np.isin(lead(marks), (-1, 0)) & (X in sides),
        O: np.isin(lead(marks), (0, 1)) & (O in sides),
    }
    is_legal = (cells != NO_CELL) & (marks[np.arange(len(marks)), cells] == EMPTY)

    # With as many of each mark, only the next state shows who moved.
    links_if = {side: _links_of_move(logged, cells, side, is_relative) for side in (X, O)}
    fits = {side: may_move[side] & (links_if[side] != UNRELATED) for side in (X, O)}
    only_o_may_move = may_move[O] & ~may_move[X]
    only_o_fits = fits[O] & ~fits[X]
    is_o = only_o_may_move | only_o_fits
    movers = np.where(is_o, O, X)
    links = np.where(is_o, links_if[O], links_if[X])

    after = played(marks, cells, movers)
    has_more_marks = _count(logged.next_marks) > _count(after)
    tests = (
        is_over(marks),
        ~is_legal,
        ~may_move[X] & ~may_move[O],
        (links == UNRELATED) & _is_won(after) & has_more_marks,
        links == UNRELATED,
    )
    steps = Steps(
        **vars(logged),
        movers=movers,
        links=links,
        results=_results_of_moves(after, movers, links, logged.next_marks),
        may_end=_may_end(after, movers),
        broken=np.select(tests, range(1, len(BROKEN)), 0),
        is_punished=np.zeros(len(marks), dtype=bool),
        is_unsure=np.zeros(len(marks), dtype=bool),
    )
    steps = _without_odd_links(_with_punished_moves(steps))
    return steps if is_relative else _with_unsure_movers(steps, fits[X] & fits[O])


def _links_of_move(logged: Logged, cells: Ints, mover: int, is_relative: bool) -> Ints:
    """(steps,): how each next state follows from the state, if this side made the move."""
    after = played(logged.marks, cells, np.full(len(cells), mover))
    next_marks = logged.next_marks
    own_added = _count(next_marks == mover) - _count(after == mover)
    added = _count(next_marks) - _count(after)
    takes_turns = own_added == added // 2
    follows = _is_within(after, next_marks) & takes_turns
    goes_on = follows & ~is_over(after)

    is_one_move = follows & (added == 0)
    if is_relative:  # the opponent's board then has its marks swapped
        is_one_move |= _is_within(swapped(after), next_marks) & (added == 0)
    is_the_end = goes_on & is_over(next_marks) & _has_final_boards(logged)
    tests = (~logged.has_next, is_one_move, goes_on & (added == 1), is_the_end)
    return np.select(tests, (NO_NEXT, ONE_MOVE, TWO_MOVES, GAME_END), UNRELATED)


def _has_final_boards(logged: Logged) -> bool:
    """Whether the next state is always the end of the game, as some Monte Carlo learners log it."""
    is_final = is_over(logged.next_marks)[logged.has_next]
    return bool(len(is_final) and is_final.mean() > NEARLY_ALL)


def _results_of_moves(after: Ints, movers: Ints, links: Ints, next_marks: Ints) -> Ints:
    """(steps,): how the game has ended for the mover. With no next state, how it must end."""
    is_later = np.isin(links, (TWO_MOVES, GAME_END))
    results = _results(np.where(is_later[:, None], next_marks, after), movers)

    winning_replies = BOARD.winning_moves(after, other(movers)).sum(axis=1)
    replies = (after == EMPTY).sum(axis=1)
    # A log that has next states leaves one out only when the game is over.
    is_lost = winning_replies > 0 if (links == TWO_MOVES).any() else winning_replies == replies
    forced = np.select([is_lost, replies == 1], [LOSS, DRAW], OTHER)
    return np.where((links == NO_NEXT) & (results == OTHER), forced, results)


def _results(marks: Ints, sides: Ints) -> Ints:
    """(steps,): the result for each side, or OTHER where the game goes on."""
    has_won = BOARD.has_line(marks == sides[:, None])
    return np.select([has_won, _is_won(marks), marks.all(axis=1)], [WIN, LOSS, DRAW], OTHER)


def _may_end(after: Ints, movers: Ints) -> Bools:
    has_one_cell_left = (after == EMPTY).sum(axis=1) == 1
    return np.asarray(is_over(after) | has_one_cell_left | can_win(after, other(movers)))


def _with_punished_moves(steps: Steps) -> Steps:
    """Illegal moves are part of the design if nearly all cost something, or lose the game."""
    is_illegal = steps.broken == BROKEN.index("illegal_move")
    ordinary = steps.rewards[steps.is_sound & (steps.results == OTHER)]
    wins = steps.rewards[steps.is_sound & (steps.results == WIN)]
    if not is_illegal.any() or not len(ordinary):
        return steps
    costs = steps.rewards < np.median(ordinary)
    loses = ~steps.has_next & (steps.rewards < wins.max(initial=-np.inf))
    if steps.share(costs | loses, among=is_illegal) < 1 - ODD_SHARE:
        return steps
    broken = np.where(is_illegal, 0, steps.broken)
    links = np.where(is_illegal, NO_NEXT, steps.links)
    return replace(steps, broken=broken, links=links, is_punished=is_illegal)


def _without_odd_links(steps: Steps) -> Steps:
    """Where the opponent nearly always replies, a next state with no reply is wrong, and so on."""
    has_future = steps.has_future
    for link in (ONE_MOVE, TWO_MOVES):
        if steps.share(steps.links == link, among=has_future) < RARE:
            is_odd = has_future & (steps.links == link)
            broken = np.where(is_odd, BROKEN.index("wrong_next_state"), steps.broken)
            steps = replace(steps, broken=broken)
    return steps


def _with_unsure_movers(steps: Steps, fits_both: Bools) -> Steps:
    """If either mark opens, a step that fits both as the mover is unsure.

    If O opens on only a few lines, those are more likely the sequel of an impossible move.
    """
    o_opened = has_o_opened(steps)
    if steps.share(o_opened, among=steps.is_sound) < ODD_SHARE:
        return replace(steps, is_unsure=o_opened)
    return replace(steps, is_unsure=fits_both & (steps.broken == 0))


def steps_of_boards(logged: Logged) -> Steps:
    """Judge a log of boards. A finished board may be a state, if nothing follows it."""
    marks = logged.marks
    next_marks = logged.next_marks
    added = _count(next_marks) - _count(marks)
    follows = _is_within(marks, next_marks) & (abs(lead(next_marks)) <= 1)
    ends_here = ~logged.has_next | (is_over(marks) & follows & (added == 0))
    # The marks are swapped after each move if X always stands for the mover.
    is_one_move = (follows | _is_within(swapped(marks), next_marks)) & (added == 1)
    is_two_moves = follows & (added == 2) & (lead(next_marks) == lead(marks))
    is_the_end = follows & (added > 2) & is_over(next_marks) & _has_final_boards(logged)
    tests = (ends_here, is_one_move, is_two_moves, is_the_end)
    links = np.select(tests, (NO_NEXT, ONE_MOVE, TWO_MOVES, GAME_END), UNRELATED)

    both_have_won = BOARD.has_line(next_marks == X) & BOARD.has_line(next_marks == O)
    nowhere = np.zeros(len(marks), dtype=bool)
    faults = (is_over(marks) & ~ends_here, nowhere, abs(lead(marks)) > 1, both_have_won)
    last_board = np.where(ends_here[:, None], marks, next_marks)
    endings = _endings_after_one_move(marks)
    steps = Steps(
        **vars(logged),
        movers=np.where(lead(marks) > 0, O, X),
        links=links,
        results=_results(last_board, np.full(len(marks), X)),
        may_end=is_over(last_board) | (ends_here & (endings != OTHER)),
        broken=np.select((*faults, links == UNRELATED), range(1, len(BROKEN)), 0),
        is_punished=nowhere,
        is_unsure=nowhere,
    )
    if not steps.bootstraps:  # in Monte Carlo, any board may go without a next state
        return replace(steps, may_end=ends_here | steps.may_end)
    if steps.ends_too_soon.any():
        return steps
    # Every game ends where a next state is left out, so the opponent's move must have ended it.
    is_ended_by_a_reply = ends_here & ~is_over(marks)
    return replace(steps, results=np.where(is_ended_by_a_reply, endings, steps.results))


def _endings_after_one_move(marks: Ints) -> Ints:
    """(steps,): X's result if the next move ends the game, or OTHER if no move can.

    With as many of each mark, either side may be next. The result may then be UNSHOWN.
    """
    ahead = lead(marks)
    x_may_win = (ahead <= 0) & can_win(marks, np.full(len(marks), X))
    o_may_win = (ahead >= 0) & can_win(marks, np.full(len(marks), O))
    has_one_cell_left = (marks == EMPTY).sum(axis=1) == 1
    may_draw = has_one_cell_left & ~(x_may_win & o_may_win)

    endings = np.array([x_may_win, o_may_win, may_draw])
    has_several = endings.sum(axis=0) > 1
    return np.select([has_several, *endings], [UNSHOWN, WIN, LOSS, DRAW], OTHER)


def _is_within(marks: Ints, later: Ints) -> Bools:
    """(steps,): whether some image of the later board has every mark of the earlier one."""
    found = np.zeros(len(marks), dtype=bool)
    for symmetry in BOARD.symmetries:
        found |= ((marks == EMPTY) | (marks == later[:, symmetry])).all(axis=1)
        if found.all():
            break
    return found


def _is_won(marks: Ints) -> Bools:
    return np.asarray(BOARD.has_line(marks == X) | BOARD.has_line(marks == O))


def _count(marks: Ints | Bools) -> Ints:
    """(steps,): the number of marks on each board."""
    return np.asarray(np.count_nonzero(marks, axis=1))
