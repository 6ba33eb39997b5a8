"""Runs services in the background."""
