"""What the page says of a table, and that it all stays in its place."""

import pytest

from tests.exports.page import Page, contrast
from tests.reference import STATES


def shown_values(browser, values, folder):
    Page(browser, lambda state: values, folder)
    return [each.text for each in browser.find_elements("css selector", ".value")]


def test_values_that_differ_do_not_look_alike(browser, tmp_path):
    close = [0.5, 0.501, 0.5000001, 1e-9, 0, -1e-9, 7, 7, 3]
    assert list(map(float, shown_values(browser, close, tmp_path))) == close
    assert "The same value: cell 8" in browser.find_element("css selector", "#status").text


def test_values_are_rounded_to_fit_their_cells(browser, tmp_path):
    noisy = [-0.9999999999998863, -1, 0.25, *[0] * 6]
    assert shown_values(browser, noisy, tmp_path)[:3] == ["-1.00", "-1.00", "0.25"]
    extreme = [-123456789012.5, -1.23456789e-7, 1e30, -0.000123456789, *[1] * 5]
    shown = shown_values(browser, extreme, tmp_path)
    assert max(map(len, shown)) <= 10
    assert list(map(float, shown)) == pytest.approx(extreme, rel=0.01)


@pytest.mark.parametrize("width", [320, 500, 1_000])
def test_the_board_and_the_buttons_stand_still_and_all_that_is_said_fits(
    browser, poor, tmp_path, width
):
    page = Page(browser, poor, tmp_path)
    script = """return arguments[0].map((state) => {
        show(state, false);
        const longest = "The table played cell 5, a mistake that gives up a draw.";
        show(state, false, tablesTurn() ? "" : longest);
        const top = (id) => byId(id).getBoundingClientRect().top;
        const { scrollHeight, clientHeight } = byId("situation");
        const hidden = scrollHeight - clientHeight;
        return [top("board"), top("undo"), byId("status").offsetHeight, hidden];
    })"""
    with page.on_a_phone(width):
        seen = page.run(script, [*STATES[:400], *STATES[::20], "xoxxoooxx"])
    boards, buttons, heights, hidden = map(set, zip(*seen, strict=True))
    assert len(boards) == len(buttons) == 1 < len(heights) and hidden == {0}


@pytest.mark.parametrize("link", ["#side=o", "#position=x-x-o----"])
def test_a_table_that_waits_has_its_button_beside_the_status_which_names_it(page, link):
    page.open(link)
    button, before = page.find("#go"), page.state()
    assert f'press "{button.text}"' in page.status()
    assert abs(button.rect["y"] - page.find("#status").rect["y"]) < 10
    button.click()
    assert page.state().count("-") == before.count("-") - 1


def test_how_someone_elses_file_is_written_stands_apart_from_the_game(browser, poor, tmp_path):
    rows = poor.to_frame().iterrows()
    theirs = {tuple("-xo".index(mark) for mark in state): row.to_numpy() for state, row in rows}
    page = Page(browser, theirs, tmp_path)
    reading = page.find("#reading").text
    assert "1 opens and 2 replies" in reading and "=" not in reading
    assert "opens" not in page.find("#about").text


def test_it_says_where_the_opener_wins(page, table_3x4, tmp_path):
    assert "force a win" not in page.find("#about").text
    about = Page(page.browser, table_3x4, tmp_path).find("#about b").text
    assert about.startswith("Perfect") and "the opener can force a win" in about


def test_a_laptop_shows_the_board_and_that_button_in_one_view(page):
    with page.on_a_phone(1_366, 650):
        page.run("mode = 'o'; draw()")
        assert 0 < page.run("return byId('go').getBoundingClientRect().bottom") <= 650


@pytest.mark.parametrize("fragment", ["#position=xxxoo----", "#position=xx-oo----"])
def test_in_the_dark_every_cell_can_be_read(page, fragment):
    with page.on_a_phone(500, fragment=fragment, scheme="dark"):
        (_, paper), *cells = page.lightness("body, .cell")
    assert paper < 0.05 and min(map(contrast, cells)) > 4.5
