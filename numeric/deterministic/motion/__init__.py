"""Orbits, and what is read from them: basins and Lyapunov exponents."""
