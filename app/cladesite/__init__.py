"""Splice-site and protein-localization prediction."""

__version__ = "0.1.0"
