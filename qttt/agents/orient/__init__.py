"""Step 3 of reading a table: what its symbols and numbers mean.

decoded         the table as marks and values, which each of the following takes and returns
marks           which symbol is an empty cell, and which cell a move means
lookalikes      refuses what is laid out like a table, and is none
symmetry        whether one saved position stands for its rotations and reflections
turns           which side is to move; `equal_counts` handles the boards where counting cannot tell
sides           whether one side was never trained
direction       for whom a high value is good
positions       from values of positions to values of moves
absent          the value of a move that is not saved
"""
