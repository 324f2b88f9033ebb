"""A function over a grid of parameters, on local cores or a cluster, with checkpoints."""
