"""Results for readers. One description of a result feeds LaTeX, HTML and terminal text.

descriptions/   what is said about each kind of result, to a `Writer`
rewriting/      SymPy to shorter SymPy: rounding, grouping and abbreviations
layout/         SymPy to `boxes`, which the writer collects in `blocks`
fitting/        boxes to lines, and matrices and tables to parts, that fit the page
formats/        blocks to LaTeX, HTML or plain text

SymPy's own printers give one unbroken string, with the user's names in it as raw LaTeX.
"""
