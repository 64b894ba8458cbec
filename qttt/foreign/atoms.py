"""Keys and fields, stripped of their punctuation.

An atom is a number, a word, or a tuple of nine of those. So "X O  X   ", "[1. 0. 2. ...]" and a
nested list are each one tuple, and (state, (row, column)) is a tuple and two numbers.
"""

import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from qttt.foreign.limits import MAX_ITEMS, Budget, deeper
from qttt.foreign.unpickle import Pairs

CELLS = 9
MAX_TEXT = 2_000  # characters: anything longer is prose
Atom = Any  # float, str, or a tuple of them
Atoms = tuple[Atom, ...]

_NUMBER = r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?\b|nan\b)"
_IS_NUMBER = re.compile(_NUMBER, re.IGNORECASE | re.ASCII).fullmatch
_TOKEN = re.compile(
    r"""dtype=[\w'<.]+|[\w.]+(?=\()|(?P<open>[\[({])|(?P<close>[\])}])"""
    r"""|(?P<quote>['"])(?P<text>.*?)(?P=quote)|(?P<word>[^\s,:;|=\[\](){}'"]+)""",
    re.DOTALL,
)
_MOVE_NAME = re.compile(r"(?:a|q|action|move|cell)[ _]?(\d)", re.IGNORECASE)


class Atomiser:
    def __init__(self) -> None:
        self._budget = Budget(2 * MAX_ITEMS, "items")
        self._texts: dict[str, Atoms] = {}

    def __call__(self, thing: Any, depth: int = 0) -> Atoms:
        if type(thing) is float:
            return (thing,)
        if isinstance(thing, str):
            if thing not in self._texts:
                self._budget.spend(min(len(thing), MAX_TEXT) // 8)
                text = thing.replace("\u2212", "-") if len(thing) <= MAX_TEXT else "(prose)"
                self._texts[thing] = _of_text(text)
            return self._texts[thing]
        if isinstance(thing, Real | np.bool_):
            is_huge = isinstance(thing, int) and thing.bit_length() > 1_000
            return ("...",) if is_huge else (float(thing),)
        if isinstance(thing, bytes):
            return self(_of_bytes(thing), depth)
        if isinstance(thing, np.ndarray):
            return self(thing.ravel().tolist(), depth)
        if (pairs := pairs_of(thing)) is not None:
            thing = [value for _, value in pairs] if has_names(pairs) else list(pairs)
        if isinstance(thing, list | tuple):
            return _grouped(self.of_all(thing, deeper(depth)))
        return ("",)

    def of_all(self, things: Any, depth: int = 0) -> Atoms:
        self._budget.spend(len(things) + 1)
        found: list[Atom] = []
        for thing in things:
            if len(more := self(thing, depth)) > 1:
                self._budget.spend(len(more))
            found += more
        return tuple(found)

    def joined(self, keys: Atoms, thing: Any) -> Atoms:
        self._budget.spend(len(row := keys + self(thing)))
        return row


def pairs_of(thing: Any) -> Any:
    """The (key, value) pairs of a mapping; None for anything else."""
    return (
        thing if isinstance(thing, Pairs) else thing.items() if isinstance(thing, Mapping) else None
    )


def has_names(pairs: Any) -> bool:
    """Whether the keys are names, as of an object's attributes, and not states, moves or marks."""
    return len(pairs) <= 200 and any(
        isinstance(key, str)
        and len(key) <= 60
        and key.replace(" ", "_").isidentifier()
        and set(key.lower()) - set("xo_ ")
        and _of_text(key) == (key.upper(),)
        for key, _ in pairs
    )


def _of_text(text: str) -> Atoms:
    if len(text) == CELLS and _is_state(text) and not re.fullmatch(r"-?\d+\.\d+", text):
        return (tuple(map(_symbol, text)),)
    if "-1" in text and re.fullmatch(r"(?:-1|[0-2]){9}", text):
        return (tuple(map(float, re.findall(r"-1|\d", text))),)
    if _IS_NUMBER(text.strip()) or len(text.strip()) <= 1:
        return (_symbol(text.strip() or text[:1]),)
    if (found := re.fullmatch(r"(...)[ |/\n](...)[ |/\n](...)\n?", text)) and _is_state(
        marks := "".join(found.groups())
    ):
        return _of_text(marks)
    if (found := re.fullmatch(r"(.{9})[ _:|,-]{0,2}(\w)", text)) and _is_state(found[1]):
        return (*_of_text(found[1]), _symbol(found[2]))  # a state, then a move or a mark
    if found := _MOVE_NAME.fullmatch(text):
        return (float(found[1]),)
    fields = re.split(r"[,|\n]", text)
    if len(fields) == CELLS and all(len(field.strip()) <= 1 for field in fields):
        return (tuple(_symbol(field.strip()) for field in fields),)
    # One word. An accountant's (0.5) is one too, or it would lose its sign.
    if re.fullmatch(r"""[^\s,:;|=\[\](){}'"]+|\([\d.]+\)""", text):
        return ("" if text == "None" else text.upper(),)
    return _of_brackets(text)


def _of_brackets(text: str) -> Atoms:
    stack: list[list[Atom]] = [[]]
    for token in _TOKEN.finditer(text):
        if token["open"]:
            stack.append([])
        elif token["close"] and len(stack) > 1:
            inner = _grouped(tuple(stack.pop()))
            stack[-1] += inner
        elif token["word"] or token["quote"]:
            stack[-1] += _of_text(token["word"] or token["text"])
    return _grouped(tuple(atom for level in stack for atom in level))


def _is_state(text: str) -> bool:
    return len(set(text)) <= 3 and not set(text) & set(",[]()'\"")


def _symbol(text: str) -> Atom:
    return float(text) if _IS_NUMBER(text) else text.upper()


def _grouped(atoms: Atoms) -> Atoms:
    return (atoms,) if len(atoms) == CELLS and tuple not in map(type, atoms) else atoms


def _of_bytes(data: bytes) -> Any:
    """`board.tobytes()`, whose length gives the width of a cell; else text."""
    if len(data) in (CELLS, 4 * CELLS, 8 * CELLS):
        width = len(data) // CELLS
        for kind in "if"[: 1 + (width > 1)]:
            if set(cells := np.frombuffer(data, f"<{kind}{width}").tolist()) <= {-1, 0, 1, 2}:
                return cells
    return data[:MAX_TEXT].replace(b"\0", b"").decode("latin1")
