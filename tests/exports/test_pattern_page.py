"""The page of `five-patterns`, which searches in a worker, in a real browser."""

import numpy as np
import pytest
from selenium.webdriver.support.ui import WebDriverWait

pytest.importorskip("numba", reason="numba is not installed")

import qttt
from qttt.five.search import Limits
from qttt.game.board import LETTERS, Board, side_after
from qttt.game.notation import state_after
from qttt.game.state import to_states
from tests.exports.page import Page

NAME, BOARD = "five-patterns", Board(15, 15, 5)


@pytest.fixture
def page(browser, tmp_path):
    yield (page := Page(browser, NAME, tmp_path))
    assert not page.run("return window.errors")


def wait_for(page, words):
    WebDriverWait(page.browser, 30, 0.05).until(lambda _: words in page.status())


def open_positions(player, count):
    """From its own games after three random moves; in none of them is a move forced."""
    board, rng, found = player.board, np.random.default_rng(0), []
    while len(found) < count:
        marks = np.zeros(board.cells, dtype=np.int8)
        marks[rng.choice(board.cells, 3, replace=False)] = [2, 1, 2]
        for depth in range(3, 40):
            wins, threats = board.wins_and_threats(marks[None])
            if wins.any():
                break
            if not threats.any():
                found.append((marks.copy(), LETTERS[side_after(depth)]))
            marks[player.best_cells(marks[None])[0]] = side_after(depth)
    return found[:count]


@pytest.mark.parametrize("size", ["15x15", "20x20", "6x11"])
def test_its_values_and_its_moves_are_those_of_python(browser, tmp_path, size):
    player = qttt.open_source(NAME, board=size)
    page, same_searches = Page(browser, player, tmp_path), 0
    assert page.path.stat().st_size < 1_000_000
    script = "nodes.clear(); return [valuesOf(...arguments), searchedValues(...arguments, 99, 300)]"
    for marks, letter in open_positions(player, 40):
        first_sight, searched = np.array(page.run(script, to_states(marks[None])[0], letter))
        expected, is_empty = player.score(marks[None])[0], marks == 0
        np.testing.assert_allclose(first_sight[is_empty], expected[is_empty], atol=1e-4)
        expected = player.new_search().scores(marks, Limits(positions=300))
        same_searches += np.allclose(searched[is_empty], expected[is_empty], atol=0.01)
        assert searched[np.nanargmax(expected)] > searched[is_empty].max() - 0.05
    # numba works in single precision, so a near tie can lead a search elsewhere.
    assert same_searches >= 36


def test_at_best_it_thinks_while_the_page_answers_and_takes_no_move_out_of_turn(page):
    page.open("#level=best")
    status = page.run("choose(0); choose(1); showHint(); return byId('status').textContent")
    assert status == "X played a1. The network is thinking."
    wait_for(page, "Your move")
    assert page.state().count("x") == page.state().count("o") == 1
    page.browser.back()
    WebDriverWait(page.browser, 10).until(lambda _: page.state() == "-" * 225)


def test_undo_drops_a_search_and_the_next_one_is_of_the_new_position(page):
    page.open("#moves=a1o15&level=best")
    page.run("choose(1); undo(); showHint(); choose(112)")
    wait_for(page, "O played")
    assert [cell for cell, mark in enumerate(page.state()) if mark == "x"] == [0, 112]
    assert page.state().count("o") == 2 and "would play" not in page.status()


def test_a_hint_at_any_level_comes_from_a_search(page):
    page.open("#moves=f8a1g8a15h9o1h10o15&level=easy")
    page.find("#hint").click()
    wait_for(page, "would play")
    assert page.run("return [worker !== null, data.seconds]") == [True, 1]
    hinted = page.status().split()[-1].rstrip(".")
    after = state_after(f"f8 a1 g8 a15 h9 o1 h10 o15 {hinted}", BOARD)
    assert qttt.move(NAME, after, search=500_000).outcome == "loss"


def test_it_wins_a_careless_game(page):
    page.open("#level=best")
    page.run("data.seconds = 0.02")
    while "Game over" not in page.status():
        page.click(page.state().index("-") + 1)
        WebDriverWait(page.browser, 30, 0.05).until(lambda _: "thinking" not in page.status())
    assert "You lost" in page.status()


def test_where_the_worker_fails_it_says_so_and_plays_on(page):
    page.open("#level=best")
    page.run("byId('puct.js').textContent = 'throw 1'; choose(112)")
    wait_for(page, "O played")
    assert "cannot run its search" in page.find("#about").text
