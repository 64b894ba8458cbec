"""Tables and exports as qttt writes them, however a spreadsheet has re-saved them.

`recognise` tells them from other people's. `columns` finds the columns, `rows` turns fields into
numbers, and `merge` makes one table of them. On big boards, `quick` is the short cut for a file
just as we write it, and `seek` for a few look-ups. `files` joins them as a player.
"""
