"""Learning on a regular graph, in formulas that hold for any number of players."""
