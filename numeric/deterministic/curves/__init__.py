"""Following fixed points as parameters change: branches, thresholds and boundaries."""
