"""What is exact for a finite population: its master equation, and the fate of one mutant."""
