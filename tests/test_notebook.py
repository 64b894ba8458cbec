"""Results show as their command's screen does."""

import re

import pytest

import qttt
from tests.helpers import ROOT, slow


def test_every_result_prints_and_shows_as_its_commands_screen(cli, tables):
    cli("generate", "--method", "stepwise", "--episodes", "50", "--trace", "t.csv", "--out", "new")
    results = {
        "verify": (qttt.verify("."), qttt.Report),
        "explain x________": (qttt.explain(".", "x________"), qttt.Explanation),
        "match new random": (qttt.match("new", "random"), qttt.Match),
        "replay t.csv": (qttt.replay("t.csv"), qttt.Replay),
        "diff . new": (qttt.diff(".", "new"), qttt.Diff),
    }
    for command, (result, public_class) in results.items():
        screen = cli(*command.split()).out.removesuffix("\n")
        assert type(result) is public_class and str(result) == screen
        assert result._repr_mimebundle_() == {"text/plain": screen}


@slow
def test_the_manuals_notebook_runs_in_a_fresh_kernel(tmp_path):
    nbclient = pytest.importorskip("nbclient")
    from nbformat import v4

    section = (ROOT / "docs/library.md").read_text().split("## In a notebook")[1].split("\n## ")[0]
    cells = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    fresh = "import qttt; qttt.plot(qttt.generate())"
    notebook = v4.new_notebook(cells=[v4.new_code_cell(code) for code in [fresh, *cells]])
    nbclient.execute(notebook, cwd=str(tmp_path))
    sheet, curve, report, position, diff = (cell.outputs[-1].data for cell in notebook.cells)
    assert all("image/png" in picture for picture in (sheet, curve, position))
    assert report["text/plain"] == str(qttt.verify(qttt.generate(5_000)))
    assert diff["text/plain"].startswith("Play got better.")
