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
    name: str, script: str, board: Board, data: Mapping[str, object], words: dict[str, str]
) -> bytes:
    """`name`.html, .css and .js as one file, with `script` and what both pages share.

    `words` fill the HTML, and stay text. `data` is for the scripts, and holds no user's text.
    """
    escaped = {key: escape(text) for key, text in words.items()}
    rules = {"rows": board.rows, "cols": board.cols, "lines": board.lines.tolist()}
    return fill(
        "frame.html",
        title=escaped["title"],
        main=fill(f"{name}.html", **escaped),
        style="\n".join(map(read_template, ("frame.css", f"{name}.css"))),
        script="\n".join(map(read_template, ("board.js", "address.js", script, f"{name}.js"))),
        data=json.dumps({**rules, **data}, separators=(",", ":")),
    ).encode()
