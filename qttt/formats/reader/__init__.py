"""The one forgiving reader behind every command.

`text` and `sheets` turn a file into rows of fields, `columns` finds the columns, `rows` turns
fields into numbers, and `merge` makes one table of them. On big boards, `quick` is the short cut
for a file just as we write it, and `seek` for a few look-ups. `files` joins them as a player.
"""
