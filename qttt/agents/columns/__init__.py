"""Step 2 of reading a table: which columns hold the state, the moves and the values.

parts           lists the things in a file that may be a table
grid            turns one part into columns of tokens
states          finds the columns of the state; `state_numbers` decodes one saved as a number
moves, values   find the columns that can be moves, and those that can be values
shapes          says how the moves and the values belong together
entries         joins the four above, to read one part as a table
main_table      chooses among the parts that turned out to be tables
"""
