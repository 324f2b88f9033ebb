"""Blocks and boxes as LaTeX, HTML and plain text."""
