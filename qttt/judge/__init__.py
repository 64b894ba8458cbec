"""Judging players: the exact solver, the audit, the move to play, and matches."""
