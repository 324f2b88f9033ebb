"""Results for readers. One description of a result feeds LaTeX, HTML and terminal text.

result --describe--> blocks of boxes --fitting, breaking--> lines --tex, html, plain--> text
"""
