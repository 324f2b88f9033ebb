"""A model's drift, Jacobian and noise as NumPy functions, which all the solvers share."""
