"""The equations, Jacobian and noise of each family of process."""
