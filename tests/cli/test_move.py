import json
import subprocess

import pytest

import qttt
from tests.helpers import COMMAND, DATA, rewrite_row
from tests.reference import STATES


@pytest.mark.parametrize(
    "typed, state",
    [
        (["---------"], "---------"),
        (["--x------"], "--x------"),
        (["-o-x-----"], "-o-x-----"),
        (["--xxooxox"], "--xxooxox"),
        (["--", "--x------"], "--x------"),
        (["X../.O./..."], "x---o----"),
        (["x__|_o_|___"], "x---o----"),
        (["--x", "-o-", "---"], "--x-o----"),
        (["x   o    "], "x---o----"),
    ],
)
def test_states_work_as_typed_before_or_after_options(cli, typed, state):
    for args in ([*typed, "--json", "--from", DATA], [f"--from={DATA}", "--json", *typed]):
        assert json.loads(cli("move", *args).out)["state"] == state


def test_the_board_is_drawn_with_values_and_the_move_is_named(cli, tables):
    out = cli("move", "xx-oo----").out
    assert "3: 9.000000*" in out and "9:-9.100000" in out
    assert "X to move: play cell 3, which leads to a win in 1." in out


def test_json_has_the_promised_keys(cli, tables):
    assert json.loads(cli("move", "-x-oox-x-", "--json").out) == {
        "state": "-x-oox-x-",
        "turn": "o",
        "move": 1,
        "best": [1, 7],
        "values": {"1": 7.19, "3": -0.181, "7": 7.19, "9": -0.181},
        "outcome": "win",
        "moves_left": 2,
    }


def test_games_that_o_opened_are_answered_by_swapping_the_marks(table):
    swap = str.maketrans("xo", "ox")
    for state in STATES[::7]:
        usual = qttt.move(table, state)
        assert qttt.move(table, state, turn=usual.turn) == usual
        swapped = qttt.move(table, state.translate(swap), turn=usual.turn.translate(swap))
        assert (swapped.move, swapped.values) == (usual.move, usual.values)
        assert (swapped.state, swapped.turn) == (state.translate(swap), usual.turn.translate(swap))


@pytest.mark.parametrize(
    "args, cause",
    [
        ("xxxoo----", "X has won"),
        ("oooxx---- --turn x", "O has won"),
        ("xoxxoooxx", "a draw"),
        ("xxx------", "impossible"),
        ("xxxooo---", "impossible"),
        ("o--------", "--turn x"),
        ("x-------- --turn x", "not X's turn"),
        ("x-o", "3 cells"),
        ("x-0------", "'0' is not"),
        ("--jsno x--------", "No such option"),
        ("x-------- --from", "requires an argument"),
        ("x-------- --board 3x4", "contradicts"),
    ],
)
def test_each_bad_state_gets_its_own_message(cli, tables, args, cause):
    assert cli("move", *args.split()).refused(cause)


@pytest.mark.parametrize("command", ["move x--------", "move -", "verify", "export json --out j"])
def test_a_missing_table_says_how_to_make_one(cli, command):
    assert cli(*command.split()).refused("qttt generate")


def test_a_missing_row_is_an_error_and_not_a_guess(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", None)
    assert cli("move", "x--------").refused("no values for x________")


def test_the_pipe_answers_every_line_with_one_line(cli, tables):
    lines = (
        b"\xef\xbb\xbfxx-oo----\r\n\nnonsense\xff\n" + b"x" * 100_000 + b"\nxxxoo----\nx--------"
    )
    result = cli("move", "-", stdin=lines)
    assert [line[:6] for line in result.out.splitlines()] == ["3", *["error:"] * 4, "5"]
    assert (result.status, result.err) == (0, "")
    objects = map(json.loads, cli("move", "-", "--json", stdin=lines).out.splitlines())
    assert ["error" in each for each in objects] == [False, *[True] * 4, False]


def test_a_program_can_keep_the_pipe_open():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*COMMAND, "move", "-"], cwd=DATA, **pipes) as server:
        for state, cell in (("xx-oo----", "3\n"), ("x--------", "5\n")):
            server.stdin.write(state + "\n")
            assert server.stdout.readline() == cell
    assert server.returncode == 0
