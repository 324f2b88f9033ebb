"""The limit of large N in floats: orbits, fixed points with their linear noise, and branches."""
