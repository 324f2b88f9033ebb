"""The same formulas in shorter forms."""
