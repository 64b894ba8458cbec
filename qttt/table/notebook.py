"""How a table and a position show in a notebook."""

from collections.abc import Iterable
from html import escape

_SQUARE = "border:1px solid #999;width:5em;height:3.5em;text-align:center"


def table_html(
    caption: str, columns: list[str], states: list[str], values: list[list[float]], count: int
) -> str:
    """The first rows of a table of `count` rows."""
    rows = [_row(f"<th>{name}</th>" for name in ["State", *columns])]
    for state, row in zip(states, values, strict=True):
        fields = (f"<td>{value:.3f}</td>" if value == value else "<td></td>" for value in row)
        rows.append(_row([f'<th style="white-space:nowrap"><code>{state}</code></th>', *fields]))
    if count > len(states):
        rows.append(_row([f'<td colspan="{len(columns) + 1}">... to_frame() has all rows</td>']))
    return _table(caption, rows)


def position_html(caption: str, state: str, cols: int, values: dict[int, float], move: int) -> str:
    """The board, with each legal cell's value, and the move marked."""
    squares = []
    for cell, letter in enumerate(state, 1):
        value = f"{values[cell]:.3f}" if cell in values else ""
        text = f"<big>{letter.upper()}</big>" if letter != "-" else f"<small>{cell}</small><br>"
        content = f"<b>{text}{value} &#9733;</b>" if cell == move else text + value
        squares.append(f'<td style="{_SQUARE}">{content}</td>')
    return _table(caption, [_row(squares[at : at + cols]) for at in range(0, len(state), cols)])


def _row(fields: Iterable[str]) -> str:
    return f"<tr>{''.join(fields)}</tr>"


def _table(caption: str, rows: list[str]) -> str:
    return (
        f'<p>{escape(caption)}</p><table style="border-collapse:collapse">{"".join(rows)}</table>'
    )
