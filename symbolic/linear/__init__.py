"""The expansion about a fixed point: its modes and its fluctuations."""
