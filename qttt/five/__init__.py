"""Playing five in a row, and any other game that a network plays. Nothing here imports torch.

line_net        the forward pass of the network that convolves along lines
network         that network as a player, and `five`, whose weights are in five.npz
forced          what follows from the rules: take a win, and block a threat or lose
tree            a best-first search
search          a network with that search, as a player or by the clock
levels          how the computer chooses among a network's moves, against a person

patterns        the table of line patterns, `five-patterns`, whose numbers are in patterns.npz
kernel          its moves and evaluation, compiled; with `puct`, the only code that needs numba
puct            its compiled search
pattern_player  the table as a player, with or without that search
"""
