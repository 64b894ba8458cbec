"""Files: what kind a file is, its rows of text, our CSVs and their dialects, and safe writing."""
