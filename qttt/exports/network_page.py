"""`export html` of a line network: one self-contained page that runs it."""

from base64 import b64encode
from dataclasses import asdict
from pathlib import Path

import numpy as np

from qttt.exports.export import Export, Subject
from qttt.exports.templating import html_page
from qttt.game.levels import DECISIVE, LEVELS, NEARLY_EQUAL
from qttt.game.notation import square_name
from qttt.judge.choice import choose
from qttt.table.values import DECIMALS

NUMBER_WORDS = {3: "three", 4: "four", 5: "five", 6: "six", 7: "seven"}


def write(subject: Subject, draft: Path) -> None:
    network, board = subject.player, subject.player.board
    data = {
        "squares": [square_name(cell, board) for cell in range(board.cells)],
        "opening": int(choose(network, np.zeros((1, board.cells), dtype=np.int8))[0]),
        "decimals": DECIMALS,
        "levels": list(LEVELS),
        "easier": {name: asdict(level) for name, level in LEVELS.items() if level.moves},
        "nearlyEqual": NEARLY_EQUAL,
        "decisive": DECISIVE,
        "weights": {
            name: b64encode(weights.astype("<f4").tobytes()).decode()
            for name, weights in (network.line_weights() or {}).items()
        },
    }
    has_longer_lines = max(board.rows, board.cols) > board.win
    words = {
        "title": subject.title,
        "heading": f"{_in_a_row(board.win)}, against {subject.title}",
        "size": board.size,
        "game": _in_a_row(board.win).capitalize(),
        "longer": f", and {_in_a_row(board.win + 1)} wins too" if has_longer_lines else "",
    }
    draft.write_bytes(html_page("network_page", ["line_net.js", "levels.js"], board, data, words))


def _in_a_row(length: int) -> str:
    return f"{NUMBER_WORDS.get(length, length)} in a row"


EXPORT = Export(name="html", summary="a page that runs a q network", write=write, of_network=True)
