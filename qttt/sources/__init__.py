"""From a SOURCE to a player: a table, a network, a function or a program."""
