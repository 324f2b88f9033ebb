"""The processes that play a game. Each is a definition only: no derivation and no simulation."""
