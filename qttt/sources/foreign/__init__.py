"""Other people's 3x3 tables. `reading` takes each down these steps, once.

    content     a file as lists, mappings and arrays            with `unpickle` and `literal`
    parts       the things in it that may be a table
    columns     a part as columns of tokens                     with `tokens` and `sheets`
    states      which columns spell the state                   with `numbers`
    shapes      which hold the moves and the values             with `moves` and `values`
    choosing    which parts are the table, and what is left out
    spelling    symbols as marks, and moves as cells            with `symmetry`
    seat        who is to move
    view        for whom a high value is good
    account     the reading, in words

Each step goes by the file and the rules of the game, never by the solver: choosing the reading
that plays best would hide the very bugs that are being looked for.
"""
