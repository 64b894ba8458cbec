"""How the files in `6e74e9e/` were made. Run it in an empty folder, with that commit on the path.

That release kept format version 1 and added keys to its networks. `five.pt` is the one it shipped.
"""

import json
import lzma
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import qttt
from tests.released.make import SMALL, answers_of, command
from tests.released.make_76f8a44 import outputs, surface


def main():
    kept = Path.cwd()
    shutil.copy(Path(qttt.__file__).parent / "sources" / "five.pt", kept)
    answers = {"five.pt": answers_of("five.pt")}
    with TemporaryDirectory() as scratch, chdir(scratch):
        offered = surface() | {"outputs": outputs()}
        command(f"generate {SMALL} --out {kept / '2x4'}")
        command(f"export xlsx --from {kept / '2x4'} --out book.xlsx")
        command(f"export json --from {kept / '2x4'} --out export.json")
        command("train --board 5x5 --win 4 --games 40 --out drawn.pt")
        for name in ("book.xlsx", "export.json", "drawn.pt"):
            answers[name] = answers_of(name)
            (kept / f"{name}.xz").write_bytes(lzma.compress(Path(name).read_bytes()))
    for name, content in (("answers.json", answers), ("surface.json", offered)):
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        Path(name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
