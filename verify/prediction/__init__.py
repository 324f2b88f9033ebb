"""The best number that theory gives for a quantity. Nothing here runs the process itself."""
