"""Other people's 3x3 tables, read in four steps that know nothing of one another's choices.

container   bytes -> lists, mappings and arrays      (`unpickle` for pickles)
shape       those -> entries of state, move and value  (`atoms` for keys and fields)
spelling    symbols and move numbers -> marks and cells
seat        marks -> who is to move, and whose values they are

`reading` joins them. Each step goes by the file and the rules of the game, never by the solver:
choosing the reading that plays best would hide the very bugs that are being looked for.
"""
