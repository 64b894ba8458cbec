"""Filling in the files of `templates/`."""

import re
from pathlib import Path


def read_template(name: str) -> str:
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")


def fill(name: str, **parts: object) -> str:
    """The template with each `@@part@@` replaced, in one pass: no part is searched for others."""
    return re.sub(r"@@(\w+)@@", lambda found: str(parts[found[1]]), read_template(name))
