"""Algorithms that find, count and follow the zeros of equations which the caller supplies.

The symbolic and the numeric route each bring their own equations, and share only these.
"""
