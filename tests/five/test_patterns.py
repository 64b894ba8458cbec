"""`five-patterns`: its table, its compiled search, and the commands that take it."""

import json
import os
import subprocess
from functools import cache

import numpy as np
import pytest

pytest.importorskip("numba", reason="numba is not installed")

import qttt
from qttt.five import patterns, puct
from qttt.five.engine import Engine
from qttt.five.pattern_player import PatternSearch
from qttt.five.search import Limits
from qttt.game.board import EMPTY, Board, side_after
from qttt.game.notation import cells_by_name, state_after
from qttt.game.state import to_marks, to_states
from qttt.sources.kinds import SHIPPED_FILES
from tests.helpers import COMMAND, run_after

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
    assert root["result"] < 0  # the search of the best moves alone sees a win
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


def test_a_full_tree_ends_the_search():
    marks = to_marks([state_after("a1", BOARD)], BOARD)[0]
    search = PatternSearch(qttt.open_source(NAME))
    root, _ = search.run(marks, Limits(positions=10**9, memory=1))
    assert 1_000 < root["visits"] < 100_000 and not root["result"]


def test_the_commands_take_it_and_exports_point_to_five(cli):
    total = json.loads(
        cli("match", NAME, "five", "--games", 10, "--search", "2000:0", "--json").out
    )
    assert total["total"]["wins"] >= 8
    for level in ("easy", "best"):
        out = cli(
            "play", "--from", NAME, "--board", "20x20", "--level", level, stdin="j10\nh\n"
        ).out
        assert "The computer plays" in out and "Hint: play cell" in out
    for form in ("html", "onnx", "csv"):
        assert cli("export", form, "--from", NAME, "--out", "a").refused("use five")


def test_the_engine_plays_a_whole_game():
    engine, replies = Engine(qttt.open_source(NAME)), []
    assert [engine.answer(line) for line in ("START 20", "INFO max_node 300")] == ["OK", None]
    for x, y in ((0, 0), (19, 0), (0, 19), (19, 19), (0, 9), (19, 9), (9, 0), (9, 19)):
        replies.append(engine.answer(f"TURN {x},{y}"))
    assert replies[-1] == "ERROR the game is over"


def test_it_compiles_and_says_so_where_no_cache_can_be_written():
    # numba then finds no place for a cache, as when every folder is read-only.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    command = [*COMMAND, "engine", "--from", NAME]
    done = subprocess.run(
        command, input="ABOUT", env=os.environ | nowhere, capture_output=True, text=True
    )
    assert done.stdout.startswith('name="qttt"') and done.stderr.count("Compiling") == 1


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
