"""The public calls, which do the work of the commands.

Wherever a call takes a table, it takes a path to one as well, or an agent of your own: a dict, a
DataFrame, an array, or a function from a state to a cell or to the values of its moves.
"""
