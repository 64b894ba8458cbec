"""Step 2 of reading a table: which columns hold the state, the moves and the values.

`grid` turns one part of a file into columns of `tokens`. `states`, `moves` and `shapes` find their
meaning, `entries` joins those, and `parts` chooses among the parts that turn out to be tables.
`codings` decodes the states that are saved as numbers.
"""
