"""Exact answers for finite populations, from the Markov chain on the lattice of counts."""
