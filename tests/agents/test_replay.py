"""`qttt replay` names each planted bug on its first line, and accuses no sound learner."""

import io
import json
import random
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qttt
from qttt.agents.replay.faults import WOULD_FIT
from qttt.agents.replay.inference import TRIAL
from qttt.agents.replay.lines import CHUNK
from qttt.agents.replay.report import RULES as EVERY_RULE
from qttt.agents.replay.rewards import TO_CHECK
from qttt.agents.replay.steps import BROKEN
from tests.agents.loggers import HEADER, STYLES, BoardLogger, Logger, text_of
from tests.helpers import ROOT, posix, program, sampled, slow
from tests.reference import GAME, legal, play

RULES = dict.fromkeys(STYLES, "q_learning")
RULES |= {"sarsa": "sarsa", "negamax": "negamax", "monte carlo": "monte_carlo"}
NUMBERS = {"x": 1, "o": -1, "-": 0}


@pytest.fixture
def replay(tmp_path):
    def replay(rows, layout=None, **spelling):
        text = rows if isinstance(rows, str) else text_of(rows, **spelling)
        (tmp_path / "log.csv").write_bytes(text.encode())
        return qttt.replay(tmp_path / "log.csv", layout=layout)

    return replay


def sound_learner(seed):
    rng, style = random.Random(seed), STYLES[seed % len(STYLES)]
    is_relative = rng.random() < 0.2 and style != "afterstates"
    return Logger(
        style,
        episodes=rng.choice([20, 300, 1_500]),
        seed=seed,
        side=rng.choice("xo"),
        rewards=rng.choice([(1, 0, -1), (1, 0.5, 0), (100, 10, -50)]),
        cost=rng.choice([0, 0, -0.01]),
        start=rng.choice([0, 0.5, -2, None]),
        gamma=rng.choice([0.9, 0.95, 1]),
        decays=rng.random() < 0.3,
        backwards=rng.random() < 0.5,
        shaped=rng.random() < 0.2,
        symmetry=rng.choice([None, None, "played", "image"]) if style != "afterstates" else None,
        for_x=rng.random() < 0.2 and not is_relative,
        is_relative=is_relative,
        either_opens=rng.random() < 0.2 and style != "monte carlo" and not is_relative,
        ends_with_none=rng.random() < 0.2,
    )


def sound_log(seed):
    rng, rows = random.Random(-seed), sound_learner(seed).log()
    forms = [str, "{:.2f}".format, "{:.4f}".format, "{:g}".format, "np.float64({})".format]
    return text_of(rows[rng.choice([0, len(rows) // 2]) :], number=rng.choice(forms))


@pytest.mark.parametrize("seed", sampled([*range(120), 5017], every=5))
def test_a_sound_learner_is_not_accused(replay, seed):
    found = replay(sound_log(seed))
    assert found.rule and not found.faults, found


@pytest.mark.parametrize("style", STYLES)
def test_the_rule_and_the_rewards_are_told(replay, style):
    found = replay(rows := Logger(style, episodes=600).log())
    assert (found.updates, found.rule, found.faults) == (len(rows), RULES[style], [])
    assert found.rewards["win"] == [1] and found.rewards["draw"] == [0.5]
    assert found.rewards["loss"] == [-1] * (style != "negamax")


BUGS = [
    ("misses a diagonal", {}, "finished_state"),
    ("board is not copied", {}, "illegal_move"),
    ("next state is stale", {}, "wrong_next_state"),
    ("rows are one list", {}, "overwritten"),
    ("never stored", {}, "overwritten"),
    ("unlogged write", {"style": "two agents"}, "overwritten"),
    ("occupied cells", {"style": "negamax"}, "occupied_cells"),
    ("occupied cells", {"start": 0.5}, "occupied_cells"),
    ("wrong row", {}, "wrong_row"),
    ("no minus", {"style": "negamax"}, "wrong_sign"),
    ("minimum", {}, "minimum"),
    ("future after the end", {"start": 0.5}, "future_after_end"),
    ("future after the end", {"style": "sarsa", "start": 0.5}, "future_after_end"),
    ("no future", {}, "no_future"),
    ("no gamma", {"style": "sarsa"}, "no_gamma"),
    ("no alpha", {"style": "monte carlo"}, "no_alpha"),
    ("old is not subtracted", {"symmetry": "played"}, "old_not_subtracted"),
    ("= for +=", {"style": "afterstates"}, "old_not_added"),
    ("brackets", {"style": "two agents", "for_x": True}, "old_discounted"),
    ("integers", {"rewards": (100, 10, -50)}, "whole_numbers"),
    ("integers", {}, "whole_numbers"),
    ("any win pays", {}, "win_like_loss"),
    ("any win pays", {"style": "monte carlo"}, "win_like_loss"),
    ("swaps the rewards", {}, "win_like_loss"),
    ("pays X's reward", {"style": "two agents"}, "win_like_loss"),
    ("full board first", {"style": "negamax"}, "win_like_draw"),
    ("the winner is not updated", {}, "no_win"),
    ("the loser is not updated", {"style": "two agents"}, "no_loss"),
    ("the loser is not updated", {"style": "monte carlo", "episodes": 1_500}, "no_loss"),
    ("only the last move", {"style": "monte carlo"}, "no_early_move"),
    ("next state before the reply", {}, "no_next_update"),
    ("expected sarsa", {}, "unknown_rule"),
    ("target is subtracted", {}, "target_subtracted"),
    ("occupied cells", {"start": 0.6, "sets_last_move": True}, "occupied_cells"),
    (None, {"rewards": (1, -1, -1)}, "draw_like_loss"),
    (None, {"rewards": (1, -1, -1), "ends_with_none": True}, "draw_like_loss"),
    (
        None,
        {"rewards": (1, -1, -1), "style": "monte carlo", "logs_final_board": True},
        "draw_like_loss",
    ),
    (None, {"rewards": (1, -1, 0)}, "loss_above_draw"),
    (
        "a draw pays who filled the board",
        {"either_opens": True, "punishes_illegal": True},
        "draw_differs",
    ),
    ("O is paid for losing", {"style": "negamax", "for_x": True}, "win_like_loss"),
    ("O is paid for losing", {"style": "two agents", "for_x": True}, "win_like_loss"),
]


@pytest.mark.parametrize("bug, settings, code", BUGS)
def test_a_planted_bug_is_named(replay, bug, settings, code):
    found = replay(Logger(bug=bug, **settings).log())
    codes = [fault.code for fault in found.faults]
    assert code in codes and (code == codes[0] or bug == "misses a diagonal"), found
    assert (found.rule is None) == ("No known rule fits" in str(found))
    assert code != "unknown_rule" or (found.rule is None and codes == [code])


@pytest.mark.parametrize(
    "settings, note",
    [
        ({"sets_last_move": True}, "set outright to its reward"),
        ({"punishes_illegal": True}, "Illegal moves are allowed and punished"),
        ({"rewards": (1, 1, 0)}, "A draw earns what a win does"),
        ({"style": "monte carlo", "logs_final_board": True}, "as in Monte Carlo"),
    ],
)
def test_a_sound_design_is_a_note_and_hides_no_fault(replay, settings, note):
    found = replay(Logger(episodes=600, **settings).log())
    assert not found.faults and not found.cannot_tell and note in str(found), found
    buggy = replay(Logger(bug="old is not subtracted", episodes=600, **settings).log())
    assert [fault.code for fault in buggy.faults] == ["old_not_subtracted"]


@pytest.mark.parametrize(
    "for_x, takes, needs", [(False, "minimum", "maximum"), (True, "maximum", "minimum")]
)
def test_the_worst_future_is_told_as_what_it_takes_and_needs(replay, for_x, takes, needs):
    rows = Logger(bug="minimum", for_x=for_x, side="o").log()
    (fault,) = replay(rows, "view=x" if for_x else None).faults
    assert f"takes the {takes} of such values. It needs the {needs}" in fault.text


def test_a_few_impossible_lines_change_neither_the_rule_nor_the_rewards(replay):
    rows = Logger(bug="the opponent sometimes passes", ends_with_none=True).log()
    found, clean = replay(rows), replay(Logger(ends_with_none=True).log())
    assert (found.rule, found.layout) == (clean.rule, clean.layout)
    assert {fault.code for fault in found.faults} <= {"wrong_next_state", "impossible_state"}
    passes = (
        at for at, row in enumerate(rows) if row[3] and row[3].count("o") == row[0].count("o")
    )
    assert (found.faults[0].code, found.faults[0].line) == ("wrong_next_state", next(passes) + 2)


def as_number(board):
    return f"{int(board.translate(str.maketrans('o-x', '012')), 3)}.0"


@pytest.mark.parametrize("symmetry", [False, True])
@pytest.mark.parametrize(
    "style, rule",
    [
        ("every board", "boards"),
        ("own moves", "boards"),
        ("running reward", "monte_carlo"),
        ("monte carlo", "monte_carlo"),
        ("negamax", "negamax_boards"),
    ],
)
def test_a_sound_learner_of_boards_is_not_accused(replay, style, rule, symmetry):
    rows = BoardLogger(style, symmetry=symmetry, sides="o" if symmetry else "x").log()
    found = replay(rows, board=as_number if symmetry else str)
    assert (found.rule, found.faults, found.cannot_tell) == (rule, [], None), found


def test_a_log_of_boards_needs_no_move_reward_or_gamma_and_is_judged_by_its_presets(replay):
    frame = pd.read_csv(io.StringIO(text_of(BoardLogger(presets=(1, 0, 0)).log())))
    found = qttt.replay(frame.drop(columns=["move", "reward", "gamma"]))
    assert not found.faults and "as in the textbook" in str(found)
    assert [found.rewards[result] for result in ("win", "draw", "loss")] == [[1], [0], [0]]


@pytest.mark.parametrize(
    "settings, code",
    [
        ({"bug": "old is not subtracted"}, "old_not_subtracted"),
        ({"bug": "never stored"}, "overwritten"),
        ({"bug": "any win pays"}, "win_like_loss"),
        ({"bug": "full board first"}, "win_like_draw"),
        ({"bug": "the loser is not updated", "style": "own moves"}, "no_loss"),
        ({"presets": (1, -1, 0)}, "loss_above_draw"),
    ],
)
def test_a_bug_in_a_learner_of_boards_is_named(replay, settings, code):
    found = replay(BoardLogger(episodes=800, **settings).log())  # enough to have some draws
    assert [fault.code for fault in found.faults] == [code], found


def test_a_learner_of_boards_that_never_changes_a_value_gets_no_comfort(replay):
    assert "begun to change" in replay(BoardLogger(bug="wrong row").log()).cannot_tell


def test_two_tables_in_one_log_are_asked_for_their_column_and_then_checked(cli, replay):
    rows = BoardLogger(sides="xo").log()
    Path("log.csv").write_text(text_of(rows))
    result = cli("replay", "log.csv")
    assert result.status == 2 and "column named table" in " ".join(result.out.split())
    assert not replay(rows).faults and not replay(Logger(bug="double q").log()).faults
    named = replay(rows, names_tables=True)
    assert not named.faults and not named.cannot_tell and named.rewards["win"] == [1]


@pytest.mark.parametrize("style", ["two agents", "negamax"])
@pytest.mark.parametrize("bug", [None, "no gamma"])
def test_a_log_of_moves_may_name_its_tables_too(replay, style, bug):
    rows = Logger(style, bug, episodes=300).log()
    rows = [(*row, "xo"[row[0].count("-") % 2 == 0]) for row in rows]
    assert replay(rows, names_tables=True) == replay(rows)


def with_a_header_for_each_episode(rows):
    header, *lines = text_of(rows).splitlines(keepends=True)
    return "".join(header * line.startswith("-" * 9) + line for line in lines)


@pytest.mark.parametrize("bug", [None, "wrong row", "unlogged write"])
def test_a_header_for_each_episode_changes_no_verdict(replay, bug):
    rows = Logger(bug=bug).log()
    found, clean = replay(with_a_header_for_each_episode(rows)), replay(rows)
    assert [fault.code for fault in found.faults] == [fault.code for fault in clean.faults]
    assert not found.cannot_tell and bool(found.faults) == bool(bug)


@pytest.mark.parametrize("start", [0, None])
def test_nor_do_two_such_runs_in_one_file(replay, start):
    runs = [Logger(seed=seed, start=start, episodes=300).log() for seed in (1, 2)]
    found = replay("".join(map(with_a_header_for_each_episode, runs)))
    assert not found.faults and not found.cannot_tell and "start again" in str(found)


@pytest.mark.parametrize(
    "text, cause",
    [
        (
            lambda: text_of(Logger(bug="wrong row", alpha=0.01).log(), number="{:.2f}".format),
            "have 2 decimals",
        ),
        (lambda: text_of(Logger(episodes=3).log()), "Log more episodes"),
    ],
)
def test_a_log_that_could_not_show_a_fault_gets_no_comfort(cli, text, cause):
    Path("log.csv").write_text(text())
    result = cli("replay", "log.csv")
    words = " ".join(result.out.split())
    assert result.status == 2 and "cannot tell" in words and cause in words
    assert "No fault" not in words


def with_progress(lines):
    prints = [
        "Episode 100, win rate 0.52\n",
        "[====>    \n",
        'eps="0.1\n',
        "1,2,3\n",
        ",,,,,,,,1\n",
    ]
    return "".join(line + prints[at % 5] * (at % 7 == 3) for at, line in enumerate(lines))


def with_progress_on_the_same_line(lines):
    prints = (f"\rEpisode {at}, 52% won, loss: 0.{at}" * (at % 9 == 1) for at in range(len(lines)))
    return "".join(progress + line for progress, line in zip(prints, lines, strict=True))


def only_new_rounded(lines):
    parts = (line.rpartition(",") for line in lines[1:])
    return lines[0] + "".join(f"{start},{float(new):.3f}\n" for start, _, new in parts)


@pytest.mark.parametrize("bug", [None, "no gamma"])
@pytest.mark.parametrize(
    "saved, note",
    [
        (with_progress, "lines are left out"),
        (lambda lines: "".join(lines) + lines[-1][:14], "is left out"),
        (lambda lines: "".join(lines)[:-1], None),
        (only_new_rounded, None),
        (lambda lines: re.sub(r"(,\d),0,", r"\1,None,", "".join(lines)), None),
        (lambda lines: '"My agent,\nrun 2"\n' + "".join(lines), None),
        (with_progress_on_the_same_line, None),
        (lambda lines: "\ufeff".join(lines), None),  # as in files that were joined
    ],
)
def test_a_log_as_it_is_saved_gives_the_clean_logs_verdict(replay, monkeypatch, saved, note, bug):
    monkeypatch.setattr("qttt.agents.replay.lines.CHUNK", 500)
    text = text_of(Logger(bug=bug, episodes=400).log())
    found, clean = replay(saved(text.splitlines(keepends=True))), replay(text)
    assert [fault.code for fault in found.faults] == [fault.code for fault in clean.faults]
    assert (found.rule, found.rewards, found.cannot_tell) == (clean.rule, clean.rewards, None)
    about_lines = [each for each in found.notes if "left out" in each]
    assert [note in each for each in about_lines] == ([True] if note else [])


def test_a_last_line_that_is_cut_anywhere_accuses_no_one(replay):
    rows = Logger(episodes=60).log()
    last = max(at for at, row in enumerate(rows) if len(str(row[-1])) > 10)
    text = text_of(rows[: last + 1])
    for cut in range(2, len(text.splitlines()[-1]) + 1):
        found = replay(text[:-cut])
        assert not found.faults and (found.updates > last or "left out" in str(found))


BUGGY_ROWS = Logger(bug="no gamma", episodes=150).log()


@settings(max_examples=40)
@given(st.integers(1, 4), st.integers(-2, 2), st.sampled_from([50, 64]), st.booleans())
def test_any_length_around_a_chunks_end_reads_alike(tmp_path_factory, chunks, more, trial, spaced):
    path = tmp_path_factory.mktemp("log") / "log.csv"
    as_array = lambda board: str(np.array([NUMBERS[mark] for mark in board]).reshape(3, 3))  # noqa: E731
    path.write_text(text_of(BUGGY_ROWS[: 64 * chunks + more], board=as_array if spaced else str))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("qttt.agents.replay.inference.TRIAL", trial)
        whole = qttt.replay(path)
        patch.setattr("qttt.agents.replay.lines.CHUNK", 64)
        assert qttt.replay(path) == whole and whole.updates == 64 * chunks + more


@slow
@pytest.mark.parametrize("length", [TRIAL - 1, TRIAL, TRIAL + 1, CHUNK, CHUNK + 1])
def test_so_does_a_log_of_just_the_real_lengths(replay, length):
    found = replay(Logger(episodes=7_000).log()[:length])
    assert (found.updates, found.faults) == (length, [])


def test_one_wrong_number_is_found_on_its_line_with_the_sum(replay):
    rows = Logger(episodes=200).log()
    at = max(at for at, row in enumerate(rows) if row[2] == 1)
    *same, old, new = rows[at]
    (fault,) = replay([*rows[:at], (*same, old, new + 0.0001)]).faults
    assert (fault.code, fault.line, fault.count) == ("unknown_rule", at + 2, 1)
    assert f"+ 0.3 * (1 + 0.9 * 0 - {old:.7g}) is {new:.7g}" in fault.text


def test_a_write_that_was_not_logged_names_both_lines(replay):
    rows = Logger("monte carlo", episodes=50).log()
    first, gone, then = [at for at, row in enumerate(rows) if row[:2] == rows[0][:2]][:3]
    fault = replay(rows[:gone] + rows[gone + 1 :]).faults[0]
    assert fault.line == then + 1 and f"line {first + 2} left" in fault.text


def test_a_slip_that_explains_only_some_wrong_lines_is_not_claimed(replay):
    one, other = (Logger(bug=bug, episodes=300).log() for bug in ("no gamma", "brackets"))
    (fault,) = replay(text_of(one) + text_of(other)).faults
    assert fault.code == "unknown_rule" and "would fit" not in fault.text


def test_a_dull_opponent_and_a_spent_alpha_are_facts_and_no_faults(replay):
    found = replay(Logger(bug="same reply", alpha=0.0001).log())
    assert not found.faults and "same reply" in str(found) and "alpha is below" in str(found)
    assert "same reply" not in str(replay(Logger().log()))


def as_tuple(board):
    return str(tuple(NUMBERS[mark] for mark in board))


@pytest.mark.parametrize(
    "spelling",
    [
        {"board": lambda board: board.upper().replace("-", " ")},
        {"board": as_tuple, "move": lambda cell: str(divmod(cell, 3))},
        {"board": lambda board: f'"{as_tuple(board)}"', "move": lambda cell: str(cell + 1)},
        {"board": lambda board: str(list(board.upper().replace("-", " ")))},
        {"board": lambda board: str(np.array([NUMBERS[mark] for mark in board]).reshape(3, 3))},
        {"board": lambda board: str(int(board[::-1].translate(str.maketrans("-xo", "012")), 3))},
        {"board": lambda board: "|".join(board), "move": "np.int64({})".format},
        {"move": lambda cell: f"{cell // 3},{cell % 3}"},
        {"move": lambda cell: str((cell // 3 + 1, cell % 3 + 1))},
        {"number": lambda number: str(np.float32(number))},
        {"number": "tensor({:.4f}, dtype=torch.float64)".format},
    ],
)
def test_boards_moves_and_numbers_are_read_as_people_print_them(replay, spelling):
    assert not replay(Logger(episodes=200).log(), **spelling).faults
    assert (
        replay(Logger(bug="no gamma", episodes=200).log(), **spelling).faults[0].code == "no_gamma"
    )


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeffMy run\n\n" + text.replace("\n", "\r\n") + "\r\n",
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", ", ").replace("_", " ").replace("next state", "next_state"),
        lambda text: text.upper().replace(",", "\t"),
        lambda text: pd.read_csv(io.StringIO(text)).iloc[:, ::-1].assign(note="a").to_csv(),
    ],
)
def test_a_log_reads_alike_however_it_was_saved(replay, saved):
    text = text_of(Logger(episodes=100).log(), board=lambda board: board.replace("-", "_"))
    found, clean = replay(saved(text)), replay(text)
    assert (found.updates, found.rewards, found.faults) == (clean.updates, clean.rewards, [])


def test_a_dataframe_is_a_log_and_a_second_header_starts_a_second_run(replay):
    rows = Logger("monte carlo", episodes=100).log()
    assert qttt.replay(pd.DataFrame(rows, columns=HEADER.split(","))) == replay(rows)
    assert not replay(text_of(rows) * 2).faults and replay(rows * 2).faults


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--no-symmetry", "--dialect", "spaced"],
        ["--epsilon", 0.3, "--dialect", "excel-semicolon"],
    ],
)
def test_our_own_trace_replays_clean(cli, options):
    cli("generate", "--method", "stepwise", "--episodes", 300, "--trace", "t.csv", *options)
    result = cli("replay", "t.csv", "--json")
    found = json.loads(result.out)
    assert (result.status, found["rule"], found["faults"]) == (0, "best_tried", [])
    assert found["rewards"] == {"win": [9], "draw": [-1], "loss": [], "other": [-1]}


def test_the_screen_has_the_first_fault_and_all_has_each_kind(cli):
    Path("log.csv").write_text(text_of(Logger(bug="misses a diagonal").log()))
    brief, full = cli("replay", "log.csv"), cli("replay", "log.csv", "--all")
    faults = json.loads(cli("replay", "log.csv", "--json").out)["faults"]
    assert brief.status == 1 and brief.out.count("\nLine ") == 1 < full.out.count("\nLine ")
    assert f"Line {faults[0]['line']} ({faults[0]['code']})" in brief.out and "[.]" in brief.out
    assert all({"code", "line", "count", "text"} <= set(fault) for fault in faults)


GOOD = "x---o----,2,0,xox-o----,0.1,0.9,0,0"


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no header"),
        (f"{HEADER}\n", "no updates"),
        (HEADER.replace("gamma", "discount") + f"\n{GOOD}\n", "no column gamma"),
        (f"{HEADER}\n{GOOD}\n{GOOD[:-2]}\n", "line 3: it has 7 fields"),
        (f"{HEADER}\n{GOOD}\n{GOOD[:-1]}oops\n", "line 3: new is 'oops'"),
        (f"{HEADER}\n{GOOD.replace(',2,', ',top,')}\n", "line 2: the move 'top'"),
        (f"{HEADER}\n{GOOD[9:]}\n", "line 2: it has no state"),
        (f"{HEADER}\n{'x' + '-' * 15},2,0,,0.1,0.9,0,0\n", "line 2: 'x----"),
        (f"{HEADER}\nX,,O,,,,,,,2,0,,0.1,0.9,0,0\n", "print a board as one word"),
    ],
)
def test_a_log_that_cannot_be_read_is_refused_with_its_line(cli, text, cause):
    Path("log.csv").write_text(text)
    assert cli("replay", "log.csv").refused(cause)


def test_a_log_that_is_not_there_is_told_so(cli):
    assert cli("replay", "gone.csv").refused("gone.csv does not exist")


@pytest.mark.parametrize("board", [as_tuple, lambda board: as_tuple(board).replace(", ", "")[1:-1]])
def test_a_progress_print_is_taken_off_a_board_of_numbers_too(replay, board):
    text = text_of(Logger(episodes=300).log(), board=board)
    assert replay(with_progress_on_the_same_line(text.splitlines(keepends=True))) == replay(text)


def test_where_a_print_cannot_be_told_from_a_numbered_board_it_is_named(replay):
    text = text_of(Logger(episodes=300).log(), board=lambda board: as_number(board)[:-2])
    with pytest.raises(qttt.InputError, match="a progress print runs into it"):
        replay(with_progress_on_the_same_line(text.splitlines(keepends=True)))


def two_tables(bug=None, **settings):
    return BoardLogger("backwards", bug, presets=(1, 0.5, 0), sides="xo", **settings).log()


@pytest.mark.parametrize("logs_final_board", [False, True])
def test_two_players_tables_are_each_judged_in_their_own_view(replay, logs_final_board):
    found = replay(two_tables(logs_final_board=logs_final_board), names_tables=True)
    assert not found.faults and found.rewards_checked and "the sums or the rewards" in str(found)
    assert found.rewards == {"win": [1], "draw": [0.5], "loss": [0], "other": [0]}
    assert "The table 'o' is judged in the view of player O." in found.notes

    rows = two_tables("the first player is paid for any win", logs_final_board=logs_final_board)
    for side in "xo":
        fault = replay([row for row in rows if row[-1] == side]).faults[0]
        assert fault.code.startswith("win_like") and f"For player {side.upper()}" in fault.text


def test_where_no_loss_shows_the_rewards_are_not_called_checked(replay):
    rows = [row for row in BoardLogger("running reward").log() if row[0].count("-") > 4]
    words = " ".join(str(found := replay(rows)).split())
    assert not found.faults and not found.rewards_checked
    assert (
        "or the sums." in words and "rewards were not checked" in words and "final board" in words
    )


@pytest.mark.parametrize("rows", [two_tables, lambda: Logger(episodes=300).log()])
def test_a_game_that_cannot_be_over_must_have_a_future(replay, rows):
    rows = rows()
    at = next(at for at, row in enumerate(rows) if row[0].count("-") > 6)
    rows[at] = (*rows[at][:3], None, *rows[at][4:])
    fault = replay(rows, names_tables=len(rows[0]) > 8).faults[0]
    assert (fault.code, fault.line, fault.count) == ("no_future", at + 2, 1)
    assert "cannot be over" in fault.text


def test_a_future_that_is_always_0_shows_no_rule(replay):
    found = replay(Logger(bug="next state before the reply").log())
    assert found.rule == "unshown" and "Negamax" not in str(found)


@pytest.mark.parametrize("bug", ["unlogged write", "expected sarsa"])
def test_what_a_sound_design_would_show_too_names_that_design(replay, bug):
    assert "eligibility traces" in replay(Logger(bug=bug).log()).faults[0].text


@pytest.mark.parametrize("bug", [None, "old is not subtracted"])
def test_a_log_of_boards_is_read_so_though_it_has_a_move(replay, bug):
    rows = BoardLogger(bug=bug).log()
    moved = [next(c for c in range(9) if row[0][c] != row[3][c]) for row in rows]
    found = replay([(row[0], cell, *row[2:]) for row, cell in zip(rows, moved, strict=True)])
    assert (found.rule, found.faults) == ("boards", replay(rows).faults)
    assert "move is ignored" in found.notes[0]


@pytest.mark.parametrize("start, names_both", [(0, True), (0.5, False)])
def test_a_max_that_starts_at_0_is_named_where_it_gives_the_same_numbers(replay, start, names_both):
    (fault,) = replay(Logger("negamax", "occupied cells", start=start).log()).faults
    assert "occupied cells" in fault.text and ("started at 0" in fault.text) == names_both
    assert fault.text.count("would be the same") == names_both


def test_the_manual_lists_every_code():
    codes = {*BROKEN, *WOULD_FIT, *TO_CHECK, *EVERY_RULE, *(code for *_, code in BUGS)}
    assert {
        code for code in codes - {"", None, "max_from_zero"} if f"`{code}`" not in PAGE
    } == set()


def test_a_layout_settles_what_a_log_cannot(replay):
    rows = Logger("monte carlo", rewards=(-1, 0, 1), episodes=100).log()
    costs = Logger(bug="minimum", rewards=(-1, 0, 1)).log()
    assert replay(costs).faults and not replay(costs, "view=o").faults
    with pytest.raises(qttt.InputError, match="marks are"):
        replay(rows, "marks=1/2/0")
    with pytest.raises(qttt.InputError, match="for a log"):
        replay(rows, "absent=0")


@pytest.mark.parametrize(
    "odd", ["", "\n", "{header}\n", "x---o----,2,0,,1,1,0,oops\n", ",,,,,,,,1\n"]
)
def test_a_long_log_reads_as_a_short_one_does(replay, monkeypatch, odd):
    lines = text_of(Logger(bug="full board first", episodes=300).log()).splitlines(keepends=True)
    text = "".join([*lines[:501], odd.format(header=HEADER), *lines[501:]])

    def outcome():
        try:
            return replay(text)
        except qttt.InputError as error:
            return str(error)

    whole = outcome()
    assert "line 502" in whole if "oops" in odd else whole.updates == len(lines) - 1
    monkeypatch.setattr("qttt.agents.replay.lines.CHUNK", 200)
    assert outcome() == whole


PAGE = (ROOT / "docs" / "agents.md").read_text()


@slow
def test_the_journey_in_the_docs_is_true(cli, capsys):
    code, logging = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[:2]
    beaten, fault, unbeatable = re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)[:3]
    header, line = logging.splitlines()
    code = f"{header}\n" + code.replace("board = after", f"{line}; board = after")
    fixed = re.sub(r"max\(q\[board.*?\)\)", re.search(r"future `(.*?)`", PAGE)[1], code)
    for source, verdict, found in ((code, beaten, fault), (fixed, unbeatable, "No fault")):
        exec(source, {})
        Path("log.csv").write_text(capsys.readouterr().out)
        assert cli("verify", "q_table.pkl").out.startswith(verdict)
        assert found in cli("replay", "log.csv").out


def test_so_is_its_learner_of_boards(cli, capsys):
    code = re.findall(r"```python\n(.*?)```", PAGE.partition("### Values of boards")[2], re.S)[0]
    exec(code, {})
    Path("log.csv").write_text(capsys.readouterr().out)
    result = cli("replay", "log.csv")
    assert result.status == 0 and "Values of boards" in result.out and "a win 1;" in result.out


def test_and_so_is_its_learner_that_goes_backwards(replay, capsys):
    code = re.findall(r"```python\n(.*?)```", PAGE.partition("### Values of boards")[2], re.S)[1]
    exec(code, names := {"values": {}, "alpha": 0.2, "gamma": 0.9})
    print(re.search(r"Its header is `(.*?)`", PAGE)[1])
    rng = random.Random(0)
    for _ in range(500):
        boards = ["-" * 9]
        while not GAME.over(boards[-1]):
            boards.append(play(boards[-1], rng.choice(legal(boards[-1]))))
        reward = (-1) ** len(boards) if GAME.won(boards[-1]) else 0
        names["learn_backwards"](boards[1::2], boards[-1], reward)
    found = replay(capsys.readouterr().out)
    assert not found.faults and found.rewards_checked and not found.cannot_tell
    assert found.rewards == {"win": [1], "draw": [0], "loss": [-1], "other": [0]}


@posix
def test_the_javascript_in_the_docs_writes_a_log(replay):
    values = "board = [...'xx-oo----'], after = [...'xxxoo----'], cell = 2, reward = 1"
    values += ", alpha = 0.5, gamma = 0.9, old = 0, row = {2: 0.5}"
    script = f"const {values};" + re.search(r"```javascript\n(.*?)```", PAGE, re.DOTALL)[1]
    found = replay(subprocess.check_output([program("node"), "-e", script], text=True))
    assert (found.rewards["win"], found.faults) == ([1], [])
