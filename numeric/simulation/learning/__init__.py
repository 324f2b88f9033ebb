"""Batch learning: one update rule, and several exact ways to sample the batch that feeds it."""
