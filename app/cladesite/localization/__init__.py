"""Protein localization from gene records."""
