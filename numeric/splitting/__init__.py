"""Passage times that are too long to play, by splitting weighted runs on their way out."""
