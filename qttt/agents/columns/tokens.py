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
from math import isnan
from numbers import Real
from typing import Any

import numpy as np

from qttt.agents.refusals import MAX_ITEMS, deeper, require_at_most
from qttt.agents.unpickle import Opaque, Pairs, StandIn, rebuilt
from qttt.files.text import NOT_FINITE, number_pattern

CELLS = 9
MAX_TEXT = 2_000  # characters: anything longer is prose
MAX_NAMES = 200  # a mapping with more keys is no object's attributes
HUGE = 1e300
Token = float | str
Tokens = Sequence[Token]

_NUMBER = re.compile(rf"\s*+(?:{number_pattern('.')}|{NOT_FINITE})\s*+", re.IGNORECASE | re.ASCII)
is_number = _NUMBER.fullmatch
# In these patterns ++ and *+ never give back what they have matched, so no text can make them slow.
_WORD = r"""[^\s,:;|=\[\](){}'"]++"""  # anything up to a space or punctuation
_PIECE = re.compile(
    rf"""
    dtype=[\w'<.]++          # Dropped: an array's type,
    | [a-zA-Z][\w.]*+ \(     # the name of a type, as in np.int64(3),
    | \b b? (?=['"])         # and the b before bytes.
    | (['"]) (.*?) \1        # Kept: a quotation,
    | ({_WORD}) (=?)         # and a word, which may name a field, as in Key(action=3).
    """,
    re.DOTALL | re.VERBOSE,
)
_MOVE_NAME = re.compile(r"(?:a|q|action|move|cell)[ _]?(\d)", re.IGNORECASE)  # such as action_4
_IDENTIFIER = re.compile(r"[^\W\d][\w -]*")  # with spaces and hyphens too
_THREE_ROWS = re.compile(
    r"""
    (...) ([|/\n ])    # a row, and what parts the rows
    (...) \2
    (...) \n?
    """,
    re.VERBOSE,
)
_NINE_FIELDS = re.compile(
    r"""
    (?: \ *+ [^,|\n]?+ \ *+ [,|\n] ){8}    # a mark or nothing, and a separator
    \ *+ [^,|\n]?+ \ *+
    """,
    re.VERBOSE,
)
_SIGNED_DIGITS = r"(?:-1|[0-2]){9}"
_STATE_AND_MORE = re.compile(
    rf"""
    (?P<state> .{{9}} | {_SIGNED_DIGITS})
    [ _:|,-]{{0,2}}
    (?P<more> \w)
    """,
    re.VERBOSE,
)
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
        if StandIn in set(map(type, things)):
            things = [self._opened(thing) for thing in things]
        columns = self._all_at_once(things, depth)
        if columns is not None:
            return columns
        rows = [self.of(thing, depth) for thing in things]
        self.spend(len(rows) * max(map(len, rows)))
        return list(zip_longest(*rows, fillvalue=""))

    def _all_at_once(self, things: Sequence[Any], depth: int) -> list[Tokens] | None:
        """The columns of things that are all of one plain form, which is quick. Otherwise None."""
        kinds = set(map(type, things))
        if kinds <= _PLAIN_NUMBERS and all(-HUGE < number < HUGE for number in set(things)):
            return [list(map(float, things))]
        if kinds <= {list, tuple} and len(set(map(len, things))) == 1:
            self.spend(len(things[0]))
            columns = []
            for items in zip(*things, strict=True):
                columns += self.columns(items, deeper(depth))
            return columns
        if kinds == {str}:
            columns = _numbers(things) or _fixed_width(things)
            self.spend(len(things) * len(columns))
            return columns or None
        return None

    def of(self, thing: Any, depth: int = 0) -> Tokens:
        """Tokenise one thing, flattening any containers in it."""
        thing = self._opened(thing)
        if isinstance(thing, str | bytes):
            return self._of_text(thing if isinstance(thing, str) else thing.decode("latin1"))
        if isinstance(thing, Real | np.bool_):
            is_nan = thing != thing
            return ("",) if is_nan else (float(min(max(thing, -HUGE), HUGE)),)
        pairs = pairs_of(thing)
        if pairs is not None:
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
            tokens = of_text(text.replace("\u2212", "-"))
            self._texts[text] = tokens
            self.spend(10 + 2 * len(tokens) + len(text) // 16)
        return self._texts[text]


def pairs_of(thing: Any) -> Any:
    """The (key, value) pairs of a mapping; None for anything else."""
    if type(thing) is Pairs:
        return thing
    return thing.items() if isinstance(thing, Mapping) else None


def name_of(key: Any) -> str:
    """Return a key as text, to serve as the name of a field or an attribute."""
    key = rebuilt(key)
    if isinstance(key, str):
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
    has_only_marks = set(text.lower()) <= set("xo_ -0123456789")
    if has_only_marks or not _IDENTIFIER.fullmatch(text):
        return False
    return not _MOVE_NAME.fullmatch(text) and not _nine_marks(text[:CELLS])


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
    has_one_length = len(set(map(len, distinct))) == 1
    if not has_one_length or not CELLS <= len(texts[0]) < 100 or "\0" in texts[0]:
        return []
    letters = [set(column) for column in zip(*distinct, strict=True)]  # at each place
    varied = [place for place, seen in enumerate(letters) if len(seen) > 1]
    if len(varied) > CELLS + 3:  # a mark and a move of two numbers at most
        return []

    def are_marks(places: list[int]) -> bool:
        return len({letter for place in places for letter in letters[place]}) <= 3

    starts = range(len(varied) - CELLS + 1)
    if not any(are_marks(varied[start : start + CELLS]) for start in starts):
        return []
    token_of = {letter: token(letter) for letter in set().union(*letters)}
    return [[token_of[text[place]] for text in texts] for place in varied]


def token(text: str) -> Token:
    """Return the number that the text is, or else the text as a word."""
    if not is_number(text):
        return "" if text in ("None", "null") else text.upper()
    number = float(text)
    return "" if isnan(number) else number


def of_text(text: str) -> Tokens:
    """Tokenise a text with the first of TEXT_READERS that recognises it, or else piece by piece."""
    for read in TEXT_READERS:
        tokens = read(text)
        if tokens:
            return tokens
    return _pieces(text)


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
    name = _MOVE_NAME.fullmatch(text)
    return (float(name[1]),) if name else ()


def _nine_marks(text: str) -> Tokens:
    """Read nine marks, joined or separated, such as "X-O|---|---" or "X,,O,,,,,,"."""
    rows = _THREE_ROWS.fullmatch(text)
    marks = rows[1] + rows[3] + rows[4] if rows else text
    if len(marks) == CELLS and len(set(marks)) <= 3:
        has_punctuation = any(mark in ",[]()'\"" for mark in marks)
        is_a_fraction = "." in marks and is_number(marks)
        if not has_punctuation and not is_a_fraction:
            return tuple(map(token, marks))
    if not _NINE_FIELDS.fullmatch(text):
        return ()
    return tuple(token(field.strip()) for field in re.split(r"[,|\n]", text))


def _signed_digits(text: str) -> Tokens:
    """Read nine marks of -1, 0, 1 or 2 that were joined, such as "1-10000000"."""
    is_state = "-1" in text and re.fullmatch(_SIGNED_DIGITS, text)
    return tuple(map(float, re.findall(r"-1|\d", text))) if is_state else ()


def _state_and_more(text: str) -> Tokens:
    """Read a state with one more character after it, such as the move in "X-O------_4"."""
    parts = _STATE_AND_MORE.fullmatch(text)
    if not parts:
        return ()
    state = parts["state"]
    marks = _own_index(state) or _nine_marks(state) or _signed_digits(state)
    return (*marks, token(parts["more"])) if marks else ()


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
