"""Formulas, matrices and tables cut into parts that fit the page, whatever the format."""
