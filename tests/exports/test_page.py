"""The page, in a headless browser."""

import re
from fractions import Fraction

import pytest
from selenium.webdriver import Keys

import qttt
from tests.exports.page import Page
from tests.helpers import rewrite_row
from tests.reference import GAME, STATES, SWAP, chances, legal, play, turn


def test_a_careless_player_loses_and_can_undo(page):
    page.click(1, 5, 2, 4)  # 5 is taken by then
    assert page.state() == "xxoxo-o--" and "the table has won" in page.status()
    page.click(9)
    page.find("#undo").click()
    assert page.state() == "xxo-o----" and "the table plays cell 7" in page.status()


def test_as_o_the_table_opens(page):
    page.find("[value=o]").click()
    assert page.state() == "x--------" and "as O" in page.status()


def test_perfect_play_varies_and_is_as_strong_as_before_but_a_poor_table_does_not(
    browser, page, poor
):
    script = """let seed = 1;
        Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
        return arguments[0].map((each) => {
            [state, opener] = [each, "x"];
            return [...new Set(Array.from({ length: 40 }, () => tablesReply().cell + 1))];
        });"""
    browser.refresh()  # which undoes what makes the games of the other tests repeat
    cells = dict(zip(STATES, page.run(script, STATES), strict=True))
    assert sorted(cells["-" * 9]) == [1, 3, 7, 9]
    assert chances(cells.get, "x") == (Fraction(191, 192), 0)
    assert chances(cells.get, "o") == (Fraction(866, 945), 0)

    qttt.export(poor, "html", page.path)
    browser.refresh()
    assert page.run(script, STATES) == [[cell] for cell in qttt.moves(poor, STATES)]


def test_every_position_shows_the_tables_answer_in_words(page, table):
    page.find("[value=setup]").click()
    script = (
        "return arguments[0].map(s => (show(s), buttons.map(b => b.getAttribute('aria-label'))))"
    )
    for state, labels in zip(STATES, page.run(script, STATES), strict=True):
        answer = qttt.move(table, state)
        for cell, value in answer.values.items():
            assert f"{answer.outcomes[cell]}, {value:.2f}" in labels[cell - 1]
            assert ("choice" in labels[cell - 1]) == (cell == answer.move)
            assert ("a tie" in labels[cell - 1]) == (cell in answer.best and cell != answer.move)
            if not GAME.over(after := play(state, cell)):
                losing = [GAME.outcome(after, reply)[0] < 0 for reply in legal(after)]
                whose = f"{turn(after).upper()}'s {len(losing)}"
                assert f"{sum(losing)} of {whose} replies lose" in labels[cell - 1]


@pytest.mark.parametrize(
    "state, words",
    [
        ("xx-oo----", "X to move. The table plays cell 3: win in 1."),
        ("xxxoo----", "X has won"),
        ("xoxxoooxx", "a draw"),
        ("xx-------", "Impossible"),
        ("xxxooo---", "Impossible"),
    ],
)
def test_any_position_can_be_set_up(page, state, words):
    page.set_up(state)
    assert page.state() == state and words in page.status()


def test_it_works_by_keyboard_alone(page):
    page.press(Keys.TAB, Keys.TAB, Keys.ARROW_RIGHT, Keys.ARROW_DOWN, Keys.ENTER)
    assert page.state()[4] == "x" and "o" in page.state()
    page.find("[value=setup]").send_keys(Keys.SPACE)
    page.cells[4].send_keys(Keys.DELETE, Keys.ARROW_DOWN, "x")
    assert page.state()[4] == "-" and page.state()[7] == "x"


def test_values_can_be_hidden(page):
    assert "draw" in page.cells[0].text
    page.find("#hints").click()
    assert page.cells[0].text == "1" and "plays" not in page.status()


@pytest.mark.parametrize("screen", [320, 360])
def test_it_fits_a_phone_and_stays_readable(browser, table_3x4, tmp_path, screen):
    (source,) = qttt.export(table_3x4, "csv", tmp_path / f"{'long' * 40}.csv")
    page = Page(browser, source, tmp_path, board="3x4")
    with page.on_a_phone(screen):
        width = page.run("return document.documentElement.scrollWidth")
        boxes = [cell.rect for cell in page.cells]
        number, words = page.find(".number"), page.find(".outcome")
        size, clear = number.value_of_css_property("font-size"), words.rect["y"] - number.rect["y"]
        assert page.find(".replies").rect["width"] <= boxes[0]["width"]
    assert width <= screen and len(boxes) == 12 and float(size[:-2]) >= 12 and clear >= 12
    assert all(box["width"] >= 44 and box["x"] + box["width"] <= screen for box in boxes)


def test_it_plays_what_the_data_says_and_has_no_solver(browser, tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", "-,5,0,0,0,0,0,0,0")
    rewrite_row(tables / "q-table-o.csv", "-x-------", None)
    page = Page(browser, qttt.load(tables), tables)
    page.click(1)
    assert page.state() == "xo-------"
    page.set_up("-x-------")
    assert "no row here. The solver plays cell 1, 3, 5 or 8: draw." in page.status()
    assert "loss in" in page.cells[3].text and not page.find(".value").text


def test_a_file_name_stays_text_and_nothing_is_fetched(browser, table, tmp_path):
    name = '<title><b id="mine">&amp; $data.csv'
    page = Page(browser, qttt.export(table, "csv", tmp_path / name)[0], tmp_path)
    assert page.find("#source").text == name and browser.title == f"qttt: {name}"
    assert not browser.find_elements("css selector", "#mine")
    assert not re.search(r"https?:|src=|href=|url\(", page.path.read_text())


def test_a_poor_table_is_called_poor_and_its_better_moves_are_named(browser, poor, tmp_path):
    page = Page(browser, poor, tmp_path)
    about = page.find("#about").text
    assert f"Not perfect: {qttt.verify(poor).wrong:,} of" in about and "300 episodes" in about
    assert "good" not in page.find("#legend").text
    page.find("[value=setup]").click()
    script = "return arguments[0].map(s => (show(s), byId('status').textContent))"
    said = page.run(script, STATES)
    for state, move, text in zip(STATES, qttt.moves(poor, STATES), said, strict=True):
        results = {cell: GAME.outcome(state, cell)[0] for cell in legal(state)}
        named = re.findall(r"\d", text.partition("Better is")[2].partition(":")[0])
        assert f"The table plays cell {move}:" in text and "Best" not in text
        assert bool(named) == (results[move] < max(results.values()))
        assert all(results[int(cell)] == max(results.values()) for cell in named)
        wins = {c: GAME.outcome(state, c)[1] for c in results if results[c] == 1}
        quicker = re.findall(r"\d", text.partition("Quicker is")[2].partition(":")[0])
        quickest = [str(cell) for cell in wins if wins[cell] == min(wins.values())]
        assert quicker == (quickest if move in wins and str(move) not in quickest else [])
    assert any("Quicker" in text for text in said)


@pytest.mark.parametrize("side", "xo")
def test_whole_games_that_o_opens_follow_the_table(page, table, side):
    page.find("#opener").click()
    page.find(f"[value={side}]").click()
    page.find("#restart").click()
    state = "-" * 9  # with the marks swapped, as the table sees it
    while not GAME.over(state):
        is_mine = turn(state).translate(SWAP) == side
        state = play(state, legal(state)[0] if is_mine else qttt.move(table, state).move)
    assert page.play_on()[-1] == state.translate(SWAP) and "you have won" not in page.status()


@pytest.mark.parametrize("has, mode, seat", [("x", "o", "first"), ("o", "x", "second")])
def test_one_side_alone_opens_in_the_mode_that_works(browser, tables, has, mode, seat):
    page = Page(browser, tables / f"q-table-{has}.csv", tables)
    assert page.find("#modes :checked").get_attribute("value") == mode
    assert f"only for the side that moves {seat}" in page.find("#about").text
    assert page.play_on() and "the table has won" in page.status()
    page.find(f"[value={has}]").click()
    page.find("#restart").click()
    assert page.play_on()


def test_a_missing_row_stops_no_game(browser, tables):
    rewrite_row(tables / "q-table-x.csv", "-" * 9, None)
    rewrite_row(tables / "q-table-o.csv", "x--------", None)
    page = Page(browser, tables, tables)
    assert "2 more are missing" in page.find("#about").text
    page.click(1)
    assert "had no row" in page.status() and page.play_on()


def test_after_back_the_controls_show_the_game_being_played(page, tmp_path):
    (tmp_path / "other.html").write_text("<title>other</title>")
    page.find("[value=o]").click()
    page.browser.get((tmp_path / "other.html").as_uri())
    page.browser.back()
    side = page.find("#modes :checked").get_attribute("value")
    assert f"Your move, as {side.upper()}" in page.status()


def test_arrowing_through_the_modes_keeps_the_position_and_its_undo(page):
    page.click(1)
    page.find("[value=x]").send_keys(Keys.ARROW_RIGHT)
    assert page.state() == "x---o----" and "The table's turn" in page.status()
    page.press(Keys.ARROW_RIGHT, Keys.ARROW_LEFT)
    assert page.state() == "x---o----"
    page.find("#go").click()
    assert page.state().count("x") == 2
    for state in ("x---o----", "-" * 9):
        page.find("#undo").click()
        assert page.state() == state


def test_leaving_set_up_keeps_an_impossible_position_and_says_so(page):
    page.set_up("xx-------")
    page.find("[value=x]").click()
    page.click(9)
    assert page.state() == "xx-------" and "Go back to Set up" in page.status()


def test_the_levels_play_at_random_as_often_as_they_say(page):
    script = """
        byId("level").value = arguments[0];
        let draws = 0, random = 0;
        Math.random = () => (draws++ * 0.618034) % 1;
        for (let game = 0; game < 400; game++) {
            draws = 2 * game;
            show("x--------");
            random += news.includes("at random");
        }
        return random / 400;"""
    shares = [page.run(script, level) for level in ("easy", "medium", "best")]
    assert shares == pytest.approx([0.7, 0.25, 0], abs=0.02)


def test_the_result_belongs_to_the_game_that_was_played(page):
    page.click(1, 2, 4)
    page.find("[value=o]").click()
    assert "the table has won" in page.status()
    page.set_up("xxxoo----")
    page.find("[value=x]").click()
    assert "X has won" in page.status()


def test_a_change_of_opener_keeps_the_position_or_says_why_not(page):
    page.set_up("x---o----")
    page.find("[value=x]").click()
    page.find("#opener").click()
    assert page.state() == "x---o----" and "The table's turn, as O" in page.status()
    page.find("#go").click()
    reached = page.state()
    page.find("#opener").click()
    assert page.state() == "-" * 9 and "cannot arise when X moves first" in page.status()
    page.find("#undo").click()
    assert page.state() == reached and page.find("#opener").is_selected()


@pytest.mark.parametrize("state", ["o-o-x----", "xxxoo-o--"])
def test_a_game_that_o_opened_is_offered_as_that(page, state):
    page.set_up(state)
    assert page.status() == "This is a game that O opened."
    page.find("#accept").click()
    assert page.state() == state and page.find("#opener").is_selected()
    assert "opened" not in page.status() and not page.find("#accept").is_displayed()


def test_choosing_o_and_then_to_move_first_just_starts_that_game(page):
    page.find("[value=o]").click()
    page.find("#opener").click()
    assert page.state() == "-" * 9 and page.status().startswith("Your move, as O.")


def test_the_tables_own_blunder_is_pointed_out(browser, tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", "-,5,0,0,0,0,0,0,0")
    page = Page(browser, tables, tables)
    page.click(1)
    assert page.status().startswith("The table played cell 2, a mistake that gives up a draw.")
    page.click(4)
    assert "mistake" not in page.status() and "send the file too" in page.find("#local").text


@pytest.mark.parametrize("screen", [320, 375, 1_000])
def test_on_3x4_no_text_is_under_12_pixels_or_leaves_its_cell(browser, table_3x4, tmp_path, screen):
    page = Page(browser, table_3x4, tmp_path)
    script = """return [...document.querySelectorAll(".cell span")].map((span) => {
        const [own, cell] = [span, span.parentNode].map((each) => each.getBoundingClientRect());
        const isInside = own.left >= cell.left && own.right <= cell.right
            && own.top >= cell.top && own.bottom <= cell.bottom;
        return isInside && parseFloat(getComputedStyle(span).fontSize) >= 12;
    })"""
    with page.on_a_phone(screen):
        assert set(page.run(script)) == {True}


@pytest.mark.parametrize("first, side", [("#opener", "o"), ("[value=o]", "x")])
def test_taking_the_side_that_the_table_has_just_opened_for_starts_that_game(page, first, side):
    page.find(first).click()
    assert page.state().count(side) == 1
    page.find(f"[value={side}]").click()
    assert page.state() == "-" * 9 and page.status().startswith(f"Your move, as {side.upper()}.")
