"""How the files in `v1/` were made. Run it in an empty folder, with commit d6e2d5f on the path.

They stand for files that users hold, so they are never made again. A new format version gets a
new folder.
"""

import inspect
import json
import lzma
from dataclasses import fields
from pathlib import Path

import qttt
from qttt.cli.app import qttt as group
from qttt.cli.app import run

SMALL = "--board 2x4 --win 3"
NETWORKS = {
    "q-dense": f"--net q {SMALL} --games 600",
    "q-lines": "--net q --board 5x5 --win 4 --games 40",
    "mlp": f"--net mlp {SMALL} --games 1000",
    "conv": f"--net conv {SMALL} --games 20",
}
STATES = ["--------", "x-------", "-xx--o--", "xo--ox--", "-o-x-xo-"]
PLAY_KEYS = ("format_version", "qttt_version", "board", "win", "recipe", "weights")


def command(line):
    assert run(line.split()) == 0


def answers_of(source):
    player = qttt.open_source(source)
    answers = (qttt.move(player, state.ljust(player.board.cells, "-")) for state in STATES)
    keys = ("move", "best", "values", "outcome", "moves_left")
    return {answer.state: {key: getattr(answer, key) for key in keys} for answer in answers}


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in found]


def main():
    import torch

    answers = {}
    for dialect in ("plain", "spaced", "numeric", "excel", "excel-semicolon"):
        command(f"generate --board 2x3 --win 3 --dialect {dialect} --out {dialect}")
    command(f"generate {SMALL} --out 2x4")
    command("export xlsx --from 2x4 --out workbook.xlsx")
    answers["workbook.xlsx"] = answers_of("workbook.xlsx")
    for name, options in NETWORKS.items():
        path = Path(f"{name}.pt")
        command(f"train {options} --out {path}")
        if name != "q-lines":  # that one stays whole, to be resumed
            saved = torch.load(path)
            if name == "conv":  # a million weights pack small only if they have few values
                for weights in saved["weights"].values():
                    weights.copy_(weights.sign() * weights.abs().mean())
            torch.save({key: saved[key] for key in PLAY_KEYS}, path)
        answers[path.name] = answers_of(path)
        Path(f"{path}.xz").write_bytes(lzma.compress(path.read_bytes()))
        path.unlink()
    for path in Path("2x4").iterdir():
        path.unlink()
    Path("2x4").rmdir()
    public = {name: getattr(qttt, name) for name in qttt.__all__}
    surface = {
        "names": qttt.__all__,
        "calls": {name: parameters(f) for name, f in public.items() if inspect.isfunction(f)},
        "fields": {name: [f.name for f in fields(public[name])] for name in ("Answer", "Report")},
        "flags": {
            name: {
                flag: list(getattr(param.type, "choices", []))
                for param in each.params
                for flag in param.opts
                if flag[0] == "-"
            }
            for name, each in group.commands.items()
        },
    }
    for name, content in (("answers.json", answers), ("surface.json", surface)):
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        Path(name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
