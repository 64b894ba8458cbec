"""The learning rules. Nothing here may import the solver: it judges and never teaches."""
