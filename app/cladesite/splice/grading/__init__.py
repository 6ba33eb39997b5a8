"""Measuring predictions against an annotation."""
