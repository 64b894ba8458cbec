"""Step 1 of reading a table: a file becomes lists, mappings, arrays and rows of text.

content     opens each kind of file, with the help of the next three
unpickle    a pickle, without running anything in it
literal     JSON, and what Python's `repr` prints
lines       rows of text, as a header and a body
tokens      a key or a field, as numbers and words with the punctuation gone
limits      how big any of these may be
"""
