"""Splice-site models: training, scanning and variant effects."""
