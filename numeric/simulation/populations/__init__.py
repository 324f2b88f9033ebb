"""The engines of populations: one event at a time, or one generation at a time."""
