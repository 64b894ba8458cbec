import ast
import configparser
import doctest
import importlib
import pickle
import pkgutil
import re
import sys
from graphlib import TopologicalSorter

import pytest
from packaging.requirements import Requirement

import qttt
from qttt.cli.app import qttt as group
from tests.helpers import COMMAND, DATA, ROOT, output_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


# The rooms of each floor, from the ground up. Every other module is on the ground floor.
FLOORS = [
    [],
    ["game"],
    ["table"],
    ["five"],
    ["learn", "judge", "files"],
    ["agents", "neural"],
    ["methods"],
    ["origin"],
    ["exports", "plots", "curves", "sources", "verdict"],
    ["comparison"],
    ["api"],
    ["cli", "__init__", "__main__"],
]
FLOOR_OF = {room: floor for floor, rooms in enumerate(FLOORS) for room in rooms}


def imports_of(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    names = {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
    froms = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    assert not any(node.level for node in froms), f"{path} has a relative import"
    return names | {f"{node.module}.{a.name}" for node in froms for a in node.names}


def test_imports_point_down_so_no_learner_can_reach_the_solver():
    arrows = set()
    for path in (ROOT / "qttt").rglob("*.py"):
        if path.name == "host.py":  # it loads someone's file, in a process that has no qttt
            assert not any(name.startswith("qttt") for name in imports_of(path))
            continue
        if path != ROOT / "qttt" / "__init__.py":  # which loads the public names on first use
            assert not re.search(r"import_module|__import__|sys\.modules", path.read_text()), path
        room = path.relative_to(ROOT / "qttt").parts[0].removesuffix(".py")
        assert room in FLOOR_OF or path.parent.name == "qttt", f"{room} has no floor"
        for package, *rest in (name.split(".") for name in imports_of(path)):
            if package == "qttt":
                arrows.add((room, rest[0] if rest and rest[0] not in qttt.__all__ else "__init__"))
    assert {("api", "judge"), ("learn", "game")} <= arrows
    for room, target in arrows:
        here, there = FLOOR_OF.get(room, 0), FLOOR_OF.get(target, 0)
        assert there < here or room == target or here == there in (0, len(FLOORS) - 1), (
            room,
            target,
        )


def test_no_learner_imports_the_judge():
    for path in [*(ROOT / "qttt" / "learn").glob("*.py"), *(ROOT / "qttt" / "neural").glob("*.py")]:
        assert not [name for name in imports_of(path) if name.startswith("qttt.judge")], path


def test_only_the_neural_package_imports_torch():
    sources = (ROOT / "qttt").rglob("*.py")
    users = {p.parent.name for p in sources if any(n.startswith("torch") for n in imports_of(p))}
    assert users == {"neural"}


def test_no_modules_import_each_other_even_for_type_hints():
    paths = {
        ".".join(p.relative_to(ROOT).with_suffix("").parts): p
        for p in (ROOT / "qttt").rglob("*.py")
    }
    graph = {
        module: {each for name in imports_of(path) for each in (name, name.rpartition(".")[0])}
        & paths.keys()
        for module, path in paths.items()
    }
    assert "qttt.judge.screen" in graph["qttt.judge.report"]
    TopologicalSorter(graph).prepare()  # which raises at a circle


def loaded_by(code):
    modules = output_of([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], DATA)
    return {".".join(name.split(".")[:depth]) for name in modules.split() for depth in (1, 2)}


WINGS = {"qttt.agents", "qttt.five", "qttt.neural"}


@pytest.mark.parametrize("args", [["--help"], ["move", "--x------"], ["verify"]])
def test_quick_commands_leave_the_wings_and_the_slow_imports_alone(args):
    loaded = loaded_by(f"from qttt.cli.app import run; assert not run({args})")
    assert "numpy" in loaded and not loaded & {
        "pandas",
        "torch",
        "matplotlib",
        "xlsxwriter",
        *WINGS,
    }


def test_the_main_job_loads_neither_wing(tmp_path):
    generate = (
        f"from qttt.cli.app import run; assert not run(['generate', '--out', {str(tmp_path)!r}])"
    )
    verify = "import qttt; report = qttt.verify(qttt.generate()); print(report, report.x.worth)"
    assert not loaded_by(f"{generate}; {verify}") & WINGS


def test_a_report_pickles_without_its_table(table):
    report = qttt.verify(table)
    data = pickle.dumps(report)
    assert pickle.loads(data) == report and len(data) < 5_000


def test_the_examples_in_the_agents_modules_run():
    modules = pkgutil.walk_packages([str(ROOT / "qttt" / "agents")], "qttt.agents.")
    results = [doctest.testmod(importlib.import_module(module.name)) for module in modules]
    assert sum(each.attempted for each in results) > 25 and not any(each.failed for each in results)


def test_python_m_gives_the_version():
    assert output_of([*COMMAND, "--version"], ROOT) == f"qttt {qttt.__version__}\n"


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "library.md").read_text()
    for name in qttt.__all__:
        assert getattr(qttt, name).__doc__ and f"`{name}" in page


def test_the_examples_in_the_docs_run(tables, monkeypatch):
    monkeypatch.chdir(tables)
    texts = [qttt.__doc__, *(page.read_text().replace("```", "\n") for page in PAGES)]
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    for text in texts:
        runner.run(doctest.DocTestParser().get_doctest(text, {}, "docs", None, 0))
    assert runner.tries > 8 and not runner.failures


@pytest.mark.parametrize("name", group.all_commands())
def test_every_command_and_option_is_documented(cli, name):
    assert f"qttt {name}" in cli(name, "--help").out.split("Example:")[1]
    docs = "".join(page.read_text() for page in PAGES)
    flags = [
        flag for param in group.all_commands()[name].params for flag in param.opts if flag[0] == "-"
    ]
    assert not [word for word in [f"qttt {name}", *flags] if word not in docs]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    "platform, machine, python, left_out",
    [
        ("linux", "x86_64", "3.12", set()),
        ("darwin", "arm64", "3.12", set()),
        ("win32", "AMD64", "3.11", set()),
        ("darwin", "x86_64", "3.12", {"torch", "onnx", "onnxscript"}),
        ("win32", "ARM64", "3.12", {"torch", "onnx", "onnxscript"}),
        ("win32", "ARM64", "3.11", {"torch", "onnx", "onnxscript", "numba"}),
    ],
)
def test_the_extra_all_has_what_exists_for_each_system(platform, machine, python, left_out):
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    system = {"sys_platform": platform, "platform_machine": machine, "python_version": python}

    def names_in(*extras):
        lines = "\n".join(config["options.extras_require"][extra] for extra in extras).splitlines()
        needs = map(Requirement, filter(None, lines))
        return {need.name for need in needs if not need.marker or need.marker.evaluate(system)}

    assert names_in("all") == names_in("xlsx", "plot", "jit", "onnx") - left_out


def test_no_message_points_to_the_manual_which_an_installed_qttt_lacks():
    assert not [path for path in (ROOT / "qttt").rglob("*.py") if "docs/" in path.read_text()]
