"""Solutions that have no closed form: found, and proved to be all."""
