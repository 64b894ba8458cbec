import gc
import io
import os
import shutil
import signal
import sys
from dataclasses import dataclass
from functools import partial

import pytest
from hypothesis import HealthCheck, settings

import qttt
from qttt.cli.app import run
from tests.helpers import DATA
from tests.office import convert

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests marked slow")
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--browser", choices=["chromium", "firefox"], default="chromium")


def pytest_configure(config):
    config.addinivalue_line("markers", "only_on(name): for systems with this os.name")
    config.addinivalue_line("markers", "browser: set on every test that opens a page")
    config.addinivalue_line("markers", "slow: left out of `make test`, as slow or heavy")
    if config.getoption("--quick"):
        config.option.markexpr = "not slow"
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # each core has a test of its own
    # A shell starts background jobs with Ctrl-C ignored, which the tested commands would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def needs_an_extra_to_import(path):
    names = ("test_network_page.py", "test_pattern_page.py", "test_patterns.py")
    return path.parent.name == "neural" or path.name in names


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("--quick") and needs_an_extra_to_import(collection_path)) or None


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")
    if {"browser", "libreoffice"} & set(item.fixturenames) or needs_an_extra_to_import(item.path):
        item.add_marker("slow")


def pytest_collection_modifyitems(items):
    """Another system's tests are left out, so that a skip always means a missing tool."""
    items[:] = [
        item for item in items if all(os.name in only.args for only in item.iter_markers("only_on"))
    ]


def pytest_collection_finish():
    """The tests keep millions of objects, which the collector would walk again and again."""
    gc.freeze()
    gc.set_threshold(200_000)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.get("skipped") and session.config.getoption("--no-skips"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@dataclass
class Result:
    status: int
    out: str
    err: str

    def refused(self, *words, status=2):
        """Whether the command failed with one line on stderr that has all these words."""
        assert (self.status, self.out) == (status, ""), self
        assert self.err.startswith("Error: ") and self.err.count("\n") == 1, self.err
        return all(word in self.err for word in words) or pytest.fail(self.err)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("qttt.cli.display.QUIET_START", 1e9)  # however slow the machine

    def invoke(*args, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return Result(run([str(arg) for arg in args]), *capsys.readouterr())

    return invoke


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    """A file that a test holds is never let go, so there is no use in waiting a second for it."""
    if os.name == "posix":
        monkeypatch.setattr("qttt.files.safe.QUIET_WAIT", 0.05)


@pytest.fixture
def tables(tmp_path):
    """The test's folder, with the default tables in it."""
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.fixture(scope="session")
def table():
    return qttt.generate()


@pytest.fixture(scope="session")
def poor():
    return qttt.generate(300)


@pytest.fixture(scope="session")
def table_3x4():
    return qttt.generate(board="3x4")


@pytest.fixture(scope="session")
def libreoffice(tmp_path_factory):
    """Converts files. Setting a profile up takes seconds, so each locale has one for all tests."""
    return partial(convert, tmp_path_factory.mktemp("libreoffice"))
