"""The formats of `qttt export`. Each writes a Subject into a draft; `api/export.py` lists them."""
