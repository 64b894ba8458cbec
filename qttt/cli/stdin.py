"""Lines from another program, for the commands that serve one."""

import sys
from collections.abc import Iterator
from typing import Any

MAX_LINE = 4_096  # bytes


def arrivals() -> Iterator[list[bytes]]:
    """All the whole lines that have come in, as soon as there is one. Long ones are cut short."""
    stream: Any = sys.stdin.buffer
    unfinished = b""
    while data := stream.read1(1 << 16):
        *lines, unfinished = (unfinished + data).split(b"\n")
        unfinished = unfinished[: 2 * MAX_LINE]
        yield lines
    if unfinished:
        yield [unfinished]


def text_of(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").rstrip("\r")
