"""Exact algebra that knows nothing of games, and whose every step has a bounded cost."""
