"""From a SOURCE to a player. Data goes down this list once.

open        the one door: a path or an object in, a Player out
container   what a file is, decided from its content
text        a text file as rows of fields; `workbook` gives the same for worksheets
ours/       tables and exports as qttt writes them, re-saved or not
foreign/    other people's 3x3 tables
agents/     code that is asked for its moves
"""
