"""`python -m gamenoise` is the command `gamenoise`."""

from gamenoise.cli import main

main(prog_name="gamenoise")
