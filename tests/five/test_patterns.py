"""`five-patterns`: its table, its compiled search, and the commands that take it."""

import itertools
import json
import os
import re
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("numba", reason="numba is not installed")

import threading

import qttt
from qttt.cli.play import Computer
from qttt.five import patterns, puct
from qttt.five.engine import Engine, search_for
from qttt.five.pattern_player import PatternSearch
from qttt.five.search import Limits
from qttt.game.board import EMPTY, Board, X, side_after
from qttt.game.notation import cells_by_name, state_after
from qttt.game.state import replay, to_marks, to_states, winner
from qttt.sources.kinds import SHIPPED_FILES
from tests.helpers import run_after

NAME, BOARD = "five-patterns", Board(15, 15, 5)


def answer(moves, search=None):
    return qttt.move(NAME, state_after(moves, BOARD), search=search)


def cells(squares):
    return {cells_by_name(BOARD)[square] + 1 for square in squares.split()}


def test_there_are_14_641_patterns_and_mirror_images_share_a_row():
    digits = patterns.patterns()
    assert len({*map(bytes, digits), *map(bytes, digits[:, ::-1])}) == 14_641
    assert len(digits) == (14_641 + 121) // 2 and SHIPPED_FILES[NAME].stat().st_size < 2_000_000


@pytest.mark.parametrize("size", ["15x15", "20x20", "6x11", "1x9"])
def test_the_kernel_gives_the_plain_evaluation_after_every_move(size):
    player, rng = qttt.open_source(NAME, board=size), np.random.default_rng(0)
    board, state = player.board, puct.new_state(player.table, player.board)
    for _ in range(2):  # the second game finds the features of the first
        marks = np.zeros(board.cells, dtype=np.int8)
        puct.set_root(state, board, marks)
        puct.back_to_the_root(state)
        for depth, cell in enumerate(rng.permutation(board.cells)[: board.cells // 2]):
            marks[cell], side = side_after(depth), side_after(depth + 1)
            puct.play(state, cell, side_after(depth))
            value, scores = patterns.evaluate(player.table, board, marks)
            assert puct.value_of(state, side) == pytest.approx(np.tanh(value), abs=1e-3)
            puct.score_moves(state, side)
            is_empty = marks == EMPTY
            np.testing.assert_allclose(
                state["scores"][: board.cells][is_empty], scores[is_empty], atol=1e-2
            )
            assert scores[puct.take_best_move(state)] > np.nanmax(scores) - 1e-2


def test_a_position_and_its_mirror_images_get_the_same_values():
    marks = to_marks([state_after("b2 c3 c2 a5 d4", BOARD)], BOARD)[0]
    values = qttt.open_source(NAME).score(marks[BOARD.symmetries])
    np.testing.assert_allclose(values, values[0][BOARD.symmetries], atol=1e-6)


def test_it_never_claims_what_an_exhaustive_search_denies():
    board, rng, claims = Board(6, 6, 5), np.random.default_rng(0), set()
    lines = [sum(1 << cell for cell in line) for line in board.lines.tolist()]

    @cache
    def result(own, others, cell):
        """Of a move: 1 if it wins, 0 for a draw, and -1 if it loses."""
        own |= 1 << cell
        if any(own & line == line for line in lines):
            return 1
        free = (each for each in range(board.cells) if not (own | others) >> each & 1)
        return -max((result(others, own, each) for each in free), default=0)

    player = qttt.open_source(NAME, board="6x6", search=3_000)
    for _ in range(150):
        marks = rng.permutation([2] * 14 + [1] * 14 + [0] * 8).astype(np.int8)
        if board.in_play(marks[None])[0]:
            held = [
                sum(1 << int(cell) for cell in np.flatnonzero(marks == side)) for side in (2, 1)
            ]
            for cell, outcome in qttt.move(player, to_states(marks[None])[0]).outcomes.items():
                assert result(*held, cell - 1) == {"win": 1, "loss": -1}[outcome.result]
                claims.add((outcome.result, outcome.moves_left))
    assert {("win", 1), ("win", 2), ("loss", 2)} <= claims


def test_an_outcome_needs_every_legal_move_to_be_covered():
    moves = "f8 a1 g8 a15 h9 o1 h10 o15"  # h8 makes two open threes
    marks = to_marks([state_after(moves, BOARD)], BOARD)[0]
    root, _ = PatternSearch(qttt.open_source(NAME)).run(marks, Limits(positions=20_000))
    assert root["result"] > 0  # the search of the best moves alone sees a win
    assert answer(moves, int(root["visits"]) + 50).outcome is None
    assert answer(moves, 200_000).outcome == "win"


@pytest.mark.parametrize("search", [None, 1, 2_000])
def test_it_takes_a_win_blocks_a_four_and_blocks_even_when_it_is_lost(search):
    assert answer("f8 e8 g8 h9 h8 f10 i8 a1", search).move in cells("j8")
    assert answer("f8 e8 g8 h9 h8 f10 i8", search).move in cells("j8")
    assert answer("f8 g9 g8 h9 h8 f10 i8", search).move in cells("e8 j8")
    assert answer("", search).move in cells("h8")


def test_a_search_repeats_whatever_was_searched_before():
    player, state = qttt.open_source(NAME, search=5_000), state_after("h8 i9 h9", BOARD)
    first = qttt.move(player, state)
    qttt.move(player, state_after("c3 d4", BOARD))
    assert qttt.move(player, state) == first == answer("h8 i9 h9", 5_000)


def test_the_search_goes_on_when_its_table_is_full():
    marks = to_marks([state_after("a1", BOARD)], BOARD)[0]
    search = PatternSearch(qttt.open_source(NAME))
    root, moves = search.run(marks, Limits(positions=60_000, memory=1))
    assert root["visits"] == 60_000 == moves["visits"].sum() + 1
    assert search._nodes["key"].all() and len(search._nodes) < 6_000


def test_in_a_game_a_search_builds_on_the_one_before():
    marks = to_marks([state_after("h8 h9 c3 k10", BOARD)], BOARD)[0].copy()
    search = PatternSearch(qttt.open_source(NAME))
    _, moves = search.run(marks, Limits(positions=2_000), in_a_game=True)
    best = moves[moves["visits"].argmax()]
    marks[best["cell"]] = side_after(4)
    root, _ = search.run(marks, Limits(positions=2), in_a_game=True)
    assert root["visits"] >= best["visits"] > 200


@pytest.mark.parametrize("turn, is_cut_short", [([], False), (["INFO timeout_turn 0"], True)])
def test_only_a_time_that_the_manager_gave_cuts_a_search_by_nodes(monkeypatch, turn, is_cut_short):
    engine, seconds = Engine(qttt.open_source(NAME)), itertools.count()
    engine._compiling.result()
    for module in ("engine", "pattern_player"):  # a second passes at each look at the clock
        monkeypatch.setattr(f"qttt.five.{module}.monotonic", seconds.__next__)
    for line in ("START 15", "INFO max_node 5000", *turn, "TURN 0,0"):
        engine.answer(line)
    assert (engine.game._search._nodes["visits"].max() < 5_000) == is_cut_short


@pytest.mark.parametrize("size", ["9x9", "15x15"])
def test_a_line_that_beat_five_does_not_keep_winning(size):
    computer = Computer(qttt.open_source("five", board=size), "best", 20, opens=False)
    computer._rng, board = np.random.default_rng(0), computer.board
    strong = qttt.open_source(NAME, board=size, search=5_000)

    def winning_line(choose):
        moves = []
        while winner(marks := replay(moves, board), board) is None and EMPTY in marks:
            state = to_states(marks[None])[0]
            cell = computer.move(state, "o") if len(moves) % 2 else choose(state)
            if cell is None or cell in moves:
                return None
            moves.append(cell)
        return moves[::2] if winner(marks, board) == X else None

    def replayed(line):
        cells = iter(line)
        return winning_line(lambda _: next(cells, None))

    games = (winning_line(lambda state: qttt.move(strong, state).move - 1) for _ in range(10))
    lines = list(itertools.islice(filter(None, games), 2))
    assert len(lines) == 2
    assert all(sum(replayed(line) is not None for _ in range(10)) <= 3 for line in lines)


def test_the_commands_take_it(cli):
    total = json.loads(
        cli("match", NAME, "five", "--games", 10, "--search", "2000:0", "--json").out
    )
    assert total["total"]["wins"] >= 8
    for level in ("easy", "best"):
        out = cli(
            "play", "--from", NAME, "--board", "20x20", "--level", level, stdin="j10\nh\n"
        ).out
        assert "The computer plays" in out and re.search("Hint: [a-t][0-9]+", out)
    assert cli("export", "onnx", "--from", NAME, "--out", "a").refused("use five")
    assert cli("export", "csv", "--from", NAME, "--out", "a").refused("225 cells")


def test_the_engine_plays_a_whole_game():
    engine, replies = Engine(qttt.open_source(NAME)), []
    assert [engine.answer(line) for line in ("START 20", "INFO max_node 300")] == ["OK", None]
    for x, y in ((0, 0), (19, 0), (0, 19), (19, 19), (0, 9), (19, 9), (9, 0), (9, 19)):
        replies.append(engine.answer(f"TURN {x},{y}"))
    assert replies[-1] == "ERROR the game is over"


def test_with_no_cache_the_engine_prints_only_answers_and_searches_once_it_has_compiled():
    # numba then finds no place for a cache, as when every folder is read-only.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    command = [Path(sysconfig.get_path("scripts"), "pbrain-qttt-patterns")]
    lines = "ABOUT\nSTART 15\nINFO max_node 500\nTURN 7,7\n"
    done = subprocess.run(
        command, input=lines, env=os.environ | nowhere, capture_output=True, text=True
    )
    about, started, move = done.stdout.splitlines()
    assert about.startswith('name="qttt"') and started == "OK" and re.fullmatch(r"\d+,\d+", move)
    assert not done.stderr and done.returncode == 0


def test_the_engine_ends_without_waiting_for_its_search_to_compile(tmp_path):
    setup = (
        "import threading, qttt.five.engine as engine\n"
        "engine.search_for = lambda network: threading.Event().wait()"
    )
    code = f"{setup}\nfrom qttt.cli import pbrain_patterns; pbrain_patterns()"
    options = {"input": "START 15\nEND\n", "text": True, "timeout": 60}
    assert subprocess.check_output([sys.executable, "-c", code], **options) == "OK\n"


def test_until_the_search_is_compiled_the_engine_moves_from_the_table_alone(monkeypatch):
    compiled, searches = threading.Event(), []

    def slow_to_compile(network):
        assert compiled.wait(60)
        searches.append(network)
        return search_for(network)

    monkeypatch.setattr("qttt.five.engine.search_for", slow_to_compile)
    engine = Engine(qttt.open_source(NAME))
    assert [engine.answer(line) for line in ("START 15", "INFO timeout_turn 50")] == ["OK", None]
    row, col = divmod(qttt.move(NAME, "-" * 112 + "x" + "-" * 112).move - 1, 15)
    assert engine.answer("TURN 7,7") == f"{col},{row}" and not searches

    compiled.set()
    engine.answer("INFO timeout_turn 600000")
    engine.answer("INFO max_node 100")
    assert re.fullmatch(r"\d+,\d+", engine.answer("TURN 0,0")) and len(searches) == 2


def move_with_cache(folder, setup=""):
    setup = f"os.environ['NUMBA_CACHE_DIR'] = {str(folder)!r}\n{setup}"
    done = run_after(setup, ["move", "--moves", "h8", "--from", NAME, "--search", "50"], folder)
    assert done.returncode == 0 and "O to move" in done.stdout, done.stderr
    return done.stderr


def test_a_damaged_cache_is_compiled_again_and_mended(tmp_path):
    move_with_cache(tmp_path)
    for number, path in enumerate(sorted(tmp_path.rglob("*.nb?"))):
        path.write_bytes(path.read_bytes()[: 40 * (number % 3)])
    assert "Compiling" in move_with_cache(tmp_path) and not move_with_cache(tmp_path)


def test_it_plays_where_the_cache_fills_the_disk(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert "Compiling" in move_with_cache(tmp_path, limit)


def test_the_script_that_makes_the_table_learns_and_saves_what_it_fitted():
    torch = pytest.importorskip("torch", reason="torch is not installed")
    from make_patterns import fit
    from pattern_games import examples_of_five, examples_of_self_play
    from pattern_model import Model

    torch.manual_seed(0)
    model, shipped = Model(), qttt.open_source(NAME).table
    examples = np.concatenate(
        [examples_of_five(200, (0,)), examples_of_self_play(shipped, 200, (0,))]
    )
    before = model.loss(examples)
    fit(model, np.tile(examples, 12), 30, 6e-3, (0,))
    error, entropy = model.loss(examples)
    assert error < before[0] and entropy < before[1] - 0.5
    values = [patterns.evaluate(model.table(), BOARD, marks)[0] for marks in examples["marks"]]
    assert np.mean((np.tanh(values) - examples["value"]) ** 2) == pytest.approx(
        error.item(), abs=5e-3
    )
