"""What a check found, as data, text and a command that repeats it."""
