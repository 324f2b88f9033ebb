"""The rest points on one face of the state space."""
