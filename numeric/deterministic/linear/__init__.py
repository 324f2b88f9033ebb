"""The linear process around one fixed point: its stability, modes and noise."""
