"""The approximations to an escape time. `choice.py` says which one answers."""
