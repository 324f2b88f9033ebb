"""The time to leave a region: the choice of a method, its result, and plain simulation."""
