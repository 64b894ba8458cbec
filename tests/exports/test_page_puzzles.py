"""A position sent as a puzzle, by the clicks that a person would make."""

import re

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.exports.page import Page
from tests.reference import GAME, STATES, legal, play

CORNERS = "x---o---x"


def link(page):
    return "#" + page.browser.current_url.partition("#")[2]


def controls(page):
    """The ids of the controls that are shown, and not disabled."""
    script = """return [...document.querySelectorAll("button[id], input[id], select, #modes")]
        .filter((each) => each.offsetParent && each.getAttribute("aria-disabled") !== "true")
        .map((each) => each.id)"""
    return set(page.run(script))


def act(page, step):
    if step == "reload":
        page.browser.refresh()
        page.watch_for_errors()
    elif isinstance(step, int):
        page.click(step)
    else:
        page.find(step).click()


# Each state of the puzzle: the steps to it, its board, how its status begins, and its own controls.
STAGES = {
    "asked": ([], CORNERS, "Puzzle: find the best move for O.", set()),
    "wrong": ([3], "x-o-o---x", "Wrong: after cell 3, X replies in cell 7", {"retry", "reveal"}),
    "shown": ([3, "#reveal"], CORNERS, "The answer: cell 2, 4, 6 or 8 draws.", {"retry"}),
    "right": ([2], "xo--o--xx", "Right: cell 2 draws. The best reply is cell 8.", {"retry"}),
    "wrong later": ([2, 3], "xoo-o--xx", "Wrong: after cell 3, X wins in 1", {"retry", "reveal"}),
    "solved": ([2, 7, 6], "xoxxoooxx", "Right: cell 6 draws.", {"retry"}),
}
WAYS = {
    "asked": {"#retry": "asked", "#reveal": "asked", 1: "asked", 3: "wrong", 2: "right"},
    "wrong": {"#retry": "asked", "#reveal": "shown", 2: "wrong"},
    "shown": {"#retry": "asked", "#reveal": "shown", 2: "right", 3: "wrong"},
    "right": {"#retry": "asked", "#reveal": "right", 3: "wrong later"},
    "wrong later": {"#retry": "right", 7: "wrong later"},
    "solved": {"#retry": "asked", "#reveal": "solved", 1: "solved"},
}


@pytest.mark.parametrize("stage", STAGES)
def test_every_way_from_every_state_keeps_the_puzzle_and_its_unsolved_address(page, stage):
    for step, expected in (WAYS[stage] | {"reload": stage, "#copy": stage}).items():
        page.open(f"#puzzle={CORNERS}")
        for each in [*STAGES[stage][0], step]:
            act(page, each)
        _, state, words, own = STAGES[expected]
        assert page.state() == state and page.status().startswith(words), step
        assert controls(page) - {"link"} == own | {"copy", "leave"}, step
        assert link(page) == f"#puzzle={CORNERS}"
        assert bool(page.browser.find_elements("css selector", ".outcome")) == (expected == "shown")


@pytest.mark.parametrize("stage", STAGES)
def test_only_leaving_ends_it_and_the_game_and_its_level_come_back(page, stage):
    Select(page.find("#level")).select_by_value("easy")
    page.set_up(CORNERS)
    before = link(page)
    page.find("#pose").click()
    for step in [*STAGES[stage][0], "reload"]:
        act(page, step)
    page.cells[5].send_keys("x", Keys.LEFT, Keys.DELETE)
    assert page.state() == STAGES[stage][1]

    page.find("#leave").click()
    assert link(page) == before and page.find("#level").get_attribute("value") == "easy"
    assert page.state() == CORNERS and "undo" in controls(page) and "leave" not in controls(page)
    page.browser.back()
    WebDriverWait(page.browser, 10).until(lambda _: "leave" in controls(page))
    assert page.state() == STAGES[stage][1]


def test_leaving_a_puzzle_that_came_as_a_link_does_not_show_its_answer(page):
    page.open(f"#puzzle={CORNERS}&position=xo--o--xx&values=show")
    assert page.state() == CORNERS and link(page) == f"#puzzle={CORNERS}"
    page.find("#leave").click()
    assert page.state() == "-" * 9 and "Your move" in page.status()


def test_copy_link_gives_the_unsolved_puzzle_and_says_that_a_file_must_go_with_it(page):
    page.open(f"#puzzle={CORNERS}")
    page.click(2)
    page.run("navigator.clipboard.writeText = async (text) => (window.copied = text)")
    page.find("#copy").click()
    WebDriverWait(page.browser, 10).until(lambda _: page.find("#copied").text)
    assert page.run("return copied") == f"{page.path.as_uri()}#puzzle={CORNERS}"
    assert page.find("#link").get_attribute("value") == page.run("return copied")
    assert "send the file too" in page.find("#copied").text


@pytest.mark.parametrize(
    "state, why",
    [("xo--x----", "O loses whatever it plays"), ("x---o----", "every move draws")],
)
def test_a_position_with_no_right_answer_or_no_wrong_one_is_no_puzzle(page, state, why):
    page.set_up(state)
    page.find("#pose").click()
    assert f"This is no puzzle: {why}" in page.status() and "puzzle" not in link(page)
    page.open(f"#puzzle={state}")
    assert f"This is no puzzle: {why}" in page.status() and page.state() == state


def test_a_game_with_its_values_hidden_opens_as_that_game(page):
    page.click(1)
    page.find("#hints").click()
    page.open(link(page))
    assert page.status() == "Your move, as X." and page.state() == "x---o----"
    assert {"level", "modes"} <= controls(page) and not page.find("#hints").is_selected()


def test_marks_are_the_solvers_whatever_the_table_and_never_name_a_right_answer(
    browser, poor, tmp_path
):
    page = Page(browser, poor, tmp_path)
    script = """return arguments[0].map((start) => whyNoPuzzle(start, "x") ? null :
        emptyCells(start).map((cell) => {
            puzzle = { ...newPuzzle(start, "x"), answers: [cell] };
            return progress();
        }))"""
    for state, marks in zip(STATES, page.run(script, STATES), strict=True):
        results = {cell: GAME.outcome(state, cell)[0] for cell in legal(state)}
        right = {cell for cell, result in results.items() if result == max(results.values())}
        assert (marks is None) == (len(right) == len(results))
        for cell, mark in zip(results, marks or [], strict=False):
            assert mark["words"].startswith("Right") == (cell in right)
            if cell not in right:
                assert right.isdisjoint(map(int, re.findall(r"cell (\d)", mark["words"])))
            elif not GAME.over(after := play(state, cell)):
                assert mark["state"] in [play(after, reply) for reply in GAME.best(after)]


def test_no_link_that_is_cut_short_shows_the_answer(page):
    page.set_up(CORNERS)
    page.find("#pose").click()
    whole = link(page)
    for end in range(len(whole), 8, -4):
        page.open(whole[:end])
        assert page.state() != CORNERS or page.cells[1].text == "2"


def test_a_puzzle_in_a_game_that_o_opened_keeps_its_side(page):
    page.find("[value=setup]").click()
    page.find("#opener").click()
    page.set_up("oo-xx----")
    page.find("#pose").click()
    page.open(link(page))
    page.click(3)
    assert page.status() == "Right: cell 3 wins in 1 move. The puzzle is solved."


@pytest.mark.parametrize("fragment", ["#side=o", "#position=xxxoo----", f"#puzzle={CORNERS}"])
def test_a_small_phone_shows_the_board_the_status_and_its_button_at_once(page, fragment):
    with page.on_a_phone(375, 553, fragment):
        board, situation = (
            page.run("return byId(arguments[0]).getBoundingClientRect().toJSON()", name)
            for name in ("board", "situation")
        )
    assert 0 < situation["top"] < situation["bottom"] <= board["top"] and board["bottom"] <= 553


def test_a_second_enter_on_the_tables_button_plays_nothing_and_an_arrow_finds_the_board(page):
    page.open("#position=----x----")
    page.find("#go").send_keys(Keys.ENTER)
    replied = page.state()
    for keys, marks in (([Keys.ENTER], 2), ([Keys.RIGHT, Keys.RIGHT, Keys.ENTER], 4)):
        page.press(*keys)
        assert 9 - page.state().count("-") == marks
    assert replied.count("-") == 7


def test_a_double_click_presses_only_the_button_that_was_there(page):
    page.set_up("o-o-x----")
    assert page.find("#accept").text == "Go on with O first"
    ActionChains(page.browser).double_click(page.find("#accept")).perform()
    assert page.find("#pose").is_displayed() and "puzzle" not in link(page)


def test_back_never_leaves_a_puzzle_for_the_position_that_shows_its_answer(page):
    page.set_up(CORNERS)
    page.find("#pose").click()
    page.click(2)
    for _ in range(2):
        page.run("news = ''; draw()")
        page.browser.back()
        WebDriverWait(page.browser, 10).until(lambda _: "Leave the puzzle" in page.status())
        assert page.state() == "xo--o--xx" and link(page) == f"#puzzle={CORNERS}"
    page.find("#leave").click()
    assert page.state() == CORNERS and "pose" in controls(page)


@pytest.mark.parametrize("start", ["xo-------", "x---o----"])
def test_a_link_that_is_read_in_part_says_so(page, start):
    page.open(f"#first=0&puzzle={start}")
    assert 'The link\'s "first=0" could not be read.' in page.status() and page.state() == start


def test_a_slow_win_is_not_called_the_quicker_one(page):
    page.open("#puzzle=-----xxoo")
    page.click(1)
    assert page.status().startswith("Right: cell 1 wins in 3 moves, but another cell wins sooner.")


def test_arrows_work_at_once_and_a_wrong_answer_says_how_to_go_on(page):
    page.open(f"#puzzle={CORNERS}")
    page.press(Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.ENTER)
    assert page.state() == "x-o-o---x" and page.status().endswith('Press "Try again".')
