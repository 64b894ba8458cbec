"""The ways to spell a CSV table. Each exists because some program misreads the plain one."""

from dataclasses import dataclass

from qttt.errors import InputError


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    decimal: str = "."
    occupied: str = "-"  # the field of an occupied cell
    letters: str = "-ox"  # empty, O and X in a state
    row_gap: str = ""  # between the board's rows in a state


DIALECTS = {
    "plain": Dialect(),
    "spaced": Dialect(row_gap=" "),
    "numeric": Dialect(occupied="-99"),  # awk and SQL read "-" as 0, which beats a draw
    "excel": Dialect(letters="_ox"),  # Excel takes a leading "-" for a formula
    "excel-semicolon": Dialect(letters="_ox", separator=";", decimal=","),
}


def dialect_named(name: str) -> Dialect:
    if name not in DIALECTS:
        raise InputError(f"the dialect must be one of {', '.join(DIALECTS)}")
    return DIALECTS[name]
