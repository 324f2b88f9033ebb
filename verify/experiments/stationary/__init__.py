"""Means, variances, covariances and spectra at a stable point."""
