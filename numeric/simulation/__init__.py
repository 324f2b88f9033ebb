"""Exact stochastic simulation: the plumbing that all processes share, and their kernels."""
