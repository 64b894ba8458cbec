"""Judging players: the exact solver, the audit, look-ups, matches and learning curves."""
