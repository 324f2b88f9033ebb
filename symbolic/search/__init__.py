"""Solutions that have no closed form: found, proved to be all, and followed in a parameter."""
