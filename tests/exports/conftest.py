import os

import pytest
from selenium import webdriver

from tests.exports.page import Page
from tests.helpers import program

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for argument in ["--headless", *QUIET.split(), *["--no-sandbox"] * as_root]:
        options.add_argument(argument)
    # Tests change the address faster than a browser otherwise allows.
    options.add_argument("--disable-ipc-flooding-protection")
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    for limit in ("locationChangeRateLimit", "navigationRateLimit"):  # its old and its new name
        options.set_preference(f"dom.navigation.{limit}.count", 0)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@pytest.fixture(scope="session")
def browser(request):
    with {"chromium": chromium, "firefox": firefox}[request.config.getoption("--browser")]() as it:
        yield it


@pytest.fixture
def page(browser, table, tmp_path):
    yield (page := Page(browser, table, tmp_path))
    assert not page.run("return window.errors")
