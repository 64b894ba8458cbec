"""The one forgiving reader behind every command.

`text` and `sheets` turn a file into rows of fields, `columns` finds the columns, `rows` turns
fields into numbers, and `merge` makes one table of them. `seek` is the short cut for one look-up.
"""
