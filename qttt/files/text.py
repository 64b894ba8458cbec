"""What all readers of text share: how bytes become text, and how a number is written."""

import io
from collections.abc import Iterator
from typing import IO

BLOCK = 1 << 18  # characters that are decoded at a time
NOT_FINITE = r"[-+]?(?:inf(?:inity)?|nan)"


def text_of(data: bytes | bytearray, encoding: str = "utf-8") -> str:
    """Decode the bytes. Marks and numbers are ASCII, so one that does not decode is in a note."""
    return without_boms(data.decode(encoding, errors="replace"))


def blocks_of(file: IO[bytes], encoding: str, longest_line: int) -> Iterator[str]:
    """The text of a file, a block at a time. Only a line past `longest_line` is ever cut."""
    with io.TextIOWrapper(file, encoding, errors="replace", newline="") as text:
        while block := text.read(BLOCK):
            rest_of_the_line = text.readline(longest_line + len("\r\n"))
            yield without_boms(block + rest_of_the_line)


def without_boms(text: str) -> str:
    """Drop every byte order mark, as files that were joined have one where each began."""
    return text.replace("\ufeff", "")


def number_pattern(decimal_marks: str) -> str:
    """The regular expression for a finite number, such as -1, .5 or 2.5e-3.

    Its ++ and *+ never give back what they have matched, so no text can make it slow.
    """
    mark = f"[{decimal_marks}]"
    digits = rf"\d++(?:{mark}\d*+)?|{mark}\d++"
    exponent = r"e[-+]?\d++"
    return f"[-+]?(?:{digits})(?:{exponent})?"
