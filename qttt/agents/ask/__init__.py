"""A function or a program that is asked for its moves. `agent` makes a player of either."""
