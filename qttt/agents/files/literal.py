"""Parse JSON, JSON lines, and what Python's `repr` prints. A mapping becomes a list of pairs.

>>> parse("q = {('x--------', 4): np.float64(0.5)}")
[(['x--------', 4.0], 0.5)]

Python's own parser takes 500 times a literal's size in memory, so a literal is rewritten as JSON.
"""

import json
import re
import warnings
from typing import Any

from qttt.agents.files.limits import MAX_ENTRIES, MAX_ITEMS, SAVE_ALONE, Budget
from qttt.agents.files.unpickle import Pairs
from qttt.agents.refusals import Unreadable
from qttt.files.kinds import PREAMBLE
from qttt.words import quoted

PYTHON_MEBIBYTES = 4  # rewriting it takes several times as long as parsing JSON
MAX_BRACKETS = 1_000_000  # each takes a call to build
_DOUBLE_QUOTED = r'"(?:[^"\\\n]++|\\.)*+"?'
_SINGLE_QUOTED = r"'(?:[^'\\\n]++|\\.)*+'?"
_ONLY_IN_PYTHON = re.compile(r"""['(#]|None|True|False|nan|inf|[^"\s]\s*+:|,\s*+[]}]""")
# Strings; then comments, and how a defaultdict or an array names its type.
_NOT_CODE = re.compile(
    rf"({_DOUBLE_QUOTED}|{_SINGLE_QUOTED})|#.*|<[^\n{{]{{1,200}}>,|dtype=[\w'<.]++"
)
_AS_JSON = (  # in this order; a string is \0 meanwhile
    (r"defaultdict\([\w.]++,", "("),
    (r"\b[a-zA-Z_][\w.]{0,40}+[=]|\b[a-zA-Z_][\w.]{0,40}+(?=[(\0])|(?<=\d)L", ""),
    (r",\s*+(?=[])}])", ""),
    (r"\.(?!\d)", ".0"),
    (r"(?<!\d)\.", "0."),
)
_WORDS = {"None": "null", "True": "1", "False": "0", "nan": "NaN", "inf": "Infinity"}
_BRACKETS = {":": ",", "}": "]}", "{": '{"dict":[', ")": "]}", "(": '{"tuple":['}


def parse(text: str) -> Any:
    """Return the one value in the text, or a list if several follow one another."""
    text = PREAMBLE.sub("", text, count=1).rstrip("`; \r\n")
    Budget(MAX_ITEMS, "items").spend(text.count(","))
    Budget(MAX_BRACKETS, "brackets").spend(sum(map(text.count, "[({")))
    is_python = _ONLY_IN_PYTHON.search(re.sub(_DOUBLE_QUOTED, '"', text))
    try:
        values = _values(_as_json(text), _container) if is_python else _values(text, Pairs)
    except (json.JSONDecodeError, UnicodeError) as error:
        is_cut = getattr(error, "pos", 0) >= len(getattr(error, "doc", " ")) - 1
        where = f"it ends in {quoted(text[-37:])}" if is_cut else f"it starts {quoted(text)}"
        cause = f"it is neither valid JSON nor a Python literal, and {where}"
        raise Unreadable(cause, "save it again, with json.dump or pickle.dump") from error
    except RecursionError as error:
        raise Unreadable("it is nested too deep", SAVE_ALONE) from error
    return values[0] if len(values) == 1 else values


def _values(text: str, make: Any) -> list[Any]:
    """Decode every JSON value in the text. `make` builds an object from its pairs."""
    decoder = json.JSONDecoder(object_pairs_hook=make, parse_int=float, strict=False)
    gap, budget = re.compile(r"\s*"), Budget(MAX_ENTRIES, "entries")
    values, at = [], 0
    while (at := gap.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        budget.spend()
        value, at = decoder.raw_decode(text, at)
        values.append(value)
    return values


def _as_json(text: str) -> str:
    """Rewrite a Python literal as JSON, in which an object stands for each dict or tuple."""
    if len(text) > PYTHON_MEBIBYTES << 20:
        cause = f"it is larger than {PYTHON_MEBIBYTES} MiB, the limit for a Python literal"
        raise Unreadable(cause, "save it with pickle.dump")
    pieces = _NOT_CODE.split(text)  # code, a string or None, code, ...
    strings = list(filter(None, pieces[1::2]))
    pieces[1::2] = ["\0" if string else "" for string in pieces[1::2]]
    code = "".join(pieces)
    for pattern, replacement in _AS_JSON:
        code = re.sub(pattern, replacement, code)
    for old, new in _WORDS.items():
        code = code.replace(old, new)
    between = code.translate(str.maketrans(_BRACKETS)).split("\0")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about unknown escapes
        as_json = {string: json.dumps(_unescaped(string[1:-1])) for string in set(strings)}
    ends = [*map(as_json.__getitem__, strings), ""]
    return "".join(map(str.__add__, between, ends))


def _unescaped(text: str) -> str:
    return text.encode("latin1", "backslashreplace").decode("unicode_escape")


def _container(pairs: list[tuple[str, list[Any]]]) -> Any:
    """Rebuild the dict or tuple that `_as_json` wrote as an object.

    A call such as `np.float64(0.5)` looks like a tuple of one, and stands for its argument.
    """
    kind, items = pairs[0]
    if kind == "dict":
        return Pairs(zip(items[::2], items[1::2], strict=False))
    return items[0] if len(items) == 1 else items
