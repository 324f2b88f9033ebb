"""One module a topic. Each has `cases(rng)`, which yields `Case`s on inputs drawn from `rng`."""
