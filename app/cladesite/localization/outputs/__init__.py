"""Predictions as users get them."""
