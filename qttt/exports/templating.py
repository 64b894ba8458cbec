"""Filling in the files of `templates/`."""

import json
from collections.abc import Mapping
from html import escape
from pathlib import Path
from string import Template

from qttt.game.board import Board


def read_template(name: str) -> str:
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")


def fill(name: str, **parts: object) -> str:
    return Template(read_template(name)).substitute(parts)


def html_page(
    name: str, scripts: list[str], board: Board, data: Mapping[str, object], words: dict[str, str]
) -> bytes:
    """`name`.html, .css and .js as one file, with `scripts` and what both pages share.

    `words` fill the HTML, and stay text; `heading` names the tab.
    `data` is for the scripts, and holds no user's text.
    """
    escaped = {key: escape(text) for key, text in words.items()}
    rules = {"rows": board.rows, "cols": board.cols, "lines": board.lines.tolist()}
    return fill(
        "frame.html",
        title=escaped["heading"],
        main=fill(f"{name}.html", **escaped),
        style="\n".join(map(read_template, ("frame.css", f"{name}.css"))),
        script="\n".join(map(read_template, ("board.js", "address.js", *scripts, f"{name}.js"))),
        data=json.dumps({**rules, **data}, separators=(",", ":")),
    ).encode()
