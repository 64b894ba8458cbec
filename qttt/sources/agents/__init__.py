"""Code that is asked for its moves.

agent       any of them as a Player: reading its answers, and sampling one that uses chance
function    a function in this process
program     a command, or a function in a Python file; `host` is what runs that file
process     a child process, with a time limit for each line
"""
