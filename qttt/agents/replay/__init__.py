"""Check a log of someone's updates, line by line, against the game and the formula.

log     the file as chunks of lines, and how exactly its numbers are printed
steps   what each line's state, move and next state mean in the game
rules   the rules that a sum may follow, and the slips that may explain one
table   the table that the lines build, against which each is checked
report  the faults and facts in words
"""
