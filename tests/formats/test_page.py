"""The page, in headless Chromium."""

import os
import re

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

import qttt
from qttt.formats.exports import write_export
from tests.helpers import program, rewrite_row
from tests.reference import STATES

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for argument in ["--headless", *QUIET.split(), *["--no-sandbox"] * as_root]:
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


class Page:
    def __init__(self, browser, table, folder, title="tables"):
        self.browser, self.path = browser, folder / "page.html"
        write_export("html", table, self.path, title)
        browser.get(self.path.as_uri())
        self.cells = browser.find_elements("css selector", ".cell")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def click(self, *cells):
        for cell in cells:
            self.cells[cell - 1].click()

    def status(self):
        return self.find("#status").text

    def state(self):
        labels = (cell.get_attribute("aria-label") for cell in self.cells)
        return "".join({"X": "x", "O": "o"}.get(label[-1], "-") for label in labels)

    def set_up(self, state):
        self.find("[value=setup]").click()
        self.find("#restart").click()
        self.click(*(n for n, mark in enumerate(state, 1) for _ in range("-xo".index(mark))))


@pytest.fixture
def page(browser, table, tmp_path):
    yield Page(browser, table, tmp_path)
    assert not browser.get_log("browser")


def test_a_careless_player_loses_and_can_undo(page):
    page.click(1, 5, 2, 4)  # 5 is taken by then
    assert page.state() == "xxoxo-o--" and "the table has won" in page.status()
    page.click(9)
    page.find("#undo").click()
    assert page.state() == "xxo-o----" and "Best is cell 7" in page.status()


def test_as_o_the_table_opens(page):
    page.find("[value=o]").click()
    assert page.state() == "x--------" and "as O" in page.status()


def test_every_position_shows_the_tables_answer_in_words(page, table):
    page.find("[value=setup]").click()
    script = (
        "return arguments[0].map(s => (show(s), buttons.map(b => b.getAttribute('aria-label'))))"
    )
    for state, labels in zip(STATES, page.browser.execute_script(script, STATES), strict=True):
        answer = qttt.move(table, state)
        for cell, value in answer.values.items():
            assert f"{answer.outcomes[cell]}, {value:.2f}" in labels[cell - 1]
            assert ("choice" in labels[cell - 1]) == (cell == answer.move)


@pytest.mark.parametrize(
    "state, words",
    [
        ("xx-oo----", "X to move. Best is cell 3: win in 1."),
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
    def press(*keys):
        ActionChains(page.browser).send_keys(*keys).perform()

    press(Keys.TAB, Keys.TAB, Keys.ARROW_RIGHT, Keys.ARROW_DOWN, Keys.ENTER)
    assert page.state()[4] == "x" and "o" in page.state()
    page.find("[value=setup]").send_keys(Keys.SPACE)
    page.cells[4].send_keys(Keys.DELETE, Keys.ARROW_DOWN, "x")
    assert page.state()[4] == "-" and page.state()[7] == "x"


def test_values_can_be_hidden(page):
    assert "draw" in page.cells[0].text
    page.find("#hints").click()
    assert page.cells[0].text == "1" and "Best" not in page.status()


def test_it_fits_a_phone(browser, table_3x4, tmp_path):
    phone = {"width": 320, "height": 640, "deviceScaleFactor": 2, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page = Page(browser, table_3x4, tmp_path, title="long" * 40)
    width = browser.execute_script("return document.documentElement.scrollWidth")
    boxes = [cell.rect for cell in page.cells]
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width <= 320 and len(boxes) == 12
    assert all(box["width"] >= 44 and box["x"] + box["width"] <= 320 for box in boxes)


def test_it_plays_what_the_data_says_and_has_no_solver(browser, tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", "-,5,0,0,0,0,0,0,0")
    rewrite_row(tables / "q-table-o.csv", "-x-------", None)
    page = Page(browser, qttt.load(tables), tables)
    page.click(1)
    assert page.state() == "xo-------"
    page.set_up("-x-------")
    assert "no row" in page.status()


def test_a_file_name_stays_text_and_nothing_is_fetched(browser, table, tmp_path):
    name = '</title><b id="mine">&amp; @@data@@.csv'
    page = Page(browser, table, tmp_path, title=name)
    assert page.find("#source").text == name and browser.title == f"qttt: {name}"
    assert not browser.find_elements("css selector", "#mine")
    assert not re.search(r"https?:|src=|href=|url\(", page.path.read_text())
