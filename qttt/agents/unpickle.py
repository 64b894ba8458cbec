"""Read a pickle without running or importing anything in it.

>>> from collections import OrderedDict
>>> [rebuilt(each) for each in unpickle(pickle.dumps(OrderedDict(alpha=0.1)))]
[[('alpha', 0.1)]]

Every class or function that it names becomes an inert stand-in, which only records what it is
given. That takes more than `find_class`, for two reasons. Hashing a dict's key can be made to take
for ever, or to crash Python, so the opcodes are first rewritten to make lists of pairs. And numpy
trusts the state that it rebuilds an array from, so arrays are rebuilt here, from their bytes.
"""

import io
import pickle
import pickletools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from qttt.agents.refusals import MAX_DEPTH, Unreadable, require_at_most
from qttt.files.kinds import ASK_IT, UNSHELVE

MAX_RUNS = 300_000  # of up to 16 opcodes each, which bounds both time and memory
MAX_PICKLES = 1_000  # in one file
MAX_ARGUMENTS = 64
FRAME_BYTES = 9  # its opcode, and a length
_PLAIN_DTYPE = re.compile(r"[biuf][1248]|[US]\d{1,3}")  # numbers such as f8, or text such as U9
_CRLF_PICKLE = re.compile(rb"[(c][ -~]*\r\n")  # its first line, if Python 2 wrote it on Windows
_NEW_PAIRS = pickle.NONE + pickle.BINPERSID  # which calls `persistent_load`
_REWRITTEN = {
    pickle.EMPTY_DICT: _NEW_PAIRS,
    pickle.DICT: pickle.POP_MARK + _NEW_PAIRS,  # picklers write it empty, and fill it afterwards
    pickle.EMPTY_SET: pickle.EMPTY_LIST,
    pickle.ADDITEMS: pickle.APPENDS,
    pickle.FROZENSET: pickle.TUPLE,
    pickle.NEWOBJ: pickle.REDUCE,
    pickle.NEWOBJ_EX: pickle.POP + pickle.REDUCE,
    pickle.READONLY_BUFFER: b"",
}
_LENGTH_BYTES = {
    **dict.fromkeys((pickle.BINSTRING, pickle.BINBYTES, pickle.BINUNICODE, pickle.LONG4), 4),
    **dict.fromkeys((pickle.BINBYTES8, pickle.BINUNICODE8, pickle.BYTEARRAY8), 8),
}
_NOT_REBUILT = {
    "DataFrame": ("it is a pickled DataFrame", "save it with to_csv"),
    "Series": ("it is a pickled Series", "save it with to_csv"),
    "_rebuild_tensor_v2": ("it is a pickle of PyTorch tensors", ASK_IT),
}


_NEED_CARE = (
    *(pickle.FRAME, pickle.STOP),
    *(pickle.PUT, pickle.LONG_BINPUT),  # the unpickler allocates its memo up to the largest number
    *(pickle.GLOBAL, pickle.INST, pickle.EXT1, pickle.EXT2, pickle.EXT4),
)
# These leave next to nothing in memory, so several of them count as one opcode.
_LEAVE_NOTHING = rb"""
    (?: K. | [(N\x88\x89]                                # a small number, a mark, None, a bool
      | \x94 | q. | r..[\0-\x3f]\0 | p[1-3]?\d{1,6}\n    # storing in the memo, at a small number
      | h. | j.... | g\d+\n                              # fetching from the memo
    ){1,4}+
"""
# So does a numpy number, of which the keys of `tuple(board)` have nine.
_NUMPY_NUMBER = rb"""
    C (?: \x08.{8} | \x04.{4} | \x01. )    # its bytes
    \x94 \x86 \x94 R \x94                  # the call that rebuilds it
    (?: h. | j.... ){0,2}                  # fetching the function and the dtype of the next
"""


class Pairs(list[tuple[Any, Any]]):
    """A mapping, as its (key, value) pairs."""

    __slots__ = ()

    def __setitem__(self, key: Any, value: Any) -> None:
        self.append((key, value))


class StandIn:
    """Takes the place of a class or a function, or of the object that calling it would make."""

    __slots__ = ("arguments", "items", "name", "state")

    def __init__(self, name: str, arguments: tuple[Any, ...] = ()) -> None:
        self.name = name
        self.arguments = arguments
        self.items: Any = None
        self.state: Any = None

    def __call__(self, *arguments: Any) -> "StandIn":
        if len(arguments) > MAX_ARGUMENTS:
            raise pickle.UnpicklingError
        return StandIn(self.name, arguments)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items = self.items or Pairs()
        self.items.append((key, value))

    def append(self, item: Any) -> None:
        self.items = self.items or []
        self.items.append(item)


@dataclass(frozen=True)
class Opaque:
    """A sound object that qttt does not rebuild. It is refused only if it is the table."""

    cause: str
    advice: str

    def refusal(self) -> Unreadable:
        return Unreadable(self.cause, self.advice)


UNKNOWN_OBJECT = Opaque("it holds an object that qttt cannot rebuild", "save plain lists and dicts")


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Callable[..., Any]:
        return _scalar if name == "scalar" else StandIn(name)

    def persistent_load(self, pid: Any) -> Pairs:
        return Pairs()


def unpickle(data: bytes) -> list[Any]:
    """Load each pickle in the stream. Use `rebuilt` on the stand-ins in the result."""
    if b"joblib.numpy_pickle" in data:  # its arrays lie between the opcodes
        raise Unreadable("it is a joblib file", "load it with joblib, and save it with pickle.dump")
    if _CRLF_PICKLE.match(data):
        data = data.replace(b"\r\n", b"\n")
    try:
        pickles = list(_rewritten(data))
        require_at_most(MAX_PICKLES, len(pickles), "pickles")
        return [_Reader(io.BytesIO(each), encoding="latin1").load() for each in pickles]
    except Unreadable:
        raise
    except (pickle.UnpicklingError, EOFError) as error:
        raise Unreadable("it is a damaged pickle", "save it again") from error
    except Exception as error:  # an object may ask almost anything of its stand-ins
        raise Unreadable("it is a pickle that qttt cannot read", UNKNOWN_OBJECT.advice) from error


def _rewritten(data: bytes) -> Iterator[bytes]:
    """Yield each pickle, with the opcodes that would hash or construct something replaced."""
    safe_run = _run_of_opcodes()
    end = len(data.rstrip(b"\r\n\0\x1a"))
    pieces: list[bytes] = []
    at = 0
    runs = 0
    while at < end:
        runs += 1
        require_at_most(MAX_RUNS, runs, "runs of pickle opcodes")
        run = safe_run.match(data, at)
        assert run is not None  # at worst it is empty
        pieces.append(run[0])
        at = run.end()

        code = data[at : at + 1]  # the opcode that ended the run
        if code in _REWRITTEN:
            pieces.append(_REWRITTEN[code])
            at += 1
        elif code == pickle.FRAME:  # it is dropped, as its length would no longer be true
            at += FRAME_BYTES
        elif code in _LENGTH_BYTES:
            body = at + 1 + _LENGTH_BYTES[code]
            after = body + int.from_bytes(data[at + 1 : body], "little")
            pieces.append(data[at:after])
            at = after
        elif code == pickle.STOP:
            yield b"".join([*pieces, code])
            pieces = []
            at += 1
            if at < end and data[at] == 0:  # no opcode is 0
                raise Unreadable("it is the data file of a `shelve`", UNSHELVE)
        elif not run[0]:
            raise pickle.UnpicklingError
    if pieces:
        raise EOFError


@cache
def _run_of_opcodes() -> re.Pattern[bytes]:
    """A pattern for up to 16 opcodes in a row that are safe as they are.

    `pickletools.genops` could list them one by one, but a table may have tens of millions.
    """
    choices = [_NUMPY_NUMBER, _LEAVE_NOTHING]
    for size, codes in _safe_opcodes_by_size().items():
        if size >= 0:
            choices.append(b"[%s].{%d}" % (codes, size))
        elif size == pickletools.TAKEN_FROM_ARGUMENT1:
            choices.append(b"[%s](?:%s)" % (codes, _counted_bytes(b"")))
        elif size == pickletools.UP_TO_NEWLINE:
            choices.append(rb"[%s][^\n]*+\n" % codes)
    choices.append(b"X(?:%s)" % _counted_bytes(rb"\0\0\0"))  # a short text, with a long length
    choices.append(rb"[ci] [^\n]*+\n [^\n]*+\n")  # a module and a name, each on a line
    return re.compile(b"(?:%s){0,16}+" % b"|".join(choices), re.DOTALL | re.VERBOSE)


def _safe_opcodes_by_size() -> dict[int, bytes]:
    """The opcodes that need no care, escaped for a pattern, by the size of their argument."""
    by_size: dict[int, bytes] = defaultdict(bytes)
    for opcode in pickletools.opcodes:
        code = opcode.code.encode("latin1")
        if code not in _REWRITTEN and code not in _NEED_CARE:
            size = opcode.arg.n if opcode.arg else 0
            by_size[size] += re.escape(code)
    return by_size


def _counted_bytes(padding: bytes) -> bytes:
    """A pattern for a length of up to 255, then the padding, and then so many bytes."""
    return b"|".join(b"\\x%02x%s.{%d}" % (length, padding, length) for length in range(256))


def rebuilt(thing: Any) -> Any:
    """Return the container, number or array that a stand-in stands for, one level deep."""
    for _ in range(MAX_DEPTH):
        if type(thing) is not StandIn:
            return thing
        if _class_of(thing) in _NOT_REBUILT:
            return Opaque(*_NOT_REBUILT[_class_of(thing)])
        try:
            thing = _REBUILDERS.get(thing.name, _object)(thing)
        except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError):
            return UNKNOWN_OBJECT
    return None


def _class_of(thing: StandIn) -> str:
    """The name of its class. The oldest protocols give that as an argument of `_reconstructor`."""
    if thing.name == "_reconstructor" and thing.arguments and type(thing.arguments[0]) is StandIn:
        return thing.arguments[0].name
    return thing.name


def _object(thing: StandIn) -> Any:
    """Return an object's items if it has any, else its attributes, else its arguments."""
    if thing.name == "defaultdict":
        return thing.items or Pairs()
    state = thing.state
    if type(state) is tuple and len(state) == 2 and type(state[1]) is Pairs:  # it has slots
        state = state[1]
    if thing.items or state:
        return thing.items or state

    given = thing.arguments[2:] if thing.name == "_reconstructor" else thing.arguments
    return given[0] if len(given) == 1 else given or None


def fraction(numerator: Any, denominator: Any = 1) -> float:
    """The value of a Fraction with these arguments. Older pickles give it one text, such as 1/3."""
    if isinstance(numerator, str) and "/" in numerator:
        numerator, denominator = numerator.split("/")
    try:
        return int(numerator) / int(denominator)
    except ArithmeticError as error:
        raise ValueError(error) from error


def _scalar(dtype: Any, data: Any = b"") -> Any:
    """Rebuild a numpy number. A table may have millions of them, so they get no stand-in."""
    is_small = type(data) is bytes and len(data) <= 8
    return _small_scalar(dtype, data) if is_small else _any_scalar(dtype, data)


def _any_scalar(dtype: Any, data: Any) -> Any:
    array = _array(data, dtype, ())
    return None if array is None else array.item()


_small_scalar = lru_cache(maxsize=256)(_any_scalar)  # keys use the same few numbers over and over


def _from_masked(thing: StandIn) -> Any:
    """Rebuild a masked array, with NaN where it is masked."""
    _, shape, dtype, is_fortran, data, mask, _ = thing.state
    order: Any = "F" if is_fortran else "C"
    values = _array(data, dtype, shape, order)
    is_masked = np.frombuffer(_bytes_of(mask), bool).reshape(shape, order=order)
    return np.where(is_masked, np.nan, values)


def _from_buffer(thing: StandIn) -> Any:
    data, dtype, shape, order, *axes = thing.arguments
    if order == "K":  # saved as it lay in memory, with the order of its axes
        return _array(data, dtype, shape).transpose(*axes)
    return _array(data, dtype, shape, order)


def _from_state(state: Any) -> Any:
    shape, dtype, is_fortran, data = state[-4:]
    if isinstance(data, list):  # of objects, or of texts of any length
        return data if shape else data[0]
    return _array(data, dtype, shape, "F" if is_fortran else "C")


def _array(data: Any, dtype: StandIn, shape: Any, order: Any = "C") -> Any:
    """Build an array of numbers or text from its bytes. Any other kind of array gives None."""
    code = dtype.arguments[0]
    byte_order = ">" if dtype.state[1] == ">" else "<"
    if not _PLAIN_DTYPE.fullmatch(code):  # such as dates: nothing that a table is made of
        return None
    if code in ("U0", "S0"):  # the empty string, which has no bytes to build it from
        code = "S1"
        data = bytes(1)
    return np.frombuffer(_bytes_of(data), byte_order + code).reshape(shape, order=order)


def _bytes_of(data: Any) -> Any:
    if type(data) is StandIn:  # the older protocols spell bytes as text
        data = data.arguments[0] if data.arguments else b""
    return _encoded(data) if isinstance(data, str) else data


@lru_cache(maxsize=16)  # one long text can be named many times
def _encoded(text: str) -> bytes:
    return text.encode("latin1")


_REBUILDERS: dict[str, Callable[[StandIn], Any]] = {
    "_mareconstruct": _from_masked,
    "_frombuffer": _from_buffer,
    "_reconstruct": lambda thing: _from_state(thing.state),
    "_create_array": lambda thing: _from_state(thing.arguments[2]),  # from dill
    "_create_function": lambda thing: None,  # from dill too
    "encode": lambda thing: thing.arguments[0],
    "Fraction": lambda thing: fraction(*thing.arguments),
}
