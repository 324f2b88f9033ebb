"""`check` and `claim`: what to look at, and which theory to hold against which experiment."""
