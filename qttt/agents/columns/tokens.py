"""Strip the punctuation from keys and fields, leaving tokens. A token is a number or a word.

>>> of_text("X O  X   ")
('X', ' ', 'O', ' ', ' ', 'X', ' ', ' ', ' ')
>>> of_text("([1. 0. 2.], (0, 1))")
[1.0, 0.0, 2.0, 0.0, 1.0]

So a state is nine tokens, whether it was saved as a string, a list or a printed array. A word is
put in upper case, and None and NaN become the empty word.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from numbers import Real
from typing import Any

import numpy as np

from qttt.agents.refusals import MAX_ITEMS, deeper, require_at_most
from qttt.agents.unpickle import Opaque, Pairs, StandIn, rebuilt

CELLS = 9
MAX_TEXT = 2_000  # characters: anything longer is prose
MAX_NAMES = 200  # a mapping with more keys is no object's attributes
HUGE = 1e300
Token = float | str
Tokens = Sequence[Token]

_NUMBER = r"[-+]?(?:(?:\d++(?:\.\d*+)?|\.\d++)(?:e[-+]?\d++)?|inf(?:inity)?|nan)"
is_number = re.compile(rf"\s*+{_NUMBER}\s*+", re.IGNORECASE | re.ASCII).fullmatch
_WORD = r"""[^\s,:;|=\[\](){}'"]++"""
# A piece of text is the name of a type, as in np.int64(3), which is dropped; a quotation; or a
# word, which may be the name of a field, as in Key(action=3).
_PIECE = re.compile(
    rf"""dtype=[\w'<.]++|[a-zA-Z][\w.]*+\(|\bb?(?=['"])|(['"])(.*?)\1|({_WORD})(=?)""", re.S
)
_MOVE_NAME = re.compile(r"(?:a|q|action|move|cell)[ _]?(\d)", re.IGNORECASE)
_PLAIN_NUMBERS = {float, int, bool, np.float64, np.float32, np.int64}


class Tokeniser:
    """Turns fields into tokens. Use one per file, so that the size limit covers the whole file."""

    def __init__(self) -> None:
        self._spent = 0
        self._texts: dict[str, Tokens] = {}

    def spend(self, items: int) -> None:
        """Count the work done. A pickle can name one list many times, so its size is no guide."""
        self._spent += items
        require_at_most(2 * MAX_ITEMS, self._spent, "items")

    def columns(self, things: Sequence[Any], depth: int = 0) -> list[Tokens]:
        """Tokenise one field of every entry, as columns. Shorter entries are padded with blanks."""
        self.spend(len(things) + 20)  # a call takes as long as that many items
        kinds = set(map(type, things))
        if StandIn in kinds:
            kinds = set(map(type, things := list(map(self._opened, things))))
        if kinds <= _PLAIN_NUMBERS and all(-HUGE < number < HUGE for number in set(things)):
            return [list(map(float, things))]
        if kinds <= {list, tuple} and len(lengths := set(map(len, things))) == 1:
            self.spend(lengths.pop())
            inner = zip(*things, strict=True)
            return [each for field in inner for each in self.columns(field, deeper(depth))]
        if kinds == {str} and (split := _numbers(things) or _fixed_width(things)):
            self.spend(len(things) * len(split))
            return split
        rows = [self.of(thing, depth) for thing in things]
        self.spend(len(rows) * max(map(len, rows)))
        return list(zip_longest(*rows, fillvalue=""))

    def of(self, thing: Any, depth: int = 0) -> Tokens:
        """Tokenise one thing, flattening any containers in it."""
        thing = self._opened(thing)
        if isinstance(thing, str | bytes):
            return self._of_text(thing if isinstance(thing, str) else thing.decode("latin1"))
        if isinstance(thing, Real | np.bool_):
            return ("" if thing != thing else float(min(max(thing, -HUGE), HUGE)),)
        if (pairs := pairs_of(thing)) is not None:
            thing = [value for _, value in pairs] if has_names(pairs) else list(pairs)
        if not isinstance(thing, list | tuple):
            return ("",)
        self.spend(8 * len(thing) + 8)  # one at a time is the slow way
        inner = [self.of(item, deeper(depth)) for item in thing]
        self.spend(sum(map(len, inner)))
        return tuple(chain.from_iterable(inner))

    def _opened(self, thing: Any) -> Any:
        """Turn a stand-in or an array into plain Python values."""
        if type(thing) is StandIn:
            self.spend(8)
            thing = rebuilt(thing)
        if isinstance(thing, Opaque):
            raise thing.refusal()
        if isinstance(thing, np.ndarray):
            self.spend(thing.size)
            return thing.ravel().tolist()
        return thing[: MAX_TEXT + 1] if isinstance(thing, bytes) else thing

    def _of_text(self, text: str) -> Tokens:
        if len(text) > MAX_TEXT:
            return ("(prose)",)
        if text not in self._texts:
            self._texts[text] = tokens = of_text(text.replace("\u2212", "-"))
            self.spend(10 + 2 * len(tokens) + len(text) // 16)
        return self._texts[text]


def pairs_of(thing: Any) -> Any:
    """The (key, value) pairs of a mapping; None for anything else."""
    if type(thing) is Pairs:
        return thing
    return thing.items() if isinstance(thing, Mapping) else None


def name_of(key: Any) -> str:
    """Return a key as text, to serve as the name of a field or an attribute."""
    if isinstance(key := rebuilt(key), str):
        return key[:40]
    if isinstance(key, bytes):
        return key[:40].decode("latin1")
    if isinstance(key, list | tuple):
        return ",".join(name_of(item) for item in key[:2] if isinstance(item, Real))
    if isinstance(key, Real):
        return f"{key:g}" if -HUGE < key < HUGE else "?"  # type: ignore[operator]
    return "?"


def has_names(pairs: Any) -> bool:
    """Whether the keys are names, as of an object's attributes, and not states, moves or marks."""
    if len(pairs) > MAX_NAMES:
        return False
    texts = (name_of(key) for key, _ in pairs if isinstance(key, str | bytes | StandIn))
    return any(map(is_name, texts))


@lru_cache(maxsize=1_024)
def is_name(text: str) -> bool:
    """Whether the text is a word such as "epsilon", and no state, move or mark."""
    is_word = re.fullmatch(r"[^\W\d][\w -]*", text) and set(text.lower()) - set("xo_ -0123456789")
    return bool(is_word) and not (_MOVE_NAME.fullmatch(text) or _nine_marks(text[:CELLS]))


def _numbers(texts: Sequence[str]) -> list[Tokens]:
    """Read texts that are all numbers as one column, or return no columns.

    Digits that all have the same length of nine or more are left alone, since they spell states.
    """
    distinct = set(texts)
    are_states = len(set(map(len, distinct))) == 1 and len(texts[0]) >= CELLS
    if are_states and all(map(str.isdecimal, distinct)):
        return []
    if not all(len(text) <= 1 or is_number(text) for text in distinct):
        return []
    token_of = {text: token(text) for text in distinct}
    return [list(map(token_of.__getitem__, texts))]


def _fixed_width(texts: Sequence[str]) -> list[Tokens]:
    """Split texts of one length that have nine marks at fixed places, such as "X O  X   _4"."""
    distinct = set(texts)
    lengths = set(map(len, distinct))
    if len(lengths) > 1 or not CELLS <= lengths.pop() < 100 or "\0" in texts[0]:
        return []
    symbols = list(map(set, zip(*distinct, strict=True)))
    varied = [place for place, seen in enumerate(symbols) if len(seen) > 1]
    nines = (varied[at : at + CELLS] for at in range(len(varied) - CELLS + 1))
    has_marks = any(len(set().union(*(symbols[n] for n in nine))) <= 3 for nine in nines)
    if not has_marks or len(varied) > CELLS + 3:  # a mark and a move of two numbers at most
        return []
    token_of = {letter: token(letter) for letter in set().union(*symbols)}
    return [[token_of[text[place]] for text in texts] for place in varied]


def token(text: str) -> Token:
    """Return the number that the text is, or else the text as a word."""
    if not is_number(text):
        return "" if text in ("None", "null") else text.upper()
    return "" if (number := float(text)) != number else number


def of_text(text: str) -> Tokens:
    """Tokenise a text with the first of TEXT_READERS that recognises it, or else piece by piece."""
    return next((tokens for read in TEXT_READERS if (tokens := read(text))), None) or _pieces(text)


def _raw_bytes(text: str) -> Tokens:
    """Read the result of `board.tobytes()`, whose length gives the width of a cell."""
    dtypes = {
        CELLS: ["i1"],
        2 * CELLS: ["<i2"],
        4 * CELLS: ["<i4", "<f4"],
        8 * CELLS: ["<i8", "<f8"],
    }
    if text.isprintable():
        return ()
    for dtype in dtypes.get(len(text), ()):
        cells = np.frombuffer(text.encode("latin1", "replace"), dtype).tolist()
        if set(cells) <= {-1, 0, 1, 2}:
            return tuple(map(float, cells))
    return of_text(text.replace("\0", "")) if "\0" in text else ()


def _own_index(text: str) -> Tokens:
    """Read nine cells in which an empty one shows its own number, such as "X234O6789"."""
    if len(text) == CELLS:
        for digits in ("012345678", "123456789"):
            if all(got in f"{own}XOxo" for got, own in zip(text, digits, strict=True)):
                return tuple(map(token, text))
    return ()


def _one_token(text: str) -> Tokens:
    """Read a number, a single character, or the name of a move such as "action_4"."""
    if is_number(text) or len(text.strip()) <= 1:
        return (token(text.strip() or text[:1]),)
    return (float(name[1]),) if (name := _MOVE_NAME.fullmatch(text)) else ()


def _nine_marks(text: str) -> Tokens:
    """Read nine marks, joined or separated, such as "X-O|---|---" or "X,,O,,,,,,"."""
    rows = re.fullmatch(r"(...)([|/\n ])(...)\2(...)\n?", text)
    marks = rows[1] + rows[3] + rows[4] if rows else text
    is_other = set(marks) & set(",[]()'\"") or ("." in marks and is_number(marks))
    if len(marks) == CELLS and len(set(marks)) <= 3 and not is_other:
        return tuple(map(token, marks))
    if not re.fullmatch(r"(?: *+[^,|\n]?+ *+[,|\n]){8} *+[^,|\n]?+ *+", text):
        return ()
    return tuple(token(field.strip()) for field in re.split(r"[,|\n]", text))


def _signed_digits(text: str) -> Tokens:
    """Read nine marks of -1, 0, 1 or 2 that were joined, such as "1-10000000"."""
    is_state = "-1" in text and re.fullmatch(r"(?:-1|[0-2]){9}", text)
    return tuple(map(float, re.findall(r"-1|\d", text))) if is_state else ()


def _state_and_more(text: str) -> Tokens:
    """Read a state with one more character after it, such as the move in "X-O------_4"."""
    parts = re.fullmatch(r"(.{9}|(?:-1|[0-2]){9})[ _:|,-]{0,2}(\w)", text)
    state = parts and (_own_index(parts[1]) or _nine_marks(parts[1]) or _signed_digits(parts[1]))
    return (*state, token(parts[2])) if parts and state else ()


def _one_word(text: str) -> Tokens:
    """Read a single word. An accountant's (0.5) is a word too, or it would lose its sign."""
    return (token(text),) if re.fullmatch(rf"{_WORD}|\([\d.]+\)", text) else ()


def _pieces(text: str) -> Tokens:
    """Split a text at its punctuation, and tokenise each piece."""
    tokens: list[Token] = []
    for quote, quoted, word, equals in _PIECE.findall(text):
        if (quote or word) and not (equals and _is_field_name(word)):
            tokens += _of_piece(word, quoted)
    return tokens


def _is_field_name(word: str) -> bool:
    """Whether a word before `=` is a name, and not a state as in xx_oo____=0.5."""
    return word.isidentifier() and not _nine_marks(word[:CELLS])


@lru_cache(maxsize=1 << 16)
def _of_piece(word: str, quoted: str) -> Tokens:
    return (token(word),) if is_number(word) else of_text(word or quoted)


TEXT_READERS = (
    _raw_bytes,
    _own_index,
    _nine_marks,
    _signed_digits,
    _one_token,
    _state_and_more,
    _one_word,
)
