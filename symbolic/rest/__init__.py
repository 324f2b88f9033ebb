"""Rest points: the faces of the state space, the solutions on each, and the list of all."""
