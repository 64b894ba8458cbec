"""Filling in the files of `templates/`."""

from pathlib import Path
from string import Template


def read_template(name: str) -> str:
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")


def fill(name: str, **parts: object) -> str:
    return Template(read_template(name)).substitute(parts)
