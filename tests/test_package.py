import ast
import doctest
import re
import sys

import pytest

import qttt
from qttt.cli.app import qttt as group
from tests.helpers import COMMAND, DATA, ROOT, output_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def imports_of(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    names = {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
    froms = (node for node in nodes if isinstance(node, ast.ImportFrom))
    return names | {f"{node.module}.{a.name}" for node in froms for a in node.names}


def reached_from(path, seen):
    """Every name that a module imports, directly or through other modules of qttt."""
    for name in imports_of(path) - seen:
        seen.add(name)
        for parts in (name.split("."), name.split(".")[:-1]):
            if parts and (module := ROOT.joinpath(*parts).with_suffix(".py")).exists():
                reached_from(module, seen)
    return seen


@pytest.mark.parametrize(
    "pattern, forbidden",
    [
        ("learn/*.py", ("qttt.judge", "qttt.formats", "qttt.cli")),
        ("neural/*.py", ("qttt.judge", "qttt.cli")),
        ("game/*.py", ("qttt.table", "qttt.learn", "qttt.judge", "qttt.formats", "qttt.cli")),
    ],
)
def test_no_learner_can_reach_the_solver_and_imports_point_one_way(pattern, forbidden):
    reached = set()
    for path in (ROOT / "qttt").glob(pattern):
        reached_from(path, reached)
    assert "qttt.game.board.Board" in reached
    assert not [name for name in reached if name.startswith(forbidden)]


def test_only_the_neural_package_imports_torch():
    sources = (ROOT / "qttt").rglob("*.py")
    users = {p.parent.name for p in sources if any(n.startswith("torch") for n in imports_of(p))}
    assert users == {"neural"}


@pytest.mark.parametrize("args", [["--help"], ["move", "--x------"], ["verify"]])
def test_quick_commands_leave_the_slow_imports_alone(args):
    code = f"import sys; from qttt.cli.app import run; assert not run({args}); print(*sys.modules)"
    loaded = set(output_of([sys.executable, "-c", code], DATA).split())
    assert "numpy" in loaded and not loaded & {"pandas", "torch", "matplotlib", "xlsxwriter"}


def test_python_m_gives_the_version():
    assert output_of([*COMMAND, "--version"], ROOT) == f"qttt {qttt.__version__}\n"


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "library.md").read_text()
    for name in qttt.__all__:
        assert getattr(qttt, name).__doc__ and f"`{name}" in page


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [qttt.__doc__, *(page.read_text().replace("```", "\n") for page in PAGES)]
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    for text in texts:
        runner.run(doctest.DocTestParser().get_doctest(text, {}, "docs", None, 0))
    assert runner.tries > 8 and not runner.failures


@pytest.mark.parametrize("name", group.commands)
def test_every_command_and_option_is_documented(cli, name):
    assert f"qttt {name}" in cli(name, "--help").out.split("Example:")[1]
    docs = "".join(page.read_text() for page in PAGES)
    flags = [flag for param in group.commands[name].params for flag in param.opts if flag[0] == "-"]
    assert not [word for word in [f"qttt {name}", *flags] if word not in docs]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
