"""Other people's agents: reading their tables, asking their code, and diagnosing their bugs.

The core never imports this package for a table of its own. A saved table goes through three steps,
which `reading` joins:

    files/      a file becomes lists, mappings, arrays and rows of text
    columns/    we find which columns hold the state, the moves and the values
    orient/     we find which symbol is which mark, who is to move, and for whom high is good

`layout` holds the choices that these steps make, `account` puts them into words, and
`other_readings` names those that the file cannot settle. The steps go by the file and the rules of
the game, and never by the solver: choosing the reading that plays best would hide the very bugs
that are being looked for. Two more packages stand on their own:

    ask/        a function or a program is asked for its moves
    diagnose/   an agent's values are searched for the symptoms of a bug

The reader and the diagnosis share `evidence`, `filler`, `move_kinds` and `starting_value`.
"""
