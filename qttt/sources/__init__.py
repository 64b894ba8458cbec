"""From a SOURCE to a player.

open        the one door: a path or an object in, a Player out
kinds       the kinds of SOURCE, told apart without opening them
paths       the files that a path stands for
ours/       tables and exports as qttt writes them, re-saved or not
networks    a saved network, with or without a search
code        a function or a program, which `qttt.agents` asks for its moves
"""
