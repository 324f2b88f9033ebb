"""What should happen: derived results and users' formulas as numbers."""
