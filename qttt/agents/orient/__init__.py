"""Step 3 of reading a table: what its symbols and numbers mean. `reading` has the order."""
