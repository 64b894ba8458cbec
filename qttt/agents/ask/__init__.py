"""A function or a program that is asked for its moves.

agent       wraps either as a Player
signature   what a function is passed, and how it numbers its moves
answers     turns an answer into a value for each cell
survey      asks about every position, first those that its own play can meet
sampling    asks again, to see whether it uses chance
hints       signs that it is called wrongly, and does not merely play badly
faults      what can go wrong in asking

function    calls a function in this process
program     runs a command, or a function in a Python file; `host` is what loads that file
process     talks to a child process, with a time limit for each line
lifetime    starts that process, and ends it with all that it has started
"""
