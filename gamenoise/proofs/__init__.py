"""What the symbolic and the numeric proofs that no zero is missing have in common."""
