"""Simulated data for a first run with no download."""
