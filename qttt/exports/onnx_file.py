"""`export onnx`: a network as one file that other runtimes can play with."""

from pathlib import Path

from qttt.exports.subject import Subject
from qttt.version import __version__

INPUT = (
    "position, float32 (positions, cells), row by row: 1 for a mark of the side to move, "
    "-1 for the opponent's, 0 for an empty cell"
)
OUTPUT = (
    "values, float32 (positions, cells): each move's value for the side to move, from -1 to 1, "
    "and -2 at occupied cells; play the highest"
)


def write_onnx(subject: Subject, draft: Path) -> None:
    from qttt.five.network import Network
    from qttt.neural.portable import onnx_bytes

    network = subject.player
    board = network.board
    assert isinstance(network, Network)
    metadata = {"board": board.size, "win": str(board.win), "net": network.info["net"]}
    metadata |= {"input": INPUT, "output": OUTPUT, "qttt_version": __version__}
    draft.write_bytes(onnx_bytes(network, metadata))
