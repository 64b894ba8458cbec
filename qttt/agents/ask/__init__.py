"""A function or a program that is asked for its moves.

agent       wraps either as a Player, and reads its answers
survey      asks about every position, and repeats that if the agent uses chance
function    calls a function in this process
program     runs a command, or a function in a Python file; `host` is what loads that file
process     talks to a child process, with a time limit for each line
"""
