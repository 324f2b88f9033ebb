"""Finding the fixed points of one model, and showing that none is missing."""
