"""Step 3 of reading a table: what its symbols and numbers mean.

decoded         the table as marks and values, which each of the following takes and returns
marks           which symbol is an empty cell, and which cell a move means
symmetry        whether one saved position stands for its rotations and reflections
turns           which side is to move; `equal_counts` handles the boards where counting cannot tell
direction       for whom a high value is good
positions       from values of positions to values of moves
"""
