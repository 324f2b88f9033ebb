"""What is said about each kind of result, whatever the format."""
