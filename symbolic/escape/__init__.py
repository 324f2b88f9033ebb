"""Closed forms for the time in which the linear process leaves a region."""
