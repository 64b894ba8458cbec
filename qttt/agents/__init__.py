"""Other people's agents: reading their tables, asking their code, and finding their faults.

A perfect table that qttt wrote needs nothing from here. A saved table goes through three steps,
which `reading` joins:

    load        a file becomes lists, mappings, arrays and rows of text
    columns/    which columns hold the state, the moves and the values
    orient/     which symbol is which mark, who is to move, and for whom high is good

The steps go by the file and the rules of the game, and never by the solver: choosing the reading
that plays best would hide the very bugs that are being looked for.
"""
