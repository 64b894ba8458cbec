"""The ledger of a reading: every entry of a file is either used, or counted here with a reason.

>>> ledger_in_words(Counter({FINISHED: 958, REPEATED: 1, NO_VALUE: 0}))
['958 entries of finished games', '1 entry repeated']

An entry is a line of text, a leaf of a mapping, or a row of an array. On its way through the reader
each row knows how many entries it was made from, and a step that drops the row books them.
"""

from collections import Counter

Ledger = Counter[str]  # from a reason to the number of entries that were left out for it

NO_VALUE = "with no value"
NO_BOARD = "whose number is no board"
REPEATED = "repeated"
OTHER_TABLE = "that belong in the other side's table"
IMPOSSIBLE = "of positions that no game reaches"
OTHER_TURN = "of the opponent's turn, or of games that the other mark opened"
FINISHED = "of finished games"
NO_MOVE_TO_IT = "of the empty board, which no move leads to"
UNTRAINED = "of a side that learned nothing, which counts as absent unless --layout has side=both"
OTHER_SIDE = "of the side that is not judged"


def ledger_in_words(ledger: Ledger) -> list[str]:
    return [
        f"{count:,} {'entry' if count == 1 else 'entries'} {reason}"
        for reason, count in ledger.items()
        if count
    ]
