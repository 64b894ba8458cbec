"""Check a log of someone's updates, line by line, against the game and the formula.

Reading:

    lines       the text as chunks of updates, without the lines that are none
    precision   how exactly the numbers are printed
    log         the whole log: its different steps in memory, and its numbers on disk
    spelling    which symbol is which mark, and how moves are numbered
    steps       what each state, move and next state mean in the game

Checking:

    memory      which entry of the table each line writes, and what was there before
    rules       the rules that a sum may follow, and the slips that may explain one
    check       one pass over the log, which holds each line to those before it
    inference   how the learner keeps its table, and which rule it follows

Telling:

    faults      the faults of the game, the memory and the formula, in words
    rewards     whether wins, draws and losses earn what they should
    gaps        what a long log should have and does not
    report      the result
"""
