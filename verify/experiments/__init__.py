"""What does happen: one way to measure each kind of quantity, at any N."""
