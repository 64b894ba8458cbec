"""`qttt engine`. Time is simulated: the clock moves on as the network is asked."""

import os
import re
import subprocess
import sys

import pytest

import qttt
from qttt.five.engine import Engine
from qttt.five.network import LineNetwork
from tests.helpers import COMMAND, needs_torch

MOVE = re.compile(r"\d+,\d+")
SECONDS_A_POSITION = 0.005


@pytest.fixture
def clock(monkeypatch):
    now, real = [0.0], LineNetwork.quick_score

    def score(network, marks):
        now[0] += SECONDS_A_POSITION * len(marks)
        return real(network, marks)

    monkeypatch.setattr(LineNetwork, "quick_score", score)
    for module in ("qttt.five.search", "qttt.five.engine"):
        monkeypatch.setattr(f"{module}.monotonic", lambda: now[0])
    return lambda: now[0]


@pytest.fixture
def send(clock):
    """Sends lines to an engine on 15x15, and gives its answers."""
    engine = Engine(qttt.open_source("five"))
    assert (engine.answer("START 15"), engine.answer("INFO timeout_turn 0")) == ("OK", None)
    return lambda *lines: [reply for reply in map(engine.answer, lines) if reply is not None]


def listing(own, others):
    stones = [f"{square},1" for square in own.split()] + [f"{s},2" for s in others.split()]
    return ["BOARD", *sorted(stones), "DONE"]


def test_it_answers_each_line_at_once_and_writes_nothing_else():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "engine"], **pipes) as engine:

        def ask(line):
            engine.stdin.write(line)
            engine.stdin.flush()
            return engine.stdout.readline().decode().rstrip()

        assert ask(b"about\r\n") == f'name="qttt", version="{qttt.__version__}"'
        assert ask(b"\r\nStart 15\r\n") == "OK"
        assert ask(b"INFO timeout_turn 50\nINFO folder C:\\a b\nBEGIN\n") == "7,7"
        assert ask(b"\xff\xfe" * 100_000 + b"\n") == "UNKNOWN"
        assert MOVE.fullmatch(ask(b"TURN 8,8\n"))
        assert ask(b"END\n") == "" and (engine.wait(), engine.stderr.read()) == (0, b"")


def test_x_is_the_column_and_1_its_own_stone_whoever_opened(send):
    four, other_four = "3,1 4,1 5,1 6,1", "9,3 9,4 9,5 9,6"
    assert send("RECTSTART 12,8") == ["OK"]
    assert send(*listing(f"{four} 9,2", f"{other_four} 2,1")) == ["7,1"]
    assert send(*listing(f"{other_four} 2,1", f"{four} 9,2 0,0")) == ["9,7"]
    assert send(*listing("2,1", four)) == ["7,1"]  # a block, though the counts are uneven
    assert send("TURN 3,9") == ["ERROR 3,9 is off the board"]


def test_takeback_and_restart_clear_stones(send):
    assert send("BEGIN", "TAKEBACK 7,7", "BEGIN", "RESTART", "BEGIN") == ["7,7", "OK"] * 2 + ["7,7"]


@pytest.mark.parametrize(
    "lines, cause",
    [
        (["TURN 7,7"], "taken"),
        (["TURN 15,0"], "off the board"),
        (["TURN -1,0"], "off the board"),
        (["TURN h8"], "expected x,y"),
        (["TURN 1," + "9" * 5_000], "expected x,y"),
        (["BEGIN"], "begun"),
        (["START 21"], "20x20"),
        (["START 4"], "does not fit"),
        (["RECTSTART 0,9"], "too small"),
        (["TAKEBACK 0,0"], "no stone"),
        (["BOARD", "1,1,1", "1,1,2", "oops", "DONE"], "1,1 is taken"),
        (["BOARD", "1,1,3", "DONE"], "owner"),
        (listing("0,0", "1,1 2,2 3,3 4,4 5,5"), "over"),
        (["INFO rule 1", "TURN 8,8", "INFO rule 0"], "rule 0"),
    ],
)
def test_a_bad_line_gets_one_error_and_the_game_goes_on(send, lines, cause):
    untroubled = send("BEGIN", "TURN 8,8")
    send("RESTART", "BEGIN")
    (error,) = send(*lines)
    assert error.startswith("ERROR ") and cause in error
    assert send("TURN 8,8") == untroubled[1:]


def test_a_malformed_info_gets_no_answer_and_changes_nothing(send, clock):
    assert send("INFO", "INFO timeout_turn soon", "INFO rule", "INFO max_node 1.5") == []
    started = clock()
    assert MOVE.fullmatch(*send("TURN 7,7")) and clock() - started < 0.1


def test_it_takes_20x20_and_two_sizes(send):
    assert send("START 20", "BEGIN", "START 15 15", "BEGIN") == ["OK", "9,9", "OK", "7,7"]


@pytest.mark.parametrize("info, most", [("max_node 20", 20), ("max_memory 60100000", 30)])
def test_it_keeps_to_a_managers_limits(send, clock, info, most):
    send("INFO timeout_turn 30000", f"INFO {info}")
    started = clock()
    assert MOVE.fullmatch(*send("TURN 7,7"))
    assert most / 2 < round((clock() - started) / SECONDS_A_POSITION) <= most


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_it_runs_on_one_thread_whatever_the_environment_says():
    code = (
        "import atexit, os; from qttt.cli import pbrain\n"
        "atexit.register(lambda: print(len(os.listdir('/proc/self/task')))); pbrain()"
    )
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "4")
    options = {"input": "START 15\nTURN 7,7", "env": os.environ | threads, "text": True}
    assert subprocess.check_output([sys.executable, "-c", code], **options).split()[-1] == "1"


@needs_torch
def test_a_move_needs_a_board_and_an_engine_a_network_for_five_in_a_row(cli, tables):
    assert cli("engine", stdin="BEGIN\nSWAP2BOARD\n").out.splitlines() == [
        "ERROR there is no board yet: send START first",
        "UNKNOWN",
    ]
    assert cli("engine", "--from", ".").refused("needs a network")
    qttt.train("n.pt", games=1)
    assert cli("engine", "--from", "n.pt").refused("five in a row", "3x3")
    qttt.train("mlp.pt", games=1, net="mlp", board="6x6", win=5)
    out = cli("engine", "--from", "mlp.pt", stdin="START 15\nSTART 6\nBEGIN\n").out
    assert out.splitlines() == ["ERROR this network plays only on 6x6", "OK", "2,2"]


@pytest.mark.parametrize(
    "settings",
    [
        {"timeout_turn": 1_000},
        {"timeout_turn": 1_000, "timeout_match": 0, "time_left": 0},
        {"timeout_turn": 30_000, "time_left": 20_000},
        {"timeout_turn": 30_000, "timeout_match": 20_000},
    ],
)
def test_it_uses_most_of_a_moves_second_and_no_more(send, clock, settings):
    send(*(f"INFO {key} {value}" for key, value in settings.items()))
    started = clock()
    assert MOVE.fullmatch(*send("TURN 7,7"))
    assert 0.5 < clock() - started < 1


def test_it_counts_its_own_time_and_spends_none_on_a_forced_move(send, clock):
    send("INFO timeout_turn 30000", "INFO time_left 4000")
    started = clock()
    assert send(*listing("2,1", "3,1 4,1 5,1 6,1")) == ["7,1"]
    assert clock() - started == pytest.approx(SECONDS_A_POSITION)
    for cell in range(60):
        send(*listing("", f"{4 + cell % 8},{4 + cell // 8}"))
    assert 2 < clock() - started < 4
