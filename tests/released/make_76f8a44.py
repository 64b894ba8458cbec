"""How the files in `76f8a44/` were made. Run it in an empty folder, with that commit on the path.

That release kept format version 1 and added keys to it, so this holds only what it added.
"""

import hashlib
import inspect
import json
import lzma
import signal
from contextlib import chdir, redirect_stdout, suppress
from dataclasses import fields, is_dataclass
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import qttt
from qttt.cli.app import qttt as group
from qttt.cli.app import run
from qttt.progress import listening
from tests.released.make import SMALL, answers_of, command, parameters

BIG = "--board 4x4 --win 2 --method exact"  # the smallest 4x4 table
GROWING = {"board": "8x8", "win": 4, "games": 400}  # it starts on 6x6
JSON_COMMANDS = {
    "verify": "verify --json",
    "verify --each": "verify --each . --json",
    "move": "move x-------- --json",
    "match": "match . random --json",
}


class CtrlC:
    """Interrupts a run after its first round."""

    def show(self, stage, share):
        signal.raise_signal(signal.SIGINT)


def printed(line):
    with redirect_stdout(text := StringIO()):
        run(line.split())
    return text.getvalue()


def key_paths(thing, path=""):
    """Every key in a JSON value, as in `x.even_ties.win`. Cell numbers are no keys."""
    if isinstance(thing, list):
        return {found for item in thing for found in key_paths(item, path)}
    if not isinstance(thing, dict):
        return set()
    named = {f"{path}{key}": value for key, value in thing.items() if not key.isdigit()}
    return set(named).union(*(key_paths(value, f"{key}.") for key, value in named.items()))


def outputs():
    """The keys and columns that programs read, for a poor table in the current folder."""
    command("generate --episodes 300")
    found = {
        name: sorted(key_paths(json.loads(printed(line)))) for name, line in JSON_COMMANDS.items()
    }
    found["info"] = sorted(json.loads(Path("q-table-info.json").read_text()))
    found["each.csv"] = printed("verify --each . --csv").split("\n")[0].split(",")
    printed("verify --faults faults.csv")
    found["faults.csv"] = Path("faults.csv").read_text().split("\n")[0].split(",")
    return found


def surface():
    public = {name: getattr(qttt, name) for name in qttt.__all__}
    return {
        "names": qttt.__all__,
        "calls": {name: parameters(f) for name, f in public.items() if inspect.isfunction(f)},
        "fields": {
            name: [field.name for field in fields(kind)]
            for name, kind in public.items()
            if is_dataclass(kind)
        },
        "flags": {
            name: {
                flag: list(getattr(param.type, "choices", []))
                for param in each.params
                for flag in param.opts
                if flag[0] == "-"
            }
            for name, each in group.all_commands().items()
        },
    }


def digests(folder):
    tables = sorted(Path(folder).glob("*.csv"))
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in tables}


def main():
    kept = Path.cwd()
    with TemporaryDirectory() as scratch, chdir(scratch):
        offered = surface() | {"outputs": outputs()}
        command(f"generate {SMALL} --out 2x4")
        command("export sqlite --from 2x4 --out export.db")
        command(f"generate {BIG} --out 4x4")
        (kept / "q-table-info.json").write_bytes(Path("4x4/q-table-info.json").read_bytes())
        with listening(CtrlC()), suppress(KeyboardInterrupt):
            qttt.train("growing.pt", **GROWING)
        answers = {"4x4": digests("4x4")}
        for name in ("export.db", "growing.pt"):
            answers[name] = answers_of(name)
            (kept / f"{name}.xz").write_bytes(lzma.compress(Path(name).read_bytes()))
    for name, content in (("answers.json", answers), ("surface.json", offered)):
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        Path(name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
