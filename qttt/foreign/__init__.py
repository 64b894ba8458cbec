"""Other people's 3x3 tables, read in four steps that know nothing of one another's choices.

    container   bytes -> lists, mappings and arrays         with `unpickle`
    shape       those -> entries of state, move and value   with `parts`, `choosing`, `tails`
    spelling    symbols and numbers -> marks and cells
    seat        marks -> who is to move                     with `view`

`reading` joins them. Each step goes by the file and the rules of the game, never by the solver:
choosing the reading that plays best would hide the very bugs that are being looked for.
"""
